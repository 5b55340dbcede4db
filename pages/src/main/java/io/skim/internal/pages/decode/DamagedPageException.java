package io.skim.internal.pages.decode;

import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.io.ParquetDecodingException;

/** A page contradicts itself. The message says how, in a clause that starts with "it" or "its". */
public final class DamagedPageException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public DamagedPageException(String how) {
    super(how);
  }

  public DamagedPageException(String how, Throwable cause) {
    super(how, cause);
  }

  /** The error that a user sees, which names the column. */
  public static ParquetDecodingException in(ColumnDescriptor column, Exception cause) {
    String name = String.join(".", column.getPath());
    return new ParquetDecodingException(
        "a page of column " + name + " is damaged: " + cause.getMessage(), cause);
  }
}
