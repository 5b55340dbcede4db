package io.skim.internal.pages.decode;

import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;

/** Turns plain values as they are stored into those of the type that a query reads, in place. */
@FunctionalInterface
public interface Conversion {
  Conversion NONE = (values, rows) -> {};

  void apply(Values values, Rows rows);

  default Conversion andThen(Conversion next) {
    return (values, rows) -> {
      apply(values, rows);
      next.apply(values, rows);
    };
  }

  /** Applies a function to each number. */
  static Conversion of(LongUnaryOperator function) {
    return (values, rows) -> {
      for (int i = 0; i < rows.count; i++) {
        int at = rows.positions[i];
        if (!values.nulls[at]) {
          values.numbers[at] = function.applyAsLong(values.numbers[at]);
        }
      }
    };
  }

  /** Applies a function to each number below a limit, as a change of calendar does. */
  static Conversion below(long limit, LongUnaryOperator function) {
    return (values, rows) -> {
      long[] numbers = values.numbers;
      int[] positions = rows.positions;
      for (int i = 0; i < rows.count; i++) {
        int at = positions[i];
        if (numbers[at] < limit && !values.nulls[at]) {
          numbers[at] = function.applyAsLong(numbers[at]);
        }
      }
    };
  }

  /** Takes an INT96, which is nanoseconds and a Julian day, to microseconds since 1970. */
  static Conversion int96() {
    int julianDayOfEpoch = 2_440_588;
    long microsPerDay = TimeUnit.DAYS.toMicros(1);
    return (values, rows) -> {
      values.isBytes = false;
      long[] numbers = values.reserve(rows.span()).numbers;
      int[] positions = rows.positions;
      int[] starts = values.starts;
      boolean[] nulls = values.nulls;
      byte[] data = values.data;
      for (int i = 0; i < rows.count; i++) {
        int at = positions[i];
        if (!nulls[at]) {
          int days = Input.intAt(data, starts[at] + Long.BYTES) - julianDayOfEpoch;
          numbers[at] = days * microsPerDay + Input.longAt(data, starts[at]) / 1_000;
        }
      }
    };
  }

  /** Takes big-endian integers to numbers, unless one of them is too large for that. */
  static Conversion unscaled() {
    return (values, rows) -> {
      values.isBytes = false;
      values.reserve(rows.span());
      for (int i = 0; i < rows.count && !values.isBytes; i++) {
        int at = rows.positions[i];
        values.isBytes = !values.nulls[at] && !putUnscaled(values, at);
      }
    };
  }

  private static boolean putUnscaled(Values values, int at) {
    int start = values.starts[at];
    int end = start + values.lengths[at];
    if (start == end) {
      return false;
    }
    long number = values.data[start];
    for (int i = start + 1; i < end; i++) {
      if (number != number << Byte.SIZE >> Byte.SIZE) {
        return false;
      }
      number = (number << Byte.SIZE) | (values.data[i] & 0xff);
    }
    values.numbers[at] = number;
    return true;
  }
}
