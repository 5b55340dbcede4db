package io.skim.internal.pages;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.pages.decode.Page;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.column.page.DictionaryPageReadStore;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndexBuilder;
import org.apache.parquet.internal.filter2.columnindex.RowRanges;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row group through parquet-java, which decrypts, and which has the last word on a file
 * that is not regular, as it has for Spark's reader.
 *
 * @param scanned all the columns that the scan reads
 */
record LibraryChunks(ParquetFileReader file, StoredSchema schema, int group, MessageType scanned)
    implements ChunkReader {
  @Override
  public List<OffsetIndex> offsetIndexes(int[] leaves) throws IOException {
    List<OffsetIndex> indexes = new ArrayList<>();
    for (int leaf : leaves) {
      indexes.add(file.readOffsetIndex(chunk(leaf)));
    }
    return indexes;
  }

  @Override
  public @Nullable ColumnIndex columnIndex(int leaf) throws IOException {
    return file.readColumnIndex(chunk(leaf));
  }

  @Override
  public @Nullable BloomFilter bloomFilter(int leaf) throws IOException {
    return file.readBloomFilter(chunk(leaf));
  }

  @Override
  public @Nullable Page dictionary(int leaf) throws IOException {
    // parquet-java finds the chunk by its dotted path, which `a.b` shares with field b of a.
    BlockMetaData alone = new BlockMetaData();
    alone.addColumn(chunk(leaf));
    DictionaryPageReadStore store = file.getDictionaryReader(alone);
    return LibraryPages.of(store.readDictionaryPage(schema.column(leaf)));
  }

  @Override
  public PageReadStore whole(MessageType columns) throws IOException {
    file.setRequestedSchema(columns);
    return file.readRowGroup(group);
  }

  @Override
  public PageReadStore part(
      MessageType columns, RowSelection rows, IntFunction<OffsetIndex> offsets) throws IOException {
    // Parquet builds ranges of rows only from pages, so each range and each gap poses as a page.
    OffsetIndexBuilder posing = OffsetIndexBuilder.getBuilder();
    long[] end = {0};
    rows.forEachRange(
        (from, to) -> {
          posing.add(1, from - end[0]);
          posing.add(1, to - from);
          end[0] = to;
        });
    OffsetIndex pages = posing.build(0);
    RowRanges ranges =
        RowRanges.create(
            end[0],
            IntStream.range(0, pages.getPageCount() / 2).map(range -> 2 * range + 1).iterator(),
            pages);
    // The reader loads the places of pages once, for the columns requested at that time.
    file.setRequestedSchema(scanned);
    file.getColumnIndexStore(group);
    file.setRequestedSchema(columns);
    return file.readFilteredRowGroup(group, ranges);
  }

  private ColumnChunkMetaData chunk(int leaf) {
    return file.getRowGroups().get(group).getColumns().get(leaf);
  }
}
