package io.skim.spark.internal.compute;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.ValueType;
import io.skim.internal.pages.decode.Conversion;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.expression.Keys;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** How the values of one of Spark's plain types are held in {@link Values}. */
public enum Form {
  BOOLEAN,
  BYTE,
  SHORT,
  INT,
  LONG,
  FLOAT,
  DOUBLE,
  /** A decimal whose unscaled value always fits a long. */
  DECIMAL,
  /** A decimal that is held as numbers while all its values fit, and otherwise as bytes. */
  WIDE_DECIMAL,
  TEXT,
  BINARY;

  /** Whether a type has a form: it is not nested, and of no unusual kind. */
  public static boolean isPlain(DataType type) {
    return Keys.typeOf(type) != null;
  }

  public static Form of(DataType type) {
    ValueType keyed = Objects.requireNonNull(Keys.typeOf(type), () -> type + " is not plain");
    return switch (keyed.family()) {
      case BOOLEAN -> BOOLEAN;
      case FLOAT -> FLOAT;
      case DOUBLE -> DOUBLE;
      case DECIMAL -> keyed.kind() == Key.Kind.NUMBER ? DECIMAL : WIDE_DECIMAL;
      case BYTES, COLLATED -> type instanceof StringType ? TEXT : BINARY;
      default ->
          switch (type.defaultSize()) {
            case Byte.BYTES -> BYTE;
            case Short.BYTES -> SHORT;
            case Integer.BYTES -> INT;
            default -> LONG;
          };
    };
  }

  /** Whether {@link #put} gives bytes. */
  public boolean isBytes() {
    return this == WIDE_DECIMAL || this == TEXT || this == BINARY;
  }

  public boolean isFloating() {
    return this == FLOAT || this == DOUBLE;
  }

  /** The double that a number of a floating form stands for. */
  public double toDouble(long number) {
    return this == FLOAT ? Float.intBitsToFloat((int) number) : Double.longBitsToDouble(number);
  }

  /** A long that sorts as Spark sorts the value of a number: its {@link Key}. */
  public long key(long number) {
    return isFloating() ? Key.encode(toDouble(number)) : number;
  }

  /** Copies a field of a row, or an element of an array, to a position for which there is room. */
  public void put(Values out, int at, SpecializedGetters from, int ordinal, DataType type) {
    if (from.isNullAt(ordinal)) {
      out.putNull(at);
    } else if (this == TEXT) {
      UTF8String text = from.getUTF8String(ordinal);
      out.nulls[at] = false;
      out.lengths[at] = text.numBytes();
      out.starts[at] = out.allot(text.numBytes());
      text.writeToMemory(out.data, Platform.BYTE_ARRAY_OFFSET + (long) out.starts[at]);
    } else if (isBytes()) {
      byte[] bytes =
          this == BINARY
              ? from.getBinary(ordinal)
              : decimal(from, ordinal, type).toJavaBigDecimal().unscaledValue().toByteArray();
      out.putBytes(at, bytes, 0, bytes.length);
    } else {
      out.putNumber(at, number(from, ordinal, type));
    }
  }

  /** Ends the copying of some rows by {@link #put}. */
  public void finish(Values out, Rows rows) {
    if (this == WIDE_DECIMAL) {
      Conversion.unscaled().apply(out, rows);
    }
  }

  private long number(SpecializedGetters from, int ordinal, DataType type) {
    return switch (this) {
      case BOOLEAN -> from.getBoolean(ordinal) ? 1 : 0;
      case BYTE -> from.getByte(ordinal);
      case SHORT -> from.getShort(ordinal);
      case INT -> from.getInt(ordinal);
      case FLOAT -> Float.floatToRawIntBits(from.getFloat(ordinal));
      case DOUBLE -> Double.doubleToRawLongBits(from.getDouble(ordinal));
      case DECIMAL -> decimal(from, ordinal, type).toUnscaledLong();
      default -> from.getLong(ordinal);
    };
  }

  /** At the scale of its type, which a literal or a partition value need not have. */
  private static Decimal decimal(SpecializedGetters from, int ordinal, DataType type) {
    DecimalType decimal = (DecimalType) type;
    Decimal value = from.getDecimal(ordinal, decimal.precision(), decimal.scale());
    return value.scale() == decimal.scale()
        ? value
        : Decimal.apply(value.toJavaBigDecimal().setScale(decimal.scale()));
  }

  /** A field of a row as a dictionary of one entry, with its id for so many positions. */
  public static Values constant(SpecializedGetters from, int ordinal, DataType type, int rows) {
    Form form = of(type);
    Values entry = new Values().clear(form.isBytes()).reserve(1);
    entry.size = 1;
    form.put(entry, 0, from, ordinal, type);
    form.finish(entry, Rows.all(1));
    Values values = new Values();
    values.dictionary = entry;
    values.hasNulls = entry.hasNulls;
    values.ids = new int[rows];
    return values;
  }
}
