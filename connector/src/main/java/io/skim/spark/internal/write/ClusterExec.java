package io.skim.spark.internal.write;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.JavaPlan;
import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.HashPartitioner;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.function.PairFlatMapFunction;
import org.apache.spark.rdd.RDD;
import org.apache.spark.rdd.ShuffledRDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnsafeRowSerializer;
import scala.Tuple2;
import scala.collection.Seq;

/**
 * Shuffles the rows of a write to the tasks that {@link FileCuts} gives them, and adds each row's
 * position on the curve. Like Spark's range partitioning it samples its input first. Unlike it, it
 * decides from the sample how many tasks there are.
 */
@SuppressWarnings("serial") // Scala's lists are serializable, though their interface is not
public final class ClusterExec extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final Seq<Expression> partitionColumns;
  private final Seq<Expression> columns;
  private final Attribute position;
  private final FileSize size;
  private final SparkPlan child;

  public ClusterExec(
      Seq<Expression> partitionColumns,
      Seq<Expression> columns,
      Attribute position,
      FileSize size,
      SparkPlan child) {
    this.partitionColumns = partitionColumns;
    this.columns = columns;
    this.position = position;
    this.size = size;
    this.child = child;
  }

  @Override
  protected List<?> arguments() {
    return List.of(partitionColumns, columns, position, size, child);
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new ClusterExec(partitionColumns, columns, position, size, children.get(0));
  }

  @Override
  public String nodeName() {
    return "SkimCluster";
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    List<Attribute> output = Scala.list(child.output());
    output.add(position);
    return Scala.seq(output);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    List<Attribute> output = Scala.list(output());
    List<Expression> keys = new ArrayList<>(Scala.list(partitionColumns));
    keys.addAll(Scala.list(columns));
    keys.replaceAll(Expressions.binder(output));
    List<Expression> whole = new ArrayList<>(output);
    whole.replaceAll(Expressions.binder(output));

    RDD<InternalRow> rows = child.execute();
    FileCuts cuts =
        new FileCuts(Sample.of(rows, output.size() - 1, keys), partitionColumns.size(), size);
    JavaPairRDD<Integer, InternalRow> routed =
        rows.toJavaRDD().mapPartitionsToPair(new Route(cuts, keys, whole));
    // A small Integer is its own hash.
    RDD<Tuple2<Integer, InternalRow>> shuffled =
        new ShuffledRDD<Integer, InternalRow, InternalRow>(
                routed.rdd(),
                new HashPartitioner(cuts.tasks()),
                routed.kClassTag(),
                routed.vClassTag(),
                routed.vClassTag())
            .setSerializer(new UnsafeRowSerializer(output.size(), null));
    return routed.wrapRDD(shuffled).values().rdd();
  }

  private record Route(FileCuts cuts, List<Expression> keys, List<Expression> whole)
      implements PairFlatMapFunction<Iterator<InternalRow>, Integer, InternalRow> {
    @Override
    public Iterator<Tuple2<Integer, InternalRow>> call(Iterator<InternalRow> rows) {
      UnsafeProjection narrow = UnsafeProjection.create(Scala.seq(keys));
      UnsafeProjection widen = UnsafeProjection.create(Scala.seq(whole));
      GenericInternalRow added = new GenericInternalRow(1);
      JoinedRow joined = new JoinedRow();
      return Sample.map(
          rows,
          row -> {
            InternalRow values = narrow.apply(row);
            long position = cuts.position(values);
            added.setLong(0, position);
            return new Tuple2<>(
                cuts.task(values, position), widen.apply(joined.apply(row, added)).copy());
          });
    }
  }
}
