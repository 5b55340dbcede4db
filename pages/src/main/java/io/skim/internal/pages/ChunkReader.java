package io.skim.internal.pages;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.pages.decode.Page;
import java.io.IOException;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Fetches the parts of one row group's column chunks, each of which is named by its leaf. */
interface ChunkReader {
  /** The offset indexes of chunks that all have one. */
  List<OffsetIndex> offsetIndexes(int[] leaves) throws IOException;

  @Nullable ColumnIndex columnIndex(int leaf) throws IOException;

  @Nullable BloomFilter bloomFilter(int leaf) throws IOException;

  @Nullable Page dictionary(int leaf) throws IOException;

  /** Every page of some columns. */
  PageReadStore whole(MessageType columns) throws IOException;

  /**
   * The pages of some columns that hold selected rows.
   *
   * @param offsets the offset index of each of their leaves
   */
  PageReadStore part(MessageType columns, RowSelection rows, IntFunction<OffsetIndex> offsets)
      throws IOException;
}
