package io.skim.spark.internal.read;

import io.skim.internal.pages.decode.Conversion;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.compute.Form;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.catalyst.util.RebaseDateTime.RebaseSpec;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.ByteType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.FloatType;
import org.apache.spark.sql.types.IntegerType;
import org.apache.spark.sql.types.LongType;
import org.apache.spark.sql.types.ShortType;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.jspecify.annotations.Nullable;

/**
 * Which of Parquet's types skim's decoder reads as which of Spark's. Every other pair is left to
 * Spark's decoder, which converts it or raises its own error.
 */
final class Conversions {
  private static final long MICROS_PER_MILLI = 1_000;

  private Conversions() {}

  /** The conversion, or null if the pair is left to Spark. */
  static @Nullable Conversion of(PrimitiveType stored, DataType type, FileDialect dialect) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (type instanceof DecimalType decimal) {
      return logical instanceof DecimalLogicalTypeAnnotation own
              && own.getScale() == decimal.scale()
              && own.getPrecision() <= decimal.precision()
          ? ofDecimal(stored, decimal)
          : null;
    }
    return switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN -> unchangedIf(type instanceof BooleanType);
      case INT32 -> ofInt(logical, type, dialect);
      case INT64 -> ofLong(logical, type, dialect);
      case INT96 ->
          type instanceof TimestampType && dialect.int96Zone() == null
              ? Conversion.int96().andThen(rebased(dialect.int96Rebase(), "Parquet INT96"))
              : null;
      case FLOAT ->
          type instanceof DoubleType && Spark40.widensTypes()
              ? Conversion.of(bits -> Double.doubleToRawLongBits(Form.FLOAT.toDouble(bits)))
              : unchangedIf(type instanceof FloatType);
      case DOUBLE -> unchangedIf(type instanceof DoubleType);
      case BINARY -> unchangedIf(type instanceof StringType || type instanceof BinaryType);
      case FIXED_LEN_BYTE_ARRAY -> unchangedIf(type instanceof BinaryType);
    };
  }

  private static @Nullable Conversion unchangedIf(boolean fits) {
    return fits ? Conversion.NONE : null;
  }

  private static @Nullable Conversion ofDecimal(PrimitiveType stored, DecimalType type) {
    boolean isInt = DecimalType.is32BitDecimalType(type);
    boolean isWide = DecimalType.isByteArrayDecimalType(type);
    return switch (stored.getPrimitiveTypeName()) {
      case INT32 -> unchangedIf(isInt || Spark40.widensTypes());
      case INT64 -> unchangedIf(!isInt && (!isWide || Spark40.widensTypes()));
      case BINARY -> isWide ? Conversion.unscaled() : null;
      case FIXED_LEN_BYTE_ARRAY ->
          isWide || stored.getTypeLength() <= (isInt ? Integer.BYTES : Long.BYTES)
              ? Conversion.unscaled()
              : null;
      default -> null;
    };
  }

  private static @Nullable Conversion ofInt(
      @Nullable LogicalTypeAnnotation logical, DataType type, FileDialect dialect) {
    boolean widens = Spark40.widensTypes() && (logical == null || isSigned(logical));
    if (type instanceof ByteType) {
      return Conversion.of(number -> (byte) number);
    } else if (type instanceof ShortType) {
      return Conversion.of(number -> (short) number);
    } else if (type instanceof DateType) {
      RebaseSpec rebase = dialect.datetimeRebase();
      var function = DataSourceUtils.createDateRebaseFuncInRead(rebase.mode(), "Parquet");
      return isCorrected(rebase)
          ? Conversion.NONE
          : Conversion.below(
              RebaseDateTime.lastSwitchJulianDay(), days -> (Integer) function.apply((int) days));
    } else if (type instanceof LongType) {
      return LogicalTypeAnnotation.intType(Integer.SIZE, false).equals(logical)
          ? Conversion.of(number -> Integer.toUnsignedLong((int) number))
          : unchangedIf(widens);
    } else if (type instanceof DoubleType && widens) {
      return Conversion.of(number -> Double.doubleToRawLongBits((double) number));
    }
    return unchangedIf(type instanceof IntegerType || type instanceof YearMonthIntervalType);
  }

  private static @Nullable Conversion ofLong(
      @Nullable LogicalTypeAnnotation logical, DataType type, FileDialect dialect) {
    if (type instanceof LongType || type instanceof DayTimeIntervalType) {
      return unchangedIf(logical == null || isSigned(logical));
    }
    if (!(logical instanceof TimestampLogicalTypeAnnotation time)
        || time.getUnit() == LogicalTypeAnnotation.TimeUnit.NANOS
        || !type.equals(
            time.isAdjustedToUTC() ? DataTypes.TimestampType : DataTypes.TimestampNTZType)) {
      return null;
    }
    Conversion calendar =
        time.isAdjustedToUTC() ? rebased(dialect.datetimeRebase(), "Parquet") : Conversion.NONE;
    return time.getUnit() == LogicalTypeAnnotation.TimeUnit.MICROS
        ? calendar
        : Conversion.of(millis -> Math.multiplyExact(millis, MICROS_PER_MILLI)).andThen(calendar);
  }

  private static boolean isSigned(LogicalTypeAnnotation logical) {
    return logical instanceof IntLogicalTypeAnnotation integer && integer.isSigned();
  }

  private static Conversion rebased(RebaseSpec rebase, String format) {
    var function = DataSourceUtils.createTimestampRebaseFuncInRead(rebase, format);
    return isCorrected(rebase)
        ? Conversion.NONE
        : Conversion.below(
            RebaseDateTime.lastSwitchJulianTs(), micros -> (Long) function.apply(micros));
  }

  private static boolean isCorrected(RebaseSpec rebase) {
    return rebase.mode().toString().equals("CORRECTED");
  }
}
