package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** SUM of integers. At an overflow, Spark's own addition decides whether it wraps or fails. */
final class LongSum extends Accumulator {
  private final Expression addition;
  private long[] sums = {};
  private boolean wraps;

  LongSum(Sum sum) {
    this.addition = Trees.topmost(sum.updateExpressions().head(), Add.class::isInstance).get(0);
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
    long[] own = sums;
    long overflows = 0;
    if (groups == null) {
      long sum = own[0];
      for (int i = 0; i < rows; i++) {
        long value = numbers[i] & mask(nulls[i]);
        long next = sum + value;
        overflows |= (sum ^ next) & (value ^ next);
        sum = next;
      }
      own[0] = sum;
    } else {
      for (int i = 0; i < rows; i++) {
        long value = numbers[i] & mask(nulls[i]);
        long sum = own[groups[i]];
        long next = sum + value;
        overflows |= (sum ^ next) & (value ^ next);
        own[groups[i]] = next;
      }
    }
    if (overflows < 0 && !wraps) {
      Expression largest = new Literal(Long.MAX_VALUE, DataTypes.LongType);
      // This raises Spark's error, if the sum has one.
      wraps =
          addition.withNewChildren(Scala.seq(List.of(largest, largest))).eval(InternalRow.empty())
              != null;
    }
  }

  @Override
  void write(int first, int count, List<Values> buffers) {
    writeOrNull(first, count, sums, buffers.get(0));
  }

  @Override
  long heapBytes() {
    return 2L * Long.BYTES * counts.length;
  }
}
