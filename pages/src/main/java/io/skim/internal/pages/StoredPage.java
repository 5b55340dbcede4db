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
import org.apache.parquet.crypto.ModuleCipherFactory.ModuleType;
import org.apache.parquet.format.DataPageHeader;
import org.apache.parquet.format.DataPageHeaderV2;
import org.apache.parquet.format.DictionaryPageHeader;
import org.apache.parquet.format.PageHeader;
import org.apache.parquet.format.PageType;
import org.apache.parquet.format.Util;

/**
 * A page as it lies in a file: its header, and a body that is decrypted and decompressed only on
 * demand.
 *
 * @param number its number in the chunk, as the cipher counts
 */
record StoredPage(PageHeader header, ByteBuffer body, ChunkCipher cipher, int number) {
  /** Takes the next page from a buffer. */
  static StoredPage next(ByteBuffer bytes, ChunkCipher cipher, int number, boolean verifiesChecksum)
      throws IrregularChunkException {
    PageHeader header = header(bytes, cipher, number);
    int size = header.getCompressed_page_size();
    if (size < 0 || size > bytes.remaining()) {
      throw new IrregularChunkException("a page runs past its end");
    }
    ByteBuffer body = bytes.slice(bytes.position(), size);
    bytes.position(bytes.position() + size);
    return new StoredPage(header, body, cipher, number).checked(verifiesChecksum);
  }

  /** Takes the next page's header from a buffer. */
  static PageHeader header(ByteBuffer bytes, ChunkCipher cipher, int number)
      throws IrregularChunkException {
    ModuleType kind =
        number == ChunkCipher.DICTIONARY
            ? ModuleType.DictionaryPageHeader
            : ModuleType.DataPageHeader;
    try {
      return cipher.next(bytes, kind, number, Util::readPageHeader);
    } catch (DamagedPageException undecryptable) {
      throw undecryptable;
    } catch (IOException | RuntimeException e) {
      throw new IrregularChunkException("a page has no header", e);
    }
  }

  /** This page, if its header fits its body. No reader could make sense of another. */
  StoredPage checked(boolean verifiesChecksum) {
    if (!isWhole()) {
      throw new DamagedPageException("its header does not describe it");
    } else if (verifiesChecksum && header.isSetCrc() && checksum() != header.getCrc()) {
      throw new DamagedPageException("its CRC checksum is wrong");
    }
    return this;
  }

  /** The same page in bytes of its own. */
  StoredPage copy() {
    ByteBuffer own = ByteBuffer.allocate(body.limit()).put(body.duplicate()).flip();
    return new StoredPage(header, own, cipher, number);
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
      PageBuffer buffer = new PageBuffer();
      open(codec, buffer);
      reader.initFromPage(values(), buffer.bytes(0, buffer.length()).toInputStream());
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

  /** The dictionary, which is open in a buffer, for Spark's or Parquet's decoder. */
  DictionaryPage toDictionary(PageBuffer open) {
    DictionaryPageHeader own = header.getDictionary_page_header();
    return new DictionaryPage(
        open.bytes(0, open.length()), own.getNum_values(), named(own.getEncoding()));
  }

  /**
   * The page, which is open in a buffer, for Spark's or Parquet's decoder.
   *
   * @param firstRow the number of its first row in the row group, or -1 if no page is left out
   */
  DataPage toData(PageBuffer open, long firstRow, int rows) {
    int size = header.getUncompressed_page_size();
    if (isV1()) {
      DataPageHeader v1 = header.getData_page_header();
      BytesInput whole = open.bytes(0, open.length());
      Encoding repetition = named(v1.getRepetition_level_encoding());
      Encoding definition = named(v1.getDefinition_level_encoding());
      return firstRow < 0
          ? new DataPageV1(whole, values(), size, null, repetition, definition, named(encoding()))
          : new DataPageV1(
              whole,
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
    BytesInput repetition = open.bytes(0, first);
    BytesInput definition = open.bytes(first, levelBytes());
    BytesInput data = open.bytes(levelBytes(), open.length());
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
      codec.decompress(contents(), size, buffer, 0);
      if (isV1()) {
        DataPageHeader v1 = header.getData_page_header();
        buffer.holdsV1(
            named(v1.getRepetition_level_encoding()), named(v1.getDefinition_level_encoding()));
      }
      return;
    }
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    int levels = levelBytes();
    ByteBuffer contents = contents();
    byte[] to;
    // Some writers store no bytes at all for no values, which is no valid input to a codec.
    if (v2.isIs_compressed() && contents.hasRemaining()) {
      to = codec.decompress(contents, size - levels, buffer, levels);
    } else {
      to = buffer.reserve(levels + contents.limit());
      contents.get(0, to, levels, contents.limit());
    }
    body.get(0, to, 0, levels);
    buffer.holdsV2(v2.getRepetition_levels_byte_length(), v2.getDefinition_levels_byte_length());
  }

  /** The bytes of a V2 page's levels, which are neither compressed nor encrypted. */
  private int levelBytes() {
    DataPageHeaderV2 v2 = header.getData_page_header_v2();
    return header.getType() == PageType.DATA_PAGE_V2
        ? v2.getRepetition_levels_byte_length() + v2.getDefinition_levels_byte_length()
        : 0;
  }

  /** What follows those levels, decrypted. */
  private ByteBuffer contents() {
    ModuleType kind = isDictionary() ? ModuleType.DictionaryPage : ModuleType.DataPage;
    return cipher.open(body.slice(levelBytes(), body.limit() - levelBytes()), kind, number);
  }

  private static Encoding named(org.apache.parquet.format.Encoding encoding) {
    return Encoding.valueOf(encoding.name());
  }
}
