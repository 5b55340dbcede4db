package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.jspecify.annotations.Nullable;

/** The state of one aggregate function for each group, and its buffer as Spark has it. */
abstract class Accumulator {
  /** How many values that are not NULL each group has had. */
  long[] counts = {};

  private boolean[] noNulls = {};

  static Accumulator of(AggregateFunction function, boolean grouped) {
    DataType input = function.children().head().dataType();
    DataType first = PartialAggregate.bufferTypes(function).get(0);
    if (function instanceof Count) {
      return new Counter();
    } else if (function instanceof Min || function instanceof Max) {
      return Form.of(input).isBytes()
          ? new BytesExtreme(function instanceof Max)
          : new NumberExtreme(Form.of(input), function instanceof Max);
    } else if (first instanceof DecimalType decimal) {
      return new DecimalSum(decimal, function instanceof Average, grouped);
    }
    return first instanceof DoubleType
        ? new DoubleSum(Form.of(input), function instanceof Average)
        : new LongSum((Sum) function);
  }

  /** Makes room for so many groups. */
  final void reserve(int groups) {
    if (counts.length < groups) {
      counts = Arrays.copyOf(counts, Math.max(groups, 2 * counts.length));
      resize(counts.length);
    }
  }

  /** Forgets every group, and gives up its room. */
  final void clear() {
    counts = new long[0];
    resize(0);
  }

  /** Gives each array a length, and keeps what fits. */
  abstract void resize(int groups);

  /**
   * Adds some rows.
   *
   * @param groups each row's group, or null if there is only group 0
   */
  abstract void add(ValuesVector input, int @Nullable [] groups);

  /** Puts the buffers of some groups into a column for each field of the buffer. */
  abstract void write(int first, int count, List<Values> buffers);

  abstract long heapBytes();

  /** Counts the rows that are not NULL. */
  final void count(ValuesVector input, int @Nullable [] groups) {
    int rows = input.count();
    long[] own = counts;
    if (groups == null) {
      own[0] += rows - input.numNulls();
      return;
    }
    boolean[] nulls = nulls(input);
    for (int i = 0; i < rows; i++) {
      own[groups[i]] -= mask(nulls[i]);
    }
  }

  /** Whether each row is NULL. */
  final boolean[] nulls(ValuesVector input) {
    boolean[] nulls = input.nulls();
    if (nulls == null && noNulls.length < input.count()) {
      noNulls = new boolean[input.index().length];
    }
    return nulls == null ? noNulls : nulls;
  }

  /** All ones for a value, and 0 for a NULL. Adding by it takes no branch. */
  static long mask(boolean isNull) {
    return (isNull ? 1 : 0) - 1L;
  }

  final void writeCounts(int first, int count, Values out) {
    out.clear(false).reserve(count);
    for (int i = 0; i < count; i++) {
      out.putNumber(i, counts[first + i]);
    }
  }

  /** Puts a number for each group, or NULL if it has had no value. */
  final void writeOrNull(int first, int count, long[] numbers, Values out) {
    out.clear(false).reserve(count);
    for (int i = 0; i < count; i++) {
      out.putNumber(i, numbers[first + i]);
      if (counts[first + i] == 0) {
        out.putNull(i);
      }
    }
  }
}
