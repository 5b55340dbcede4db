package io.skim.internal.pages;

import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.internal.pages.decode.Page;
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
  private @Nullable StoredPage dictionary;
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
    try {
      return dictionary == null ? null : dictionary.toDictionary(codec);
    } catch (IOException | DamagedPageException e) {
      throw DamagedPageException.in(column, e);
    }
  }

  @Override
  public @Nullable DataPage readPage() {
    Placed next = pages.poll();
    try {
      return next == null ? null : next.page().toData(codec, next.firstRow(), next.rows());
    } catch (IOException | DamagedPageException e) {
      throw DamagedPageException.in(column, e);
    }
  }
}
