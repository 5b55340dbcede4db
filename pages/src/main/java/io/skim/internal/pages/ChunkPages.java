package io.skim.internal.pages;

import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.internal.pages.decode.Page;
import io.skim.internal.pages.decode.PageBuffer;
import io.skim.internal.pages.decode.PageCheck;
import io.skim.internal.pages.decode.PageSource;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.column.page.PageReader;
import org.jspecify.annotations.Nullable;

/** The fetched pages of one column chunk, for skim's decoder or for Spark's and Parquet's. */
final class ChunkPages implements PageReader, PageSource {
  private record Placed(StoredPage page, long firstRow, int rows) {}

  private final ColumnDescriptor column;
  private final PageCodec codec;
  private final Deque<Placed> pages = new ArrayDeque<>();
  private final PageBuffer shared = new PageBuffer();
  private @Nullable StoredPage dictionary;
  private @Nullable PageCheck check;
  private long values;

  ChunkPages(ColumnDescriptor column, PageCodec codec) {
    this.column = column;
    this.codec = codec;
  }

  void setDictionary(StoredPage page) throws IrregularChunkException {
    if (dictionary != null || !page.isDictionary()) {
      throw new IrregularChunkException("it does not start with its one dictionary");
    }
    // A copy, as a decoder keeps this object while the next row group is fetched, and the page
    // would keep all the bytes that were fetched with it.
    dictionary = page.copy();
  }

  boolean hasDictionary() {
    return dictionary != null;
  }

  /** Adds a data page, with its place in the row group if any page is left out, or else -1. */
  void add(StoredPage page, long firstRow, int rows) {
    pages.add(new Placed(page, firstRow, rows));
    values += page.values();
  }

  /** Has each page pass a {@link PageCheck} before another decoder than skim's gets it. */
  void checkEach() {
    check = new PageCheck(column);
  }

  @Override
  public @Nullable Page dictionaryPage() {
    return dictionary == null ? null : dictionary.toPage(codec, -1, -1);
  }

  @Override
  public @Nullable Page nextPage() {
    Placed next = pages.poll();
    return next == null ? null : next.page().toPage(codec, next.firstRow(), next.rows());
  }

  @Override
  public long getTotalValueCount() {
    return values;
  }

  @Override
  public @Nullable DictionaryPage readDictionaryPage() {
    return dictionary == null ? null : dictionary.toDictionary(open(dictionary, new PageBuffer()));
  }

  @Override
  public @Nullable DataPage readPage() {
    Placed next = pages.poll();
    // Only Spark's decoder is checked for. It copies what it reads, so its pages can share a
    // buffer.
    PageBuffer buffer = check == null ? new PageBuffer() : shared;
    return next == null
        ? null
        : next.page().toData(open(next.page(), buffer), next.firstRow(), next.rows());
  }

  private PageBuffer open(StoredPage stored, PageBuffer buffer) {
    try {
      Page page = stored.toPage(codec, -1, -1);
      page.open(buffer);
      if (check != null && stored.isDictionary()) {
        check.dictionary(page, buffer);
      } else if (check != null) {
        check.data(page, buffer);
      }
      return buffer;
    } catch (IOException | DamagedPageException e) {
      throw DamagedPageException.in(column, e);
    }
  }
}
