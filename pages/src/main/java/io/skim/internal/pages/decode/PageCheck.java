package io.skim.internal.pages.decode;

import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Checks the pages of a chunk for what Spark's decoder could not report. That decoder allocates
 * what runs, blocks and prefixes claim, and looks up an id only when an operator asks for its row,
 * where an error can name no file. Plain values are left to it, as it fails on those in time.
 */
public final class PageCheck {
  private final ColumnDescriptor column;
  private final PrimitiveType type;
  private int entries = -1;
  private @Nullable ValueDecoder latest;

  public PageCheck(ColumnDescriptor column) {
    this.column = column;
    this.type = column.getPrimitiveType();
  }

  /** Fails unless a page that is open in a buffer holds the dictionary that it claims to. */
  public void dictionary(Page page, PageBuffer open) {
    DictionaryPages.entries(page, type, open.body()).skip(page.values());
    entries = page.values();
  }

  /** Fails unless a page that is open in a buffer can be given to that decoder. */
  public void data(Page page, PageBuffer open) {
    if (page.values() < 0) {
      throw new DamagedPageException("it claims " + page.values() + " values");
    }
    Input body = open.body();
    int defined = column.getMaxDefinitionLevel();
    open.repetition(body, column.getMaxRepetitionLevel()).skip(page.values());
    int present = open.definition(body, defined).skipCountingFrom(page.values(), defined);
    // A page of nothing but NULLs may lack even the header of its encoding.
    if (present > 0) {
      values(page.encoding(), body, present);
    }
  }

  private void values(Encoding encoding, Input body, int count) {
    if (!encoding.usesDictionary()) {
      latest = ValueDecoder.of(type, encoding, body, latest);
      latest.check(count);
    } else if (entries < 0) {
      throw new DamagedPageException("it refers to a dictionary, and there is none");
    } else {
      new DictionaryIds(body, entries).check(count);
    }
  }
}
