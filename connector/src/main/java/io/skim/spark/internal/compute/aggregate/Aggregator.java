package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Kernel;
import io.skim.spark.internal.compute.Kernels;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/**
 * Accumulates a task's rows into groups, and hands the groups on when they take too much memory or
 * the rows end. If grouping turns out to save little it steps aside: from then on each row is a
 * group of its own, and Spark's merge does all the work that its partial aggregate would have.
 */
public final class Aggregator {
  /** Groups are handed on after so many rows, up to which no sum of decimals can overflow. */
  static final long MAX_ROWS = 1L << 30;

  /** Grouping goes on after a flush only if the groups had so many rows each. */
  private static final int MIN_ROWS_PER_GROUP = 2;

  /** Past so many groups, a batch that is nearly all new groups shows that there are too many. */
  private static final int MANY_GROUPS = 32_768;

  private static final double MAX_NEW_SHARE = 0.9;

  private final List<DataType> keyTypes;
  private final List<Kernel> kernels = new ArrayList<>();

  /** For each key and then each function, the place of its kernel. */
  private final int[] inputs;

  private final List<Accumulator> accumulators = new ArrayList<>();
  private final List<List<Values>> buffers = new ArrayList<>();
  private final Allowance allowance;
  private final Tally tally;
  private final int[] groupOfRow;
  private final ValuesVector[] vectors;
  private final ColumnVector[] columns;
  private final ColumnarBatch batch;

  private @Nullable Groups groups;
  private boolean stepsAside;
  private long rows;
  private int count;
  private int given;

  public Aggregator(
      PartialAggregate aggregate, Kernels maker, int batchRows, Allowance allowance, Tally tally) {
    this.keyTypes = aggregate.groups().stream().map(Expression::dataType).toList();
    this.allowance = allowance;
    this.tally = tally;
    this.groupOfRow = new int[batchRows];
    List<Expression> distinct = aggregate.inputs().stream().distinct().toList();

    distinct.forEach(input -> kernels.add(maker.of(input)));
    this.inputs = aggregate.inputs().stream().mapToInt(distinct::indexOf).toArray();
    for (AggregateFunction function : aggregate.functions()) {
      accumulators.add(Accumulator.of(function, !keyTypes.isEmpty()));
      buffers.add(
          PartialAggregate.bufferTypes(function).stream().map(type -> new Values()).toList());
    }
    this.vectors = aggregate.types().stream().map(ValuesVector::new).toArray(ValuesVector[]::new);
    this.columns = Arrays.copyOf(vectors, vectors.length, ColumnVector[].class);
    this.batch = new ColumnarBatch(columns);
  }

  /**
   * Adds some rows, and tells whether the groups must be taken by {@link #next} before any more.
   */
  public boolean add(Window window, Rows added) {
    if (added.count == 0) {
      return false;
    }
    List<ValuesVector> values = kernels.stream().map(each -> each.evaluate(window, added)).toList();
    int before = count;
    group(
        IntStream.range(0, keyTypes.size()).mapToObj(key -> values.get(inputs[key])).toList(),
        added.count);
    long bytes = groups == null ? 0 : groups.heapBytes();
    for (int i = 0; i < accumulators.size(); i++) {
      Accumulator accumulator = accumulators.get(i);
      accumulator.reserve(count);
      accumulator.add(
          values.get(inputs[keyTypes.size() + i]), keyTypes.isEmpty() ? null : groupOfRow);
      bytes += accumulator.heapBytes();
    }
    rows += added.count;
    if (groups == null) {
      tally.rowsAggregated += stepsAside ? 0 : added.count;
      return stepsAside || rows >= MAX_ROWS;
    }
    tally.rowsAggregated += added.count;
    boolean tooMany = count > MANY_GROUPS && count - before > MAX_NEW_SHARE * added.count;
    boolean full = !allowance.covers(bytes) || rows >= MAX_ROWS;
    stepsAside = (tooMany || full) && rows < (long) MIN_ROWS_PER_GROUP * count;
    return full || stepsAside;
  }

  private void group(List<ValuesVector> keys, int added) {
    if (keys.isEmpty()) {
      count = 1;
    } else if (stepsAside) {
      Arrays.setAll(groupOfRow, row -> row);
      Arrays.setAll(columns, at -> at < keys.size() ? keys.get(at) : vectors[at]);
      count = added;
    } else {
      groups = groups == null ? new Groups(keyTypes, groupOfRow.length) : groups;
      groups.number(keys, groupOfRow);
      count = groups.count();
    }
  }

  /** The next of the groups, or null once all have been given and forgotten. */
  public @Nullable ColumnarBatch next() {
    if (given == count) {
      accumulators.forEach(Accumulator::clear);
      allowance.release();
      groups = null;
      rows = 0;
      count = 0;
      given = 0;
      return null;
    }
    int taken = Math.min(count - given, groupOfRow.length);
    if (groups != null) {
      groups.show(given, taken, vectors);
    }
    int column = keyTypes.size();
    for (int i = 0; i < accumulators.size(); i++) {
      accumulators.get(i).write(given, taken, buffers.get(i));
      for (Values buffer : buffers.get(i)) {
        vectors[column++].show(buffer, taken);
      }
    }
    given += taken;
    batch.setNumRows(taken);
    return batch;
  }
}
