package io.skim.internal.pages;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.footer.ByteRange;
import io.skim.internal.footer.ColumnChunk;
import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.internal.pages.decode.Page;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PrimitiveIterator;
import java.util.function.IntFunction;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Fetches the pages of a row group. Before a decoder sees any page, the header of each has been
 * held against the footer, and against the offset index if that was used.
 */
final class ChunkReader {
  /**
   * How pages are opened and checked.
   *
   * @param startsPagesAtRows whether the file's writer is known never to split a row across pages
   */
  record Handling(
      CompressionCodecFactory codecs, boolean verifiesChecksums, boolean startsPagesAtRows) {}

  /**
   * A page that the offset index points to.
   *
   * @param number its number in the chunk, as a {@link ChunkCipher} counts
   * @param decoded false if it is fetched only to see that the row before it has ended
   */
  private record Wanted(ByteRange bytes, int number, long firstRow, long rows, boolean decoded) {}

  private final FetchedRanges file;
  private final long fileLength;
  private final StoredSchema schema;
  private final Chunks chunks;
  private final Handling handling;

  ChunkReader(
      FetchedRanges file, long fileLength, StoredSchema schema, Chunks chunks, Handling handling) {
    this.file = file;
    this.fileLength = fileLength;
    this.schema = schema;
    this.chunks = chunks;
    this.handling = handling;
  }

  @Nullable Page dictionary(int leaf) throws IOException {
    ColumnChunk chunk = chunks.regular(leaf);
    long start = chunk.pages().offset();
    int length = chunk.dictionaryLength();
    ChunkCipher cipher = chunks.cipher(leaf);
    if (length == 0) {
      // Old writers give the dictionary's place as that of the first data page.
      int enough = Math.min(cipher.headerBytes(), chunk.pages().length());
      ByteBuffer first = file.get(new ByteRange(start, enough));
      PageHeader header = StoredPage.header(first, cipher, ChunkCipher.DICTIONARY);
      long claimed = (long) header.getCompressed_page_size() + first.position();
      length = (int) Math.min(claimed, chunk.pages().length());
    }
    StoredPage page =
        StoredPage.next(
            file.get(new ByteRange(start, length)),
            cipher,
            ChunkCipher.DICTIONARY,
            handling.verifiesChecksums());
    return page.isDictionary() ? page.toPage(codec(chunk), -1, -1) : null;
  }

  /** Every page of some columns. */
  PageReadStore whole(MessageType columns) throws IOException {
    Map<Integer, ByteRange> places = new LinkedHashMap<>();
    for (int leaf : schema.leavesOf(columns)) {
      ColumnChunk chunk = chunks.regular(leaf);
      // A dictionary in which keys were looked up is not fetched again.
      int known = file.has(dictionaryOf(chunk)) ? chunk.dictionaryLength() : 0;
      places.put(
          leaf, new ByteRange(chunk.pages().offset() + known, chunk.pages().length() - known));
    }
    file.prefetch(List.copyOf(places.values()));
    Map<ColumnDescriptor, ChunkPages> readers = new HashMap<>();
    for (Map.Entry<Integer, ByteRange> place : places.entrySet()) {
      ColumnDescriptor column = schema.column(place.getKey());
      try {
        readers.put(column, allPages(place.getKey(), place.getValue()));
      } catch (IrregularChunkException e) {
        String name = String.join(".", column.getPath());
        throw new IrregularChunkException("in column " + name + ", " + e.getMessage(), e);
      } catch (DamagedPageException e) {
        throw DamagedPageException.in(column, e);
      }
    }
    return new Store(readers, chunks.rows(), null);
  }

  /** The pages of a chunk that was fetched in one place, or else its dictionary apart. */
  private ChunkPages allPages(int leaf, ByteRange place) throws IOException {
    ColumnChunk chunk = chunks.regular(leaf);
    ByteBuffer rest = file.get(place);
    ByteBuffer apart =
        place.equals(chunk.pages()) ? ByteBuffer.allocate(0) : file.get(dictionaryOf(chunk));
    ChunkPages pages = new ChunkPages(schema.column(leaf), codec(chunk));
    ChunkCipher cipher = chunks.cipher(leaf);
    for (int number = cipher.firstPage(); pages.getTotalValueCount() < chunk.values(); ) {
      StoredPage page =
          apart.hasRemaining()
              ? next(apart, dictionaryOf(chunk).end(), cipher, number)
              : next(rest, place.end(), cipher, number);
      if (page.isData()) {
        pages.add(page, -1, 0);
        number++;
      } else if (page.isDictionary()) {
        pages.setDictionary(page);
        number = 0;
      }
    }
    if (pages.getTotalValueCount() != chunk.values()) {
      throw new IrregularChunkException("its pages hold more values than the footer says");
    }
    return pages;
  }

  /**
   * Takes the next page from bytes that reach to a place in the file. Its body may go on past that,
   * as old writers left the dictionary's header out of a chunk's size.
   */
  private StoredPage next(ByteBuffer bytes, long end, ChunkCipher cipher, int number)
      throws IOException {
    PageHeader header = StoredPage.header(bytes, cipher, number);
    int size = header.getCompressed_page_size();
    long start = end - bytes.remaining();
    if (size < 0 || start + size > fileLength) {
      throw new DamagedPageException("it claims " + size + " bytes, which the file does not have");
    }
    ByteBuffer body =
        size <= bytes.remaining()
            ? bytes.slice(bytes.position(), size)
            : file.get(new ByteRange(start, size));
    bytes.position(bytes.position() + Math.min(size, bytes.remaining()));
    return new StoredPage(header, body, cipher, number).checked(handling.verifiesChecksums());
  }

  /**
   * The pages of some columns that hold selected rows.
   *
   * @param offsets the offset index of each of their leaves
   */
  PageReadStore part(MessageType columns, RowSelection rows, IntFunction<OffsetIndex> offsets)
      throws IOException {
    Map<Integer, List<Wanted>> wanted = new LinkedHashMap<>();
    List<ByteRange> places = new ArrayList<>();
    for (int leaf : schema.leavesOf(columns)) {
      List<Wanted> pages = wanted(leaf, offsets.apply(leaf), rows);
      wanted.put(leaf, pages);
      pages.forEach(page -> places.add(page.bytes()));
    }
    file.prefetch(places);
    Map<ColumnDescriptor, ChunkPages> readers = new HashMap<>();
    for (Map.Entry<Integer, List<Wanted>> own : wanted.entrySet()) {
      readers.put(schema.column(own.getKey()), checked(own.getKey(), own.getValue()));
    }
    return new Store(readers, rows.count(), rows);
  }

  /** The pages to fetch of a chunk. Its dictionary comes first, as a page with no place. */
  private List<Wanted> wanted(int leaf, OffsetIndex index, RowSelection rows) throws IOException {
    List<Wanted> pages = new ArrayList<>();
    long start = chunks.regular(leaf).pages().offset();
    if (index.getOffset(0) > start) {
      ByteRange before = new ByteRange(start, (int) (index.getOffset(0) - start));
      pages.add(new Wanted(before, ChunkCipher.DICTIONARY, -1, 0, true));
    }
    boolean maySplitRows =
        schema.column(leaf).getMaxRepetitionLevel() > 0 && !handling.startsPagesAtRows();
    for (int page = 0; page < index.getPageCount(); page++) {
      long first = index.getFirstRowIndex(page);
      long end = index.getLastRowIndex(page, chunks.rows()) + 1;
      boolean decoded = rows.next(first) < end;
      if (decoded || (maySplitRows && first > 0 && rows.next(first - 1) == first - 1)) {
        pages.add(
            new Wanted(
                new ByteRange(index.getOffset(page), index.getCompressedPageSize(page)),
                page,
                first,
                end - first,
                decoded));
      }
    }
    return pages;
  }

  private ChunkPages checked(int leaf, List<Wanted> wanted) throws IOException {
    ColumnChunk chunk = chunks.regular(leaf);
    PageCodec codec = codec(chunk);
    ChunkPages pages = new ChunkPages(schema.column(leaf), codec);
    ChunkCipher cipher = chunks.cipher(leaf);
    for (Wanted next : wanted) {
      ByteBuffer bytes = file.get(next.bytes());
      StoredPage page = StoredPage.next(bytes, cipher, next.number(), handling.verifiesChecksums());
      if (bytes.hasRemaining()) {
        throw new IrregularChunkException("a page is shorter than the offset index says");
      } else if (next.firstRow() < 0) {
        pages.setDictionary(page);
      } else if (!page.isData() || page.rows(schema.column(leaf), codec) != next.rows()) {
        throw new IrregularChunkException("a page holds other rows than the offset index says");
      } else if (!Encodings.isExpected(page.encoding(), chunk, pages.hasDictionary())) {
        throw new IrregularChunkException("a page is in another encoding than the footer says");
      } else if (next.decoded()) {
        pages.add(page, next.firstRow(), (int) next.rows());
      }
    }
    return pages;
  }

  private static ByteRange dictionaryOf(ColumnChunk chunk) {
    return new ByteRange(chunk.pages().offset(), chunk.dictionaryLength());
  }

  private PageCodec codec(ColumnChunk chunk) throws IrregularChunkException {
    CompressionCodec codec = CompressionCodec.findByValue(chunk.codec());
    if (codec == null) {
      throw new IrregularChunkException("its compression is unknown");
    }
    CompressionCodecName name = CompressionCodecName.fromParquet(codec);
    return new PageCodec(name, handling.codecs().getDecompressor(name));
  }

  /** Pages for a decoder, and the rows to take from them if that is not all. */
  record Store(
      Map<ColumnDescriptor, ChunkPages> readers, long count, @Nullable RowSelection selected)
      implements PageReadStore {
    @Override
    public PageReader getPageReader(ColumnDescriptor column) {
      return Objects.requireNonNull(readers.get(column), () -> column + " was not fetched");
    }

    @Override
    public long getRowCount() {
      return count;
    }

    @Override
    public Optional<PrimitiveIterator.OfLong> getRowIndexes() {
      return Optional.ofNullable(selected).map(RowSelection::rows);
    }
  }
}
