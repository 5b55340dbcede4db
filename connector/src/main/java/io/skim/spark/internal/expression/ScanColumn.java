package io.skim.spark.internal.expression;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ValueType;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/** What a column number in a predicate stands for. */
public sealed interface ScanColumn extends Serializable {
  ValueType type();

  /**
   * A column or nested field that is stored in files.
   *
   * @param ordinals its position in the scan's data columns, and then in each struct
   */
  record Data(ColumnRequest request, List<Integer> ordinals) implements ScanColumn {
    @Override
    public ValueType type() {
      return request.type();
    }
  }

  /**
   * An expression with one value for a whole file, which the driver works out: any function of
   * partition columns and of the file's name, size and time.
   */
  record FileValue(ValueType type) implements ScanColumn {}

  /**
   * Whether a stored text contains or ends with a constant. Bounds say nothing of that, but a
   * dictionary does.
   *
   * @param text the number of the stored column
   * @param test Spark's own expression, of a row that holds only the text
   */
  record TextTest(int text, Expression test) implements ScanColumn {
    @Override
    public ValueType type() {
      return ValueType.of(ValueType.Family.BOOLEAN);
    }

    /** The key of the result for a text, or null if the result is NULL. */
    public @Nullable Key result(Key value) {
      Object passes =
          test.eval(new GenericInternalRow(new Object[] {Keys.value(DataTypes.StringType, value)}));
      return passes == null ? null : Keys.key(type(), passes);
    }
  }

  /** The number of a row in its file. */
  record RowIndex() implements ScanColumn {
    @Override
    public ValueType type() {
      return ValueType.integer(Long.SIZE);
    }
  }
}
