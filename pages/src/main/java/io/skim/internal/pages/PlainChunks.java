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
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/**
 * Reads a row group of a file that is not encrypted. Before a decoder sees any page, the header of
 * each has been held against the footer, and against the offset index if that was used.
 */
final class PlainChunks implements ChunkReader {
  /** Enough for the header of a dictionary or a bloom filter, and no more than the least filter. */
  private static final int HEADER_BYTES = 40;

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
   * @param decoded false if it is fetched only to see that the row before it has ended
   */
  private record Wanted(ByteRange bytes, long firstRow, long rows, boolean decoded) {}

  private final FetchedRanges file;
  private final long fileLength;
  private final StoredSchema schema;
  private final Chunks chunks;
  private final Handling handling;

  PlainChunks(
      RangeSource file, long fileLength, StoredSchema schema, Chunks chunks, Handling handling) {
    this.file = new FetchedRanges(file);
    this.fileLength = fileLength;
    this.schema = schema;
    this.chunks = chunks;
    this.handling = handling;
  }

  @Override
  public List<OffsetIndex> offsetIndexes(int[] leaves) throws IOException {
    List<ByteRange> places = new ArrayList<>();
    for (int leaf : leaves) {
      places.add(Objects.requireNonNull(chunks.regular(leaf).offsetIndex()));
    }
    file.prefetch(places);
    List<OffsetIndex> indexes = new ArrayList<>();
    for (ByteRange place : places) {
      indexes.add(
          ParquetMetadataConverter.fromParquetOffsetIndex(Util.readOffsetIndex(stream(place))));
    }
    return indexes;
  }

  @Override
  public @Nullable ColumnIndex columnIndex(int leaf) throws IOException {
    ByteRange place = chunks.regular(leaf).columnIndex();
    return place == null
        ? null
        : ParquetMetadataConverter.fromParquetColumnIndex(
            schema.column(leaf).getPrimitiveType(), Util.readColumnIndex(stream(place)));
  }

  @Override
  public @Nullable BloomFilter bloomFilter(int leaf) throws IOException {
    ByteRange place = Objects.requireNonNull(chunks.regular(leaf).bloomFilter());
    ByteBufferInputStream in =
        stream(place.length() > 0 ? place : new ByteRange(place.offset(), HEADER_BYTES));
    BloomFilterHeader header = Util.readBloomFilterHeader(in);
    int size = header.getNumBytes();
    boolean usable =
        header.getHash().isSetXXHASH()
            && header.getAlgorithm().isSetBLOCK()
            && header.getCompression().isSetUNCOMPRESSED()
            && size > 0
            && size
                <= (place.length() > 0 ? in.available() : BlockSplitBloomFilter.UPPER_BOUND_BYTES);
    if (!usable) {
      return null;
    }
    // What came with the header is not fetched again, so that the store's stream only goes on.
    byte[] bits = new byte[size];
    int have = in.readNBytes(bits, 0, size);
    if (have < size) {
      file.get(new ByteRange(place.offset() + HEADER_BYTES, size - have))
          .get(bits, have, size - have);
    }
    return new BlockSplitBloomFilter(bits);
  }

  @Override
  public @Nullable Page dictionary(int leaf) throws IOException {
    ColumnChunk chunk = chunks.regular(leaf);
    long start = chunk.pages().offset();
    int length = chunk.dictionaryLength();
    if (length == 0) {
      // Old writers give the dictionary's place as that of the first data page.
      ByteBuffer first =
          file.get(new ByteRange(start, Math.min(HEADER_BYTES, chunk.pages().length())));
      long claimed = (long) StoredPage.header(first).getCompressed_page_size() + first.position();
      length = (int) Math.min(claimed, chunk.pages().length());
    }
    StoredPage page =
        StoredPage.next(file.get(new ByteRange(start, length)), handling.verifiesChecksums());
    return page.isDictionary() ? page.toPage(codec(chunk), -1, -1) : null;
  }

  @Override
  public PageReadStore whole(MessageType columns) throws IOException {
    Map<Integer, ByteRange> places = new LinkedHashMap<>();
    for (int leaf : schema.leavesOf(columns)) {
      ColumnChunk chunk = chunks.regular(leaf);
      // A dictionary in which keys were looked up is not fetched again.
      int known = file.has(dictionaryOf(chunk)) ? chunk.dictionaryLength() : 0;
      places.put(
          leaf, new ByteRange(chunk.pages().offset() + known, chunk.pages().length() - known));
    }
    file.prefetch(List.copyOf(places.values()));
    Map<ColumnDescriptor, PageReader> readers = new HashMap<>();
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
    while (pages.getTotalValueCount() < chunk.values()) {
      StoredPage page =
          apart.hasRemaining() ? next(apart, dictionaryOf(chunk).end()) : next(rest, place.end());
      if (page.isData()) {
        pages.add(page, -1, 0);
      } else if (page.isDictionary()) {
        pages.setDictionary(page);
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
  private StoredPage next(ByteBuffer bytes, long end) throws IOException {
    PageHeader header = StoredPage.header(bytes);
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
    return StoredPage.checked(header, body, handling.verifiesChecksums());
  }

  @Override
  public PageReadStore part(
      MessageType columns, RowSelection rows, IntFunction<OffsetIndex> offsets) throws IOException {
    Map<Integer, List<Wanted>> wanted = new LinkedHashMap<>();
    List<ByteRange> places = new ArrayList<>();
    for (int leaf : schema.leavesOf(columns)) {
      List<Wanted> pages = wanted(leaf, offsets.apply(leaf), rows);
      wanted.put(leaf, pages);
      pages.forEach(page -> places.add(page.bytes()));
    }
    file.prefetch(places);
    Map<ColumnDescriptor, PageReader> readers = new HashMap<>();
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
      pages.add(new Wanted(new ByteRange(start, (int) (index.getOffset(0) - start)), -1, 0, true));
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
    for (Wanted next : wanted) {
      ByteBuffer bytes = file.get(next.bytes());
      StoredPage page = StoredPage.next(bytes, handling.verifiesChecksums());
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

  private ByteBufferInputStream stream(ByteRange place) throws IOException {
    return ByteBufferInputStream.wrap(file.get(place));
  }

  /** Pages for a decoder, and the rows to take from them if that is not all. */
  private record Store(
      Map<ColumnDescriptor, PageReader> readers, long count, @Nullable RowSelection selected)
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
