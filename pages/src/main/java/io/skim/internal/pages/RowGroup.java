package io.skim.internal.pages;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.footer.ByteRange;
import io.skim.internal.footer.ColumnChunk;
import io.skim.internal.pages.decode.Page;
import io.skim.internal.pages.decode.PageSource;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * A row group of an open file. Its rows never depend on an optional structure: one that cannot be
 * read, or that contradicts the footer or the pages, counts as absent. For one thread.
 */
public final class RowGroup {
  private static final int BLOOM_BLOCK_BYTES = 32;

  /** The least that Thrift takes for an offset index of two pages. */
  private static final int TWO_PAGES_BYTES = 17;

  /**
   * Pages for a decoder.
   *
   * @param rows the rows that it will give, which may be more than were asked for
   */
  public record Pages(PageReadStore store, RowSelection rows) {
    /** The pages of one column, for skim's decoder. */
    public PageSource of(ColumnDescriptor column) {
      PageReader reader = store.getPageReader(column);
      return reader instanceof PageSource own ? own : new LibraryPages(reader);
    }

    /** Has skim's decoder check each page that another decoder takes. */
    public void checkEach() {
      if (store instanceof ChunkReader.Store own) {
        own.readers().values().forEach(ChunkPages::checkEach);
      }
    }
  }

  /** Has parquet-java read some columns. It has the last word on those that are not regular. */
  @FunctionalInterface
  interface LastResort {
    PageReadStore whole(MessageType columns) throws IOException;
  }

  /** Reads something that a file need not have. */
  @FunctionalInterface
  private interface Lookup<T> {
    @Nullable T get() throws IOException;
  }

  private final StoredSchema schema;
  private final Chunks chunks;
  private final ChunkIndexes indexes;
  private final ChunkReader reader;
  private final LastResort lastResort;
  private final Consumer<Exception> ignored;
  private final Map<Integer, Optional<OffsetIndex>> offsetIndexes = new HashMap<>();
  private boolean misleads;

  /**
   * Holds the parts of a row group.
   *
   * @param ignored is told why an optional structure was not used
   */
  RowGroup(
      StoredSchema schema,
      Chunks chunks,
      ChunkIndexes indexes,
      ChunkReader reader,
      LastResort lastResort,
      Consumer<Exception> ignored) {
    this.schema = schema;
    this.chunks = chunks;
    this.indexes = indexes;
    this.reader = reader;
    this.lastResort = lastResort;
    this.ignored = ignored;
  }

  public long rows() {
    return chunks.rows();
  }

  /** The size of some columns once they are decompressed. */
  public long size(MessageType columns) {
    return Arrays.stream(schema.leavesOf(columns))
        .mapToObj(chunks::get)
        .filter(Objects::nonNull)
        .mapToLong(ColumnChunk::uncompressedSize)
        .sum();
  }

  /**
   * Whether a leaf is known, at no cost, to have one page: its offset index is too short for two.
   */
  boolean isOnePage(int leaf) {
    ColumnChunk chunk = chunks.get(leaf);
    return chunk != null
        && chunk.offsetIndex() != null
        && chunk.offsetIndex().length() < TWO_PAGES_BYTES;
  }

  boolean hasBloomFilter(int leaf) {
    ColumnChunk chunk = chunks.get(leaf);
    return chunk != null && chunk.bloomFilter() != null;
  }

  boolean hasPageIndex(int leaf) {
    ColumnChunk chunk = chunks.get(leaf);
    return chunk != null && chunk.columnIndex() != null && chunk.offsetIndex() != null;
  }

  /** Where a leaf's pages are, or null if that is not told, or not so that they fill the chunk. */
  @Nullable OffsetIndex offsetIndex(int leaf) {
    return loadOffsetIndexes(new int[] {leaf}) ? loaded(leaf) : null;
  }

  @Nullable ColumnIndex columnIndex(int leaf) {
    return optional(() -> indexes.columnIndex(leaf));
  }

  @Nullable BloomFilter bloomFilter(int leaf) {
    BloomFilter filter = hasBloomFilter(leaf) ? optional(() -> indexes.bloomFilter(leaf)) : null;
    return filter != null && filter.getBitsetSize() % BLOOM_BLOCK_BYTES == 0 ? filter : null;
  }

  /** The plain-encoded entries of a leaf's dictionary, or null unless all its values are in one. */
  @Nullable List<byte[]> dictionary(int leaf) {
    Page page = dictionaryPage(schema.column(leaf));
    return page == null ? null : optional(() -> new ChunkDictionary(schema.column(leaf), page));
  }

  /** The dictionary of a column, or null unless all its values are in one. */
  public @Nullable Page dictionaryPage(ColumnDescriptor column) {
    int leaf = schema.leafOf(column);
    ColumnChunk chunk = chunks.get(leaf);
    return chunk == null || !chunk.onlyDictionary()
        ? null
        : optional(() -> reader.dictionary(leaf));
  }

  /** Whether an offset index has turned out to be wrong, and so any selection made with one. */
  public boolean hasMisled() {
    return misleads;
  }

  /** Fetches the pages of some columns that hold any of some rows, or else all their pages. */
  public Pages fetch(MessageType columns, RowSelection rows) throws IOException {
    int[] leaves = schema.leavesOf(columns);
    boolean saves =
        Arrays.stream(leaves).allMatch(this::hasOffsetIndex)
            && !Arrays.stream(leaves).allMatch(this::isOnePage);
    return read(columns, saves ? rows : RowSelection.all(rows()));
  }

  /** The least selection that holds the wanted rows, and that some columns can be read for. */
  public RowSelection readable(MessageType columns, RowSelection wanted) {
    if (wanted.isEmpty() || wanted.count() == rows()) {
      return wanted;
    }
    int[] leaves = schema.leavesOf(columns);
    if (misleads || !Arrays.stream(leaves).allMatch(this::hasOffsetIndex)) {
      return RowSelection.all(rows());
    }
    int[] byWholePages =
        Arrays.stream(leaves)
            .filter(leaf -> !Encodings.skipsWithinPages(Objects.requireNonNull(chunks.get(leaf))))
            .toArray();
    if (!loadOffsetIndexes(byWholePages)) {
      return RowSelection.all(rows());
    } else if (byWholePages.length == 0) {
      return wanted;
    }
    // A range must start and end where each of these columns starts a page.
    NavigableSet<Long> stops = pageStarts(byWholePages[0]);
    Arrays.stream(byWholePages).skip(1).forEach(leaf -> stops.retainAll(pageStarts(leaf)));
    RowSelection.Builder widened = new RowSelection.Builder();
    wanted.forEachRange(
        (start, end) ->
            widened.add(
                Objects.requireNonNull(stops.floor(start)),
                Objects.requireNonNull(stops.ceiling(end))));
    return widened.build();
  }

  private NavigableSet<Long> pageStarts(int leaf) {
    NavigableSet<Long> starts = new TreeSet<>(List.of(rows()));
    OffsetIndex pages = loaded(leaf);
    IntStream.range(0, pages.getPageCount())
        .forEach(page -> starts.add(pages.getFirstRowIndex(page)));
    return starts;
  }

  /**
   * Fetches the pages of some columns, for rows that are {@link #readable}. If an offset index
   * turns out to be wrong, so may be the selection that was made with it, and every row is read.
   */
  public Pages read(MessageType columns, RowSelection rows) throws IOException {
    if (rows.count() < rows() && !misleads) {
      PageReadStore part =
          loadOffsetIndexes(schema.leavesOf(columns))
              ? optional(() -> reader.part(columns, rows, this::loaded))
              : null;
      if (part != null) {
        return new Pages(part, rows);
      }
      misleads = true;
    }
    try {
      PageReadStore all = chunks.areKnown() ? reader.whole(columns) : lastResort.whole(columns);
      return new Pages(all, RowSelection.all(rows()));
    } catch (IrregularChunkException e) {
      try {
        return new Pages(lastResort.whole(columns), RowSelection.all(rows()));
      } catch (FileNotFoundException | InterruptedIOException notDamage) {
        throw notDamage;
      } catch (IOException | RuntimeException unnamed) {
        // parquet-java does not say which column it fails on.
        throw new ParquetDecodingException(e.getMessage() + ": " + unnamed.getMessage(), unnamed);
      }
    }
  }

  private boolean hasOffsetIndex(int leaf) {
    ColumnChunk chunk = chunks.get(leaf);
    return chunk != null && chunk.offsetIndex() != null;
  }

  /** Reads the offset indexes of some leaves at once, and tells whether all of them are sound. */
  private boolean loadOffsetIndexes(int[] leaves) {
    int[] missing =
        Arrays.stream(leaves).filter(leaf -> !offsetIndexes.containsKey(leaf)).toArray();
    if (missing.length > 0) {
      List<OffsetIndex> found =
          Arrays.stream(missing).allMatch(this::hasOffsetIndex)
              ? optional(() -> indexes.offsetIndexes(missing))
              : null;
      for (int i = 0; i < missing.length; i++) {
        offsetIndexes.put(
            missing[i],
            Optional.ofNullable(
                found != null && isSound(missing[i], found.get(i)) ? found.get(i) : null));
      }
    }
    return Arrays.stream(leaves)
        .allMatch(leaf -> offsetIndexes.getOrDefault(leaf, Optional.empty()).isPresent());
  }

  private OffsetIndex loaded(int leaf) {
    return offsetIndexes.getOrDefault(leaf, Optional.empty()).orElseThrow();
  }

  /** Whether an index's pages hold the rows from 0 up, and fill their chunk to its end. */
  private boolean isSound(int leaf, @Nullable OffsetIndex index) {
    ByteRange chunk = Objects.requireNonNull(chunks.get(leaf)).pages();
    int count = index == null ? 0 : index.getPageCount();
    boolean sound =
        index != null
            && count > 0
            && index.getFirstRowIndex(0) == 0
            && index.getOffset(0) >= chunk.offset();
    for (int page = 0; index != null && sound && page < count; page++) {
      sound =
          index.getFirstRowIndex(page) <= index.getLastRowIndex(page, rows())
              && index.getCompressedPageSize(page) > 0
              && index.getOffset(page) + index.getCompressedPageSize(page)
                  == (page + 1 < count ? index.getOffset(page + 1) : chunk.end());
    }
    if (!sound) {
      ignored.accept(
          new IrregularChunkException(
              "the offset index of " + schema.column(leaf) + " does not fit its chunk"));
    }
    return sound;
  }

  private <T> @Nullable T optional(Lookup<T> reading) {
    try {
      return reading.get();
    } catch (IOException | RuntimeException e) {
      ignored.accept(e);
      return null;
    }
  }
}
