package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import java.math.BigInteger;
import java.util.Arrays;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;

/**
 * Adds, subtracts and multiplies doubles, and integers and decimals as longs. It gives the exact
 * result or throws {@link ArithmeticException}, so it need not know whether Spark would wrap, give
 * NULL or fail.
 */
final class Arithmetic implements Kernel {
  /** The operations. */
  enum Operator {
    ADD,
    SUBTRACT,
    MULTIPLY
  }

  private final Operator operator;
  private final Kernel left;
  private final Kernel right;
  private final boolean floating;
  private final long least;
  private final long greatest;
  private final Values values = new Values();
  private final ValuesVector result;

  /** An operation on two numbers whose result is of a type. Decimals count as unscaled. */
  Arithmetic(Operator operator, Kernel left, Kernel right, DataType type) {
    this.operator = operator;
    this.left = left;
    this.right = right;
    this.floating = type instanceof DoubleType;
    this.result = new ValuesVector(type);
    if (type instanceof DecimalType decimal) {
      boolean wide = decimal.precision() > Decimal.MAX_LONG_DIGITS();
      greatest = wide ? Long.MAX_VALUE : powerOfTen(decimal.precision()) - 1;
      least = wide ? Long.MIN_VALUE : -greatest;
    } else {
      least = -1L << (Byte.SIZE * type.defaultSize() - 1);
      greatest = ~least;
    }
  }

  static long powerOfTen(int exponent) {
    return BigInteger.TEN.pow(exponent).longValueExact();
  }

  @Override
  public ValuesVector evaluate(Window window, Rows rows) {
    ValuesVector first = left.evaluate(window, rows);
    ValuesVector second = right.evaluate(window, rows);
    int count = rows.count;
    values.clear(false).reserve(count);
    if (floating) {
      doubles(first.numbers(), second.numbers(), values.numbers, count);
    } else {
      longs(first.numbers(), second.numbers(), values.numbers, count);
      checkRange(values.numbers, count);
    }
    boolean[] nulls = values.nulls;
    Arrays.fill(nulls, 0, count, false);
    for (boolean[] own : Arrays.asList(first.nulls(), second.nulls())) {
      values.hasNulls |= own != null;
      for (int i = 0; own != null && i < count; i++) {
        nulls[i] |= own[i];
      }
    }
    return result.show(values, count);
  }

  private void longs(long[] a, long[] b, long[] out, int count) {
    long overflows = 0;
    switch (operator) {
      case ADD -> {
        for (int i = 0; i < count; i++) {
          long sum = a[i] + b[i];
          overflows |= (a[i] ^ sum) & (b[i] ^ sum);
          out[i] = sum;
        }
      }
      case SUBTRACT -> {
        for (int i = 0; i < count; i++) {
          long difference = a[i] - b[i];
          overflows |= (a[i] ^ b[i]) & (a[i] ^ difference);
          out[i] = difference;
        }
      }
      case MULTIPLY -> {
        for (int i = 0; i < count; i++) {
          out[i] = Math.multiplyExact(a[i], b[i]);
        }
      }
    }
    if (overflows < 0) {
      throw new ArithmeticException("A result does not fit a long");
    }
  }

  private void checkRange(long[] numbers, int count) {
    if (greatest == Long.MAX_VALUE) {
      return;
    }
    // The limits are below 2^60, so a difference that overflows leaves the other one negative.
    long outside = 0;
    for (int i = 0; i < count; i++) {
      outside |= (greatest - numbers[i]) | (numbers[i] - least);
    }
    if (outside < 0) {
      throw new ArithmeticException("A result does not fit its type");
    }
  }

  private void doubles(long[] a, long[] b, long[] out, int count) {
    for (int i = 0; i < count; i++) {
      double x = Double.longBitsToDouble(a[i]);
      double y = Double.longBitsToDouble(b[i]);
      out[i] =
          Double.doubleToRawLongBits(
              operator == Operator.ADD ? x + y : operator == Operator.SUBTRACT ? x - y : x * y);
    }
  }
}
