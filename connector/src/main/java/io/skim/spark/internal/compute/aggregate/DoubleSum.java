package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * SUM of floats and doubles, and AVG of those and of integers. It adds in the order of the rows, as
 * Spark does, so that it rounds alike.
 */
final class DoubleSum extends Accumulator {
  private final Form form;
  private final boolean isAverage;
  private double[] sums = {};

  DoubleSum(Form form, boolean isAverage) {
    this.form = form;
    this.isAverage = isAverage;
  }

  @Override
  void resize(int groups) {
    sums = Arrays.copyOf(sums, groups);
  }

  @Override
  void add(ValuesVector input, int @Nullable [] groups) {
    count(input, groups);
    long[] numbers = input.numbers();
    boolean[] nulls = nulls(input);
    int rows = input.count();
    double[] own = sums;
    if (groups == null) {
      double sum = own[0];
      for (int i = 0; i < rows; i++) {
        sum += value(numbers[i], nulls[i]);
      }
      own[0] = sum;
    } else {
      for (int i = 0; i < rows; i++) {
        own[groups[i]] += value(numbers[i], nulls[i]);
      }
    }
  }

  /** A NULL is 0.0, which changes no sum: one that starts from 0.0 is never -0.0. */
  private double value(long number, boolean isNull) {
    long bits = number & mask(isNull);
    return form.isFloating() ? form.toDouble(bits) : (double) bits;
  }

  @Override
  void write(int first, int count, List<Values> buffers) {
    Values out = buffers.get(0).clear(false).reserve(count);
    for (int i = 0; i < count; i++) {
      out.putNumber(i, Double.doubleToRawLongBits(sums[first + i]));
      if (!isAverage && counts[first + i] == 0) {
        out.putNull(i);
      }
    }
    if (isAverage) {
      writeCounts(first, count, buffers.get(1));
    }
  }

  @Override
  long heapBytes() {
    return 2L * Long.BYTES * counts.length;
  }
}
