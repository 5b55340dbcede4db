package io.skim.internal.footer;

import io.skim.internal.filters.Key;
import java.io.Serializable;
import java.util.List;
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
   */
  record TextTest(int text, KeyFunction test) implements ScanColumn {
    @Override
    public ValueType type() {
      return ValueType.of(ValueType.Family.BOOLEAN);
    }
  }

  /** Runs one of Spark's own expressions on a value that is not NULL. */
  interface KeyFunction extends Serializable {
    /** The key of the result, or null if that is NULL. */
    @Nullable Key apply(Key value);
  }

  /** The number of a row in its file. */
  record RowIndex() implements ScanColumn {
    @Override
    public ValueType type() {
      return ValueType.integer(Long.SIZE);
    }
  }
}
