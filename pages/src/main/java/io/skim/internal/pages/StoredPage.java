package io.skim.internal.pages;

import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.internal.pages.decode.Page;
import io.skim.internal.pages.decode.PageBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.values.ValuesReader;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridDecoder;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/** A page as it lies in a file: its header, and a body that is decompressed only on demand. */
record StoredPage(PageHeader header, ByteBuffer body) {
  /** Takes the next page from a buffer. */
  static StoredPage next(ByteBuffer bytes, boolean verifiesChecksum)
      throws IrregularChunkException {
    PageHeader header = header(bytes);
    int size = header.getCompressed_page_size();
    if (size < 0 || size > bytes.remaining()) {
      throw new IrregularChunkException("a page runs past its end");
    }
    ByteBuffer body = bytes.slice(bytes.position(), size);
    bytes.position(bytes.position() + size);
    return checked(header, body, verifiesChecksum);
  }

  /** A page whose header fits its body. No reader could make sense of another. */
  static StoredPage checked(PageHeader header, ByteBuffer body, boolean verifiesChecksum) {
    StoredPage page = new StoredPage(header, body);
    if (!page.isWhole()) {
      throw new DamagedPageException("its header does not describe it");
    } else if (verifiesChecksum && header.isSetCrc() && page.checksum() != header.getCrc()) {
      throw new DamagedPageException("its CRC checksum is wrong");
    }
    return page;
  }

  /** Takes the next page's header from a buffer. */
  static PageHeader header(ByteBuffer bytes) throws IrregularChunkException {
    ByteBufferInputStream in = ByteBufferInputStream.wrap(bytes.slice());
    try {
      PageHeader header = Util.readPageHeader(in);
      bytes.position(bytes.position() + (int) in.position());
      return header;
    } catch (IOException | RuntimeException e) {
      throw new IrregularChunkException("a page has no header", e);
    }
  }

  private boolean isWhole() {
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    return switch (header.getType()) {
      case DICTIONARY_PAGE -> header.isSetDictionary_page_header();
      case DATA_PAGE -> header.isSetData_page_header();
      case DATA_PAGE_V2 ->
          v2 != null
              && Math.min(
                      v2.getRepetition_levels_byte_length(), v2.getDefinition_levels_byte_length())
                  >= 0
              && (long) v2.getRepetition_levels_byte_length()
                      + v2.getDefinition_levels_byte_length()
                  <= body.limit();
      default -> true;
    };
  }

  private int checksum() {
    CRC32 crc = new CRC32();
    crc.update(body.duplicate());
    return (int) crc.getValue();
  }

  boolean isDictionary() {
    return header.getType() == PageType.DICTIONARY_PAGE;
  }

  boolean isData() {
    return isV1() || header.getType() == PageType.DATA_PAGE_V2;
  }

  private boolean isV1() {
    return header.getType() == PageType.DATA_PAGE;
  }

  /** How many values and NULLs a data page holds. */
  int values() {
    return isV1()
        ? header.getData_page_header().getNum_values()
        : header.getData_page_header_v2().getNum_values();
  }

  /** How a data page's values are encoded. */
  org.apache.parquet.format.Encoding encoding() {
    return isV1()
        ? header.getData_page_header().getEncoding()
        : header.getData_page_header_v2().getEncoding();
  }

  /**
   * How many rows a data page holds, or -1 if it starts in the middle of one. In a list or a map,
   * only the repetition levels tell: each row starts with a 0.
   */
  int rows(ColumnDescriptor column, PageCodec codec) throws IOException {
    if (column.getMaxRepetitionLevel() == 0) {
      return values();
    }
    Levels levels;
    if (isV1()) {
      ValuesReader reader =
          named(header.getData_page_header().getRepetition_level_encoding())
              .getValuesReader(column, ValuesType.REPETITION_LEVEL);
      reader.initFromPage(values(), decompress(codec, 0).toInputStream());
      levels = reader::readInteger;
    } else {
      int width = BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel());
      levels =
          new RunLengthBitPackingHybridDecoder(width, ByteBufferInputStream.wrap(body.duplicate()))
              ::readInt;
    }
    int rows = 0;
    for (int value = 0; value < values(); value++) {
      rows += levels.next() == 0 ? 1 : 0;
      if (rows == 0) {
        return -1;
      }
    }
    return rows;
  }

  private interface Levels {
    int next() throws IOException;
  }

  DictionaryPage toDictionary(PageCodec codec) throws IOException {
    DictionaryPageHeader own = header.getDictionary_page_header();
    return new DictionaryPage(decompress(codec, 0), own.getNum_values(), named(own.getEncoding()));
  }

  /**
   * The page for Spark's or Parquet's decoder.
   *
   * @param firstRow the number of its first row in the row group, or -1 if no page is left out
   */
  DataPage toData(PageCodec codec, long firstRow, int rows) throws IOException {
    int size = header.getUncompressed_page_size();
    if (isV1()) {
      DataPageHeader v1 = header.getData_page_header();
      Encoding repetition = named(v1.getRepetition_level_encoding());
      Encoding definition = named(v1.getDefinition_level_encoding());
      return firstRow < 0
          ? new DataPageV1(
              decompress(codec, 0), values(), size, null, repetition, definition, named(encoding()))
          : new DataPageV1(
              decompress(codec, 0),
              values(),
              size,
              firstRow,
              rows,
              null,
              repetition,
              definition,
              named(encoding()));
    }
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    int first = v2.getRepetition_levels_byte_length();
    int levels = first + v2.getDefinition_levels_byte_length();
    BytesInput repetition = bytes(0, first);
    BytesInput definition = bytes(first, levels);
    // Some writers store no bytes at all for no values, which is no valid input to a codec.
    BytesInput data =
        v2.isIs_compressed() && levels < body.limit()
            ? decompress(codec, levels)
            : bytes(levels, body.limit());
    return firstRow < 0
        ? DataPageV2.uncompressed(
            v2.getNum_rows(),
            v2.getNum_nulls(),
            values(),
            repetition,
            definition,
            named(encoding()),
            data,
            null)
        : DataPageV2.uncompressed(
            rows,
            v2.getNum_nulls(),
            values(),
            firstRow,
            repetition,
            definition,
            named(encoding()),
            data,
            null);
  }

  /**
   * The page for skim's decoder.
   *
   * @param firstRow the number of its first row in the row group, or -1 if no page is left out
   */
  Page toPage(PageCodec codec, long firstRow, int rows) {
    if (isDictionary()) {
      DictionaryPageHeader own = header.getDictionary_page_header();
      return new Closed(this, codec, own.getNum_values(), -1, -1, named(own.getEncoding()));
    }
    return new Closed(this, codec, values(), firstRow, firstRow < 0 ? -1 : rows, named(encoding()));
  }

  private record Closed(
      StoredPage page, PageCodec codec, int values, long firstRow, int rows, Encoding encoding)
      implements Page {
    @Override
    public void open(PageBuffer buffer) throws IOException {
      page.open(codec, buffer);
    }
  }

  private void open(PageCodec codec, PageBuffer buffer) throws IOException {
    int size = header.getUncompressed_page_size();
    if (header.getType() != PageType.DATA_PAGE_V2) {
      codec.decompress(body, size, buffer, 0);
      if (isV1()) {
        DataPageHeader v1 = header.getData_page_header();
        buffer.holdsV1(
            named(v1.getRepetition_level_encoding()), named(v1.getDefinition_level_encoding()));
      }
      return;
    }
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    int levels = v2.getRepetition_levels_byte_length() + v2.getDefinition_levels_byte_length();
    if (v2.isIs_compressed() && levels < body.limit()) {
      ByteBuffer values = body.slice(levels, body.limit() - levels);
      body.get(0, codec.decompress(values, size - levels, buffer, levels), 0, levels);
    } else {
      body.get(0, buffer.reserve(body.limit()), 0, body.limit());
    }
    buffer.holdsV2(v2.getRepetition_levels_byte_length(), v2.getDefinition_levels_byte_length());
  }

  private BytesInput decompress(PageCodec codec, int from) throws IOException {
    return codec.decompress(
        body.slice(from, body.limit() - from), header.getUncompressed_page_size() - from);
  }

  /** Not a slice: Spark's decoder of DELTA_BYTE_ARRAY overlooks a buffer's offset in its array. */
  private BytesInput bytes(int from, int to) {
    return BytesInput.from(body.array(), body.arrayOffset() + from, to - from);
  }

  private static Encoding named(org.apache.parquet.format.Encoding encoding) {
    return Encoding.valueOf(encoding.name());
  }
}
