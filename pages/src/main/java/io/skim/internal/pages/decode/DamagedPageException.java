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
  public static final class Named extends ParquetDecodingException {
    private static final long serialVersionUID = 1;

    private Named(String column, Exception cause) {
      super("a page of column " + column + " is damaged: " + cause.getMessage(), cause);
    }
  }

  public static Named in(ColumnDescriptor column, Exception cause) {
    return new Named(String.join(".", column.getPath()), cause);
  }
}
