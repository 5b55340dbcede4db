package io.skim.internal.pages.decode;

import java.io.IOException;
import org.apache.parquet.column.Encoding;

/** A page whose header has been read, and whose body is decompressed only if it is opened. */
public interface Page {
  /** How many entries a dictionary page holds, or how many values and NULLs a data page does. */
  int values();

  /** The number in the row group of its first row, or -1 if it follows the page before it. */
  long firstRow();

  /** How many rows it holds, or -1 unless they are known and whole. */
  int rows();

  Encoding encoding();

  /** Decompresses the page into a buffer. */
  void open(PageBuffer buffer) throws IOException;
}
