package io.skim.spark.internal.read;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.expression.Keys;
import java.util.BitSet;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.vectorized.ColumnVector;

/** Finds the rows of a decoded column whose values are in a domain. */
final class VectorMatcher {
  private VectorMatcher() {}

  /** The matching rows of a column, given the vector of its top-level field. */
  static BitSet match(ScanColumn.Data column, Domain domain, ColumnVector field, int rows) {
    ColumnVector[] chain = new ColumnVector[column.ordinals().size()];
    chain[0] = field;
    for (int depth = 1; depth < chain.length; depth++) {
      chain[depth] = chain[depth - 1].getChild(column.ordinals().get(depth));
    }
    ColumnVector values = chain[chain.length - 1];
    ValueType type = column.type();
    boolean isNumber = type.kind() == Key.Kind.NUMBER;
    int width = values.dataType().defaultSize();
    KeySet keys = domain.keys();
    BitSet matching = new BitSet(rows);
    for (int row = 0; row < rows; row++) {
      boolean matches;
      if (isNull(chain, row)) {
        matches = domain.nulls();
      } else if (isNumber) {
        matches = keys.contains(number(type, width, values, row));
      } else if (type.family() == ValueType.Family.DECIMAL) {
        matches = keys.contains(Keys.key(type, decimal(type, values, row)));
      } else {
        matches = keys.contains(Key.of(values.getBinary(row)));
      }
      if (matches) {
        matching.set(row);
      }
    }
    return matching;
  }

  private static boolean isNull(ColumnVector[] chain, int row) {
    for (ColumnVector vector : chain) {
      if (vector.isNullAt(row)) {
        return true;
      }
    }
    return false;
  }

  private static long number(ValueType type, int width, ColumnVector values, int row) {
    return switch (type.family()) {
      case BOOLEAN -> values.getBoolean(row) ? 1 : 0;
      case FLOAT -> Key.encode(values.getFloat(row));
      case DOUBLE -> Key.encode(values.getDouble(row));
      case DECIMAL -> decimal(type, values, row).toUnscaledLong();
      default ->
          switch (width) {
            case Byte.BYTES -> values.getByte(row);
            case Short.BYTES -> values.getShort(row);
            case Integer.BYTES -> values.getInt(row);
            default -> values.getLong(row);
          };
    };
  }

  private static Decimal decimal(ValueType type, ColumnVector values, int row) {
    return values.getDecimal(row, type.precision(), type.scale());
  }
}
