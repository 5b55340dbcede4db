package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.ValuesVector;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.types.DecimalType;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG of decimals. Unscaled values that fit a long are added as their upper and their lower
 * 32 bits, apart, which cannot overflow before {@link Aggregator#MAX_ROWS} rows. Wider ones are
 * added as big integers. A sum that is too large for its type is NULL, as in Spark's buffer.
 */
final class DecimalSum extends Accumulator {
  private static final long LOWER_BITS = 0xffffffffL;
  private static final int BIG_INTEGER_BYTES = 80;

  private final BigInteger limit;
  private final boolean isWide;
  private final boolean isAverage;
  private final boolean grouped;
  private long[] uppers = {};
  private long[] lowers = {};
  private @Nullable BigInteger[] wides = {};
  private boolean hasWides;

  DecimalSum(DecimalType type, boolean isAverage, boolean grouped) {
    this.limit = BigInteger.TEN.pow(type.precision());
    this.isWide = Form.of(type) == Form.WIDE_DECIMAL;
    this.isAverage = isAverage;
    this.grouped = grouped;
  }

  @Override
  void resize(int groups) {
    uppers = Arrays.copyOf(uppers, groups);
    lowers = Arrays.copyOf(lowers, groups);
    wides = Arrays.copyOf(wides, groups);
  }

  @Override
  void add(ValuesVector input, int @Nullable [] groups) {
    count(input, groups);
    if (input.base().isBytes) {
      addWide(input, groups);
      return;
    }
    long[] numbers = input.numbers();
    boolean[] nulls = nulls(input);
    int rows = input.count();
    if (groups == null) {
      long upper = 0;
      long lower = 0;
      for (int i = 0; i < rows; i++) {
        long value = numbers[i] & mask(nulls[i]);
        upper += value >> Integer.SIZE;
        lower += value & LOWER_BITS;
      }
      uppers[0] += upper;
      lowers[0] += lower;
    } else {
      for (int i = 0; i < rows; i++) {
        long value = numbers[i] & mask(nulls[i]);
        uppers[groups[i]] += value >> Integer.SIZE;
        lowers[groups[i]] += value & LOWER_BITS;
      }
    }
  }

  private void addWide(ValuesVector input, int @Nullable [] groups) {
    hasWides = true;
    Values base = input.base();
    for (int i = 0; i < input.count(); i++) {
      int group = groups == null ? 0 : groups[i];
      BigInteger sum = Objects.requireNonNullElse(wides[group], BigInteger.ZERO);
      // With groups, Spark's buffer is NULL from the first overflow on.
      if (!input.isNullAt(i) && !(grouped && overflows(sum))) {
        int at = input.index()[i];
        wides[group] = sum.add(new BigInteger(base.data, base.starts[at], base.lengths[at]));
      }
    }
  }

  private boolean overflows(BigInteger sum) {
    return sum.abs().compareTo(limit) >= 0;
  }

  @Override
  void write(int first, int count, List<Values> buffers) {
    boolean fitLongs = !hasWides;
    for (int group = first; fitLongs && group < first + count; group++) {
      long upper = uppers[group] + (lowers[group] >>> Integer.SIZE);
      fitLongs = upper == (int) upper;
    }
    // A sum that is not wide has ten more digits than its values, so there is room for it.
    Values out = buffers.get(0).clear(isWide && !fitLongs).reserve(count);
    for (int i = 0; i < count; i++) {
      if (out.isBytes) {
        writeWide(first + i, out, i);
      } else {
        out.putNumber(i, (uppers[first + i] << Integer.SIZE) + lowers[first + i]);
      }
    }
    Values second = buffers.get(1);
    writeCounts(first, count, second);
    for (int i = 0; !isAverage && i < count; i++) {
      second.numbers[i] = second.numbers[i] == 0 ? 1 : 0;
    }
  }

  private void writeWide(int group, Values out, int at) {
    BigInteger wide = Objects.requireNonNullElse(wides[group], BigInteger.ZERO);
    BigInteger sum =
        BigInteger.valueOf(uppers[group])
            .shiftLeft(Integer.SIZE)
            .add(BigInteger.valueOf(lowers[group]))
            .add(wide);
    if (overflows(sum) || (grouped && overflows(wide))) {
      out.putNull(at);
    } else {
      byte[] bytes = sum.toByteArray();
      out.putBytes(at, bytes, 0, bytes.length);
    }
  }

  @Override
  long heapBytes() {
    return (4L * Long.BYTES + (hasWides ? BIG_INTEGER_BYTES : 0)) * counts.length;
  }
}
