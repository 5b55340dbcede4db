package io.skim.spark.internal.expression;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.ValueType;
import io.skim.internal.footer.ValueType.Family;
import java.math.BigDecimal;
import java.math.BigInteger;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Converts between Spark's values and keys. */
public final class Keys {
  private Keys() {}

  /** How values of a Spark type are keyed, or null if they are not. */
  public static @Nullable ValueType typeOf(DataType type) {
    if (type instanceof ByteType
        || type instanceof ShortType
        || type instanceof IntegerType
        || type instanceof LongType
        || type instanceof YearMonthIntervalType
        || type instanceof DayTimeIntervalType) {
      return ValueType.integer(Byte.SIZE * type.defaultSize());
    }
    if (type instanceof DecimalType decimal) {
      return ValueType.decimal(decimal.precision(), decimal.scale());
    }
    Family family = familyOf(type);
    return family == null ? null : ValueType.of(family);
  }

  private static @Nullable Family familyOf(DataType type) {
    if (type instanceof StringType) {
      return type.equals(DataTypes.StringType) ? Family.BYTES : Family.COLLATED;
    } else if (type instanceof BinaryType) {
      return Family.BYTES;
    } else if (type instanceof BooleanType) {
      return Family.BOOLEAN;
    } else if (type instanceof FloatType) {
      return Family.FLOAT;
    } else if (type instanceof DoubleType) {
      return Family.DOUBLE;
    } else if (type instanceof DateType) {
      return Family.DATE;
    } else if (type instanceof TimestampType) {
      return Family.TIMESTAMP;
    } else if (type instanceof TimestampNTZType) {
      return Family.LOCAL_TIMESTAMP;
    }
    return type.typeName().equals("time(6)") ? Family.TIME : null;
  }

  /** Whether keys of the type sort as Spark sorts its values. */
  public static boolean isOrdered(DataType type) {
    ValueType keyed = typeOf(type);
    return keyed != null && keyed.family() != Family.COLLATED;
  }

  /** Whether values that are equal are also the same, which -0.0 and collations prevent. */
  public static boolean isDistinct(DataType type) {
    return isOrdered(type) && !(type instanceof FloatType || type instanceof DoubleType);
  }

  /** Whether the index can have bloom filters for a column of the type. */
  public static boolean suitsBloomFilters(DataType type) {
    return isOrdered(type) && !(type instanceof BooleanType);
  }

  /** The key of a value in Spark's internal form. */
  public static Key key(ValueType type, Object value) {
    return switch (type.family()) {
      case BOOLEAN -> Key.of((Boolean) value ? 1 : 0);
      case INTEGER, DATE, TIME, TIMESTAMP, LOCAL_TIMESTAMP -> Key.of(((Number) value).longValue());
      case FLOAT, DOUBLE -> Key.of(Key.encode(((Number) value).doubleValue()));
      case BYTES, COLLATED ->
          Key.of((value instanceof UTF8String text ? text.getBytes() : (byte[]) value).clone());
      case DECIMAL -> {
        BigInteger unscaled =
            ((Decimal) value).toJavaBigDecimal().setScale(type.scale()).unscaledValue();
        yield type.kind() == Key.Kind.NUMBER
            ? Key.of(unscaled.longValueExact())
            : Key.of(Key.encode(unscaled));
      }
    };
  }

  /** The value in Spark's internal form that a key stands for. */
  public static Object value(DataType type, Key key) {
    if (type instanceof DecimalType decimal) {
      BigInteger unscaled =
          key instanceof Key.Num narrow
              ? BigInteger.valueOf(narrow.value())
              : Key.decodeInteger(((Key.Bytes) key).value());
      return Decimal.apply(
          new BigDecimal(unscaled, decimal.scale()), decimal.precision(), decimal.scale());
    }
    if (key instanceof Key.Bytes bytes) {
      return type instanceof StringType ? UTF8String.fromBytes(bytes.value()) : bytes.value();
    }
    long number = ((Key.Num) key).value();
    if (type instanceof BooleanType) {
      return number != 0;
    } else if (type instanceof FloatType) {
      return (float) Key.decodeDouble(number);
    } else if (type instanceof DoubleType) {
      return Key.decodeDouble(number);
    }
    return switch (type.defaultSize()) {
      case Byte.BYTES -> (Object) (byte) number;
      case Short.BYTES -> (Object) (short) number;
      case Integer.BYTES -> (Object) (int) number;
      default -> (Object) number;
    };
  }
}
