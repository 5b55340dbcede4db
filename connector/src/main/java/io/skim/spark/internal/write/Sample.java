package io.skim.spark.internal.write;

import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.spark.RangePartitioner$;
import org.apache.spark.api.java.function.FlatMapFunction;
import org.apache.spark.rdd.PartitionPruningRDD;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Tuple3;
import scala.reflect.ClassTag$;

/**
 * Some columns of a random part of the rows that are to be written.
 *
 * @param types of those columns
 */
record Sample(List<DataType> types, List<Drawn> drawn) {
  private static final int SIZE = 100_000;

  /** An input partition with this many times its share of the rows is sampled again. */
  private static final int MAX_IMBALANCE = 4;

  /**
   * A row that was drawn.
   *
   * @param values the columns, and then the size of the whole row
   * @param weight how many rows it stands for
   */
  record Drawn(InternalRow values, double weight) {}

  /** Runs over all the rows. The columns are bound to them. */
  static Sample of(RDD<InternalRow> rows, int width, List<Expression> columns) {
    RDD<InternalRow> values = rows.toJavaRDD().mapPartitions(new Narrow(width, columns)).rdd();
    List<Tuple3<Object, Object, Object>> parts = sketch(values);
    long total = parts.stream().mapToLong(part -> (Long) part._2()).sum();
    List<Drawn> drawn = new ArrayList<>();
    Set<Object> crowded = new HashSet<>();
    for (Tuple3<Object, Object, Object> part : parts) {
      long count = (Long) part._2();
      if (count > ((Object[]) part._3()).length && count * parts.size() > MAX_IMBALANCE * total) {
        crowded.add(part._1());
      } else {
        add(part, drawn);
      }
    }
    if (!crowded.isEmpty()) {
      sketch(PartitionPruningRDD.create(values, crowded::contains))
          .forEach(part -> add(part, drawn));
    }
    return new Sample(columns.stream().map(Expression::dataType).toList(), drawn);
  }

  /** For each partition its number, its count of rows, and an array of some of them. */
  private static List<Tuple3<Object, Object, Object>> sketch(RDD<InternalRow> values) {
    int each = SIZE / Math.max(1, values.getNumPartitions()) + 1;
    return List.of(
        RangePartitioner$.MODULE$
            .sketch(values, each, ClassTag$.MODULE$.<InternalRow>apply(Object.class))
            ._2());
  }

  private static void add(Tuple3<Object, Object, Object> part, List<Drawn> drawn) {
    Object[] rows = (Object[]) part._3();
    for (Object row : rows) {
      drawn.add(new Drawn((InternalRow) row, (double) (Long) part._2() / rows.length));
    }
  }

  private record Narrow(int width, List<Expression> columns)
      implements FlatMapFunction<Iterator<InternalRow>, InternalRow> {
    @Override
    public Iterator<InternalRow> call(Iterator<InternalRow> rows) {
      List<Expression> all = new ArrayList<>(columns);
      all.add(new BoundReference(width, DataTypes.IntegerType, false));
      UnsafeProjection projection = UnsafeProjection.create(Scala.seq(all));
      GenericInternalRow size = new GenericInternalRow(1);
      JoinedRow joined = new JoinedRow();
      return map(
          rows,
          row -> {
            size.setInt(
                0, row instanceof UnsafeRow packed ? packed.getSizeInBytes() : width * Long.BYTES);
            return projection.apply(joined.apply(row, size)).copy();
          });
    }
  }

  /** Applies a function to each row before the next is asked for, which may be the same object. */
  static <T> Iterator<T> map(Iterator<InternalRow> rows, Function<InternalRow, T> function) {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        return rows.hasNext();
      }

      @Override
      public T next() {
        return function.apply(rows.next());
      }
    };
  }

  /** How many rows there are in all. */
  double rows() {
    return drawn.stream().mapToDouble(Drawn::weight).sum();
  }

  /** What all the rows take in memory. */
  double bytes() {
    return drawn.stream()
        .mapToDouble(row -> row.weight() * row.values().getInt(types.size()))
        .sum();
  }

  /** Spark's order of a run of the columns. */
  LazilyGeneratedOrdering order(int from, int to) {
    return new LazilyGeneratedOrdering(
        Scala.seq(
            IntStream.range(from, to)
                .mapToObj(column -> ascending(new BoundReference(column, types.get(column), true)))
                .toList()));
  }

  static SortOrder ascending(Expression column) {
    return new SortOrder(column, Ascending$.MODULE$, NullsFirst$.MODULE$, Scala.nil());
  }
}
