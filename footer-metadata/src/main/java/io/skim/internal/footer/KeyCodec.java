package io.skim.internal.footer;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.StoredType.Meaning;
import io.skim.internal.footer.StoredType.Physical;
import io.skim.internal.footer.ValueType.Family;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Turns a plain-encoded value of a stored type into the key of the value that a query reads from
 * it, and back. It exists only for pairs of types where that reading keeps the order.
 */
final class KeyCodec {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int MAX_DECIMAL_DIGITS = 38;

  // From 1582-10-15 for dates, and from 1900 for timestamps, no calendar changes a value.
  private static final long FIRST_SETTLED_DAY = -141_427;
  private static final long FIRST_SETTLED_MICROS = -2_208_988_800_000_000L;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  private record LongScale(long factor, long least, long greatest) {}

  private final StoredType stored;
  private final ValueType read;
  // A stored integer is read as itself times the factor, as when milliseconds become microseconds.
  // Outside least..greatest it would overflow or be rebased, and so has no key.
  private final BigInteger factor;
  private final BigInteger least;
  private final BigInteger greatest;
  // The same three as longs, for speed, or null if some value needs more than a long.
  private final @Nullable LongScale narrow;

  /** The key that {@link #decode} last gave, in the field that suits its kind. */
  long number;

  byte[] bytes = new byte[0];

  private KeyCodec(StoredType stored, ValueType read, BigInteger factor, boolean anyCalendar) {
    this.stored = stored;
    this.read = read;
    this.factor = factor;
    this.greatest =
        switch (read.family()) {
          case DECIMAL -> BigInteger.TEN.pow(read.precision()).subtract(BigInteger.ONE);
          case INTEGER -> BigInteger.ONE.shiftLeft(read.precision() - 1).subtract(BigInteger.ONE);
          default -> BigInteger.valueOf(Long.MAX_VALUE);
        };
    if (anyCalendar && stored.meaning() == Meaning.DATE) {
      this.least = BigInteger.valueOf(FIRST_SETTLED_DAY).multiply(factor);
    } else if (anyCalendar && read.family() == Family.TIMESTAMP) {
      this.least = BigInteger.valueOf(FIRST_SETTLED_MICROS);
    } else {
      this.least = read.family() == Family.DECIMAL ? greatest.negate() : greatest.not();
    }
    boolean fitsLong =
        stored.isInteger()
            && read.kind() == Key.Kind.NUMBER
            && !(stored.meaning() == Meaning.UNSIGNED && stored.physical() == Physical.INT64);
    this.narrow =
        fitsLong
            ? new LongScale(factor.longValue(), least.longValue(), greatest.longValue())
            : null;
  }

  /**
   * The codec for a pair of types, or null if bounds of the one say nothing of the other.
   *
   * @param anyCalendar whether old dates may be rebased when they are read
   */
  static @Nullable KeyCodec between(StoredType stored, ValueType read, boolean anyCalendar) {
    BigInteger factor = factor(stored, read);
    return factor == null ? null : new KeyCodec(stored, read, factor, anyCalendar);
  }

  private static @Nullable BigInteger factor(StoredType stored, ValueType read) {
    Physical physical = stored.physical();
    Meaning meaning = stored.meaning();
    boolean plain = meaning == Meaning.PLAIN;
    boolean int64 = physical == Physical.INT64;
    return switch (read.family()) {
      case BOOLEAN -> oneIf(plain && physical == Physical.BOOLEAN);
      case FLOAT -> oneIf(plain && physical == Physical.FLOAT);
      case DOUBLE -> oneIf(plain && (stored.isFloat() || physical == Physical.INT32));
      case BYTES -> oneIf(plain && stored.isBytes());
      case DATE -> oneIf(meaning == Meaning.DATE && physical == Physical.INT32);
      case INTEGER ->
          oneIf(
              int64
                  ? read.precision() == Long.SIZE && (plain || meaning == Meaning.TIMESTAMP)
                  : physical == Physical.INT32 && (plain || meaning == Meaning.UNSIGNED));
      case TIME -> meaning == Meaning.TIME && int64 && stored.scale() == 6 ? tens(3) : null;
      case TIMESTAMP, LOCAL_TIMESTAMP -> {
        if (meaning == Meaning.DATE && read.family() == Family.LOCAL_TIMESTAMP) {
          yield physical == Physical.INT32 ? BigInteger.valueOf(MICROS_PER_DAY) : null;
        }
        boolean unit = stored.scale() == 3 || stored.scale() == 6;
        yield meaning == Meaning.TIMESTAMP && int64 && unit ? tens(6 - stored.scale()) : null;
      }
      case DECIMAL -> {
        if (meaning == Meaning.UNSIGNED) {
          yield oneIf(int64 && read.precision() == 20 && read.scale() == 0);
        }
        long zeros = (long) read.scale() - stored.scale();
        boolean widens = zeros >= 0 && read.precision() - zeros >= stored.precision();
        boolean decimal = meaning == Meaning.DECIMAL && (stored.isInteger() || stored.isBytes());
        yield decimal && widens && zeros <= MAX_DECIMAL_DIGITS ? tens((int) zeros) : null;
      }
      case COLLATED -> null;
    };
  }

  private static @Nullable BigInteger oneIf(boolean condition) {
    return condition ? BigInteger.ONE : null;
  }

  private static BigInteger tens(int zeros) {
    return BigInteger.TEN.pow(zeros);
  }

  /** Whether values outside some range are read as other values, so both bounds must be known. */
  boolean needsBothBounds() {
    return switch (read.family()) {
      case INTEGER -> wraps() || stored.meaning() == Meaning.UNSIGNED;
      case DATE, TIME, TIMESTAMP, LOCAL_TIMESTAMP, DECIMAL -> true;
      default -> false;
    };
  }

  /** Whether an integer is read with fewer bits than are stored. */
  private boolean wraps() {
    return read.precision() < Byte.SIZE * stored.width();
  }

  /** Decodes a value into {@link #number} or {@link #bytes}; false if its reading is not sure. */
  boolean decode(byte[] data, int at, int length) {
    if (read.family() == Family.BYTES) {
      bytes = Arrays.copyOfRange(data, at, at + length);
      return true;
    }
    if (stored.width() < 0 ? length == 0 : length != stored.width() || length == 0) {
      return false;
    }
    if (stored.isBytes()) {
      return accept(new BigInteger(data, at, length));
    }
    long raw =
        switch (length) {
          case Long.BYTES -> (long) LONGS.get(data, at);
          case Integer.BYTES -> Integer.toUnsignedLong((int) INTS.get(data, at));
          default -> Byte.toUnsignedLong(data[at]);
        };
    boolean signed = stored.meaning() != Meaning.UNSIGNED;
    long integer = signed && stored.physical() == Physical.INT32 ? (int) raw : raw;
    if (read.isFloating()) {
      number =
          switch (stored.physical()) {
            case FLOAT -> Key.encode(Float.intBitsToFloat((int) raw));
            case DOUBLE -> Key.encode(Double.longBitsToDouble(raw));
            default -> Key.encode((double) integer);
          };
      return true;
    }
    if (read.family() == Family.BOOLEAN) {
      number = raw;
      return raw <= 1;
    }
    if (narrow != null) {
      number = integer * narrow.factor();
      boolean overflows = Math.multiplyHigh(integer, narrow.factor()) != number >> 63;
      return !overflows && number >= narrow.least() && number <= narrow.greatest();
    }
    return accept(
        signed ? BigInteger.valueOf(integer) : new BigInteger(Long.toUnsignedString(raw)));
  }

  private boolean accept(BigInteger integer) {
    BigInteger value = integer.multiply(factor);
    if (value.compareTo(least) < 0 || value.compareTo(greatest) > 0) {
      return false;
    }
    if (read.kind() == Key.Kind.NUMBER) {
      number = value.longValue();
    } else {
      bytes = Key.encode(value);
    }
    return true;
  }

  Key decoded() {
    return read.kind() == Key.Kind.NUMBER ? Key.of(number) : Key.of(bytes);
  }

  /** Every plain encoding that is read as the key, or null if they cannot be listed. */
  @Nullable List<byte[]> encodings(Key key) {
    if (read.family() == Family.BYTES) {
      return List.of(((Key.Bytes) key).value());
    }
    if (read.isFloating()) {
      double value = Key.decodeDouble(((Key.Num) key).value());
      if (!stored.isFloat() || Double.isNaN(value)) {
        return null;
      }
      return value == 0 ? List.of(encode(0.0), encode(-0.0)) : List.of(encode(value));
    }
    // Decimals of varying width can be padded, and narrow integers can wrap.
    if (stored.width() <= 0
        || read.family() == Family.BOOLEAN
        || (read.family() == Family.INTEGER && wraps())
        || (key instanceof Key.Bytes wide && wide.value().length != 16)) {
      return null;
    }
    BigInteger value =
        key instanceof Key.Num small
            ? BigInteger.valueOf(small.value())
            : Key.decodeInteger(((Key.Bytes) key).value());
    // Rebasing can move a timestamp from before the limit to as much as a day after it.
    boolean rebased = least.equals(BigInteger.valueOf(FIRST_SETTLED_MICROS));
    if (value.compareTo(least.add(BigInteger.valueOf(rebased ? 2 * MICROS_PER_DAY : 0))) < 0) {
      return null;
    }
    // A value that the stored type cannot hold is in no row, so any encoding of it is safe.
    return List.of(encode(value.divide(factor)));
  }

  private byte[] encode(double value) {
    return encode(
        BigInteger.valueOf(
            stored.physical() == Physical.FLOAT
                ? Float.floatToRawIntBits((float) value)
                : Double.doubleToRawLongBits(value)));
  }

  private byte[] encode(BigInteger value) {
    byte[] plain = new byte[stored.width()];
    for (int i = 0; i < plain.length; i++) {
      plain[stored.isBytes() ? plain.length - 1 - i : i] = value.shiftRight(8 * i).byteValue();
    }
    return plain;
  }
}
