package io.skim.spark.internal.write;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Repartition;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionByExpression;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.adaptive.LogicalQueryStage;
import org.apache.spark.sql.execution.datasources.WriteFiles;
import org.apache.spark.sql.execution.datasources.WriteFilesExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * Plans a clustered write: a shuffle, a sort, and then Spark's writer. It comes after the
 * optimizer, which would put a sort of its own on top and undo the order.
 */
public final class ClusterWrites extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    if (!(plan instanceof WriteFiles write && write.fileFormat() instanceof SkimFileFormat)) {
      return Scala.nil();
    }
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(Scala.javaMap(write.options()));
    List<Attribute> written = Scala.list(write.child().output());
    List<Attribute> partitionColumns = Scala.list(write.partitionColumns());
    List<Expression> columns =
        ClusterColumns.of(options)
            .resolve(
                written,
                partitionColumns.stream().map(Attribute::name).toList(),
                write.bucketSpec().isDefined());
    if (columns.isEmpty()) {
      return Scala.nil();
    }
    Attribute position =
        new AttributeReference(
            "position",
            DataTypes.LongType,
            false,
            Metadata.empty(),
            NamedExpression.newExprId(),
            Scala.nil());
    SQLConf conf = SQLConf.get();
    FileSize size =
        new FileSize(
            filesAskedFor(write.child()),
            options.getLong("maxRecordsPerFile", conf.maxRecordsPerFile()),
            conf.filesMaxPartitionBytes());
    SparkPlan shuffled =
        new ClusterExec(
            Scala.seq(partitionColumns),
            Scala.seq(columns),
            position,
            size,
            planLater(unarranged(write.child())));
    List<Expression> order = new ArrayList<>(partitionColumns);
    order.add(columns.size() == 1 ? columns.get(0) : position);
    SparkPlan sorted =
        new SortExec(Scala.seq(order.stream().map(Sample::ascending).toList()), false, shuffled, 0);
    return Scala.seq(
        List.of(
            CaseClasses.construct(
                WriteFilesExec.class,
                new ProjectExec(Scala.seq(written), sorted),
                write.fileFormat(),
                write.partitionColumns(),
                write.bucketSpec(),
                write.options(),
                write.staticPartitions())));
  }

  /** The query without the sorts and shuffles at its end, whose work clustering would undo. */
  private static LogicalPlan unarranged(LogicalPlan query) {
    return query instanceof Sort || query instanceof RepartitionOperation
        ? unarranged(query.children().head())
        : query;
  }

  /** The number in a {@code repartition} or {@code coalesce} that ends the query, or 0. */
  private static int filesAskedFor(LogicalPlan query) {
    if (query instanceof LogicalQueryStage stage) {
      return filesAskedFor(stage.logicalPlan());
    }
    if (query instanceof Project || (query instanceof Sort sort && !sort.global())) {
      return filesAskedFor(query.children().head());
    }
    if (query instanceof RepartitionByExpression by && by.optNumPartitions().isDefined()) {
      return by.numPartitions();
    }
    return query instanceof Repartition repartition ? repartition.numPartitions() : 0;
  }
}
