package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.table.Declaration;
import io.skim.spark.internal.table.SkimTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SQLContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.CatalystScan;
import org.apache.spark.sql.sources.InsertableRelation;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A skim table as the session catalog remembers it. The rules put a file relation in its place.
 * Where they are not installed it can be read but not written, since nothing would check the write.
 */
public final class SkimRelation extends BaseRelation implements CatalystScan, InsertableRelation {
  private final SparkSession session;
  // The first load. Every later one equals it.
  private final SkimTable first;
  private final StructType schema;
  private @Nullable KeptTable kept;

  /** The relation of a table that is listed now. */
  public SkimRelation(SparkSession session, SkimTable table) {
    this(session, table, table.schema());
    this.kept = new KeptTable(table);
  }

  /** The same where Spark has the schema, and may be about to create the table's directory. */
  public SkimRelation(SparkSession session, SkimTable table, StructType schema) {
    this.session = session;
    this.first = table;
    this.schema = schema;
  }

  /** The files for a new statement. */
  public synchronized KeptFiles files(CatalogTable metadata) {
    if (kept == null) {
      kept = new KeptTable(first.declaring(Declaration.of(metadata)));
    }
    return new KeptFiles(kept);
  }

  private synchronized SkimTable table() {
    if (kept == null) {
      kept = new KeptTable(first);
    }
    return kept.current();
  }

  @Override
  public SQLContext sqlContext() {
    return session.sqlContext();
  }

  @Override
  public StructType schema() {
    return schema;
  }

  @Override
  public long sizeInBytes() {
    return table().relation().sizeInBytes();
  }

  @Override
  public boolean needConversion() {
    return false;
  }

  @Override
  public void insert(Dataset<Row> data, boolean overwrite) {
    throw SkimTable.needsRules();
  }

  /** What Spark calls on Scala 2.13, if the rules are not installed. */
  @SuppressWarnings("MissingOverride")
  public RDD<Row> buildScan(
      scala.collection.immutable.Seq<Attribute> columns,
      scala.collection.immutable.Seq<Expression> filters) {
    return scan(Scala.list(columns), Scala.list(filters));
  }

  /** What Spark calls on Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public RDD<Row> buildScan(
      scala.collection.Seq<Attribute> columns, scala.collection.Seq<Expression> filters) {
    return scan(Scala.list(columns), Scala.list(filters));
  }

  @SuppressWarnings("unchecked") // Spark takes internal rows where no conversion is needed
  private RDD<Row> scan(List<Attribute> columns, List<Expression> filters) {
    SkimTable table = table();
    if (!table.schema().equals(first.schema())) {
      throw new IllegalStateException(
          "Cannot read " + this + ": its columns have changed. Run REFRESH TABLE.");
    }
    LogicalPlan plan = DataSourceV2Relation.create(table, Option.empty(), Option.empty());
    Map<String, Attribute> byName = new HashMap<>();
    Scala.<Attribute>list(plan.output()).forEach(column -> byName.put(column.name(), column));
    for (Expression filter : filters) {
      // Spark applies every filter again, so any may be left out.
      if (filter.deterministic() && !Expressions.hasSubquery(filter)) {
        Expression own =
            Trees.up(
                filter,
                node ->
                    node instanceof Attribute column
                        ? byName.getOrDefault(column.name(), column)
                        : node);
        plan = new Filter(own, plan);
      }
    }
    List<NamedExpression> wanted =
        columns.stream()
            .<NamedExpression>map(column -> byName.getOrDefault(column.name(), column))
            .toList();
    RDD<?> rows =
        session
            .sessionState()
            .executePlan(new Project(Scala.seq(wanted), plan), CommandExecutionMode.ALL())
            .toRdd();
    return (RDD<Row>) rows;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SkimRelation that && first.equals(that.first);
  }

  @Override
  public int hashCode() {
    return first.hashCode();
  }

  @Override
  public String toString() {
    return first.name();
  }
}
