package io.skim.spark.internal.read;

import io.skim.internal.filters.RowSelection;
import java.util.PrimitiveIterator;
import org.apache.parquet.column.page.PageReadStore;
import org.jspecify.annotations.Nullable;

/** The rows of one row group that are to be decoded, and how far decoding has got. */
final class RowGroupPart {
  /** Null if the scan reads no stored column. */
  final @Nullable PageReadStore pages;

  private final PrimitiveIterator.OfLong numbers;
  private final long firstRow;
  private long left;

  /**
   * Holds some rows.
   *
   * @param firstRow the number in the file of the row group's first row
   */
  RowGroupPart(RowSelection rows, long firstRow, @Nullable PageReadStore pages) {
    this.pages = pages;
    this.numbers = rows.rows();
    this.firstRow = firstRow;
    this.left = rows.count();
  }

  long rowsLeft() {
    return left;
  }

  /** The number in the file of the next row. A scan asks for that of every row, or of none. */
  long nextRowIndex() {
    return firstRow + numbers.nextLong();
  }

  void take(int rows) {
    left -= rows;
  }
}
