package io.skim.internal.pages;

import io.skim.internal.footer.ColumnChunk;
import java.util.stream.Stream;
import org.apache.parquet.format.Encoding;

/** What the encodings of a column chunk allow. */
final class Encodings {
  /**
   * Those in which Spark's decoder can pass over values. In DELTA_BINARY_PACKED it loses its place
   * when it is asked for no values, as happens where a range of rows starts inside a page.
   */
  private static final int SKIP_WITHIN_A_PAGE =
      Stream.of(
              Encoding.PLAIN,
              Encoding.PLAIN_DICTIONARY,
              Encoding.RLE_DICTIONARY,
              Encoding.RLE,
              Encoding.BIT_PACKED)
          .mapToInt(Encodings::bit)
          .sum();

  private Encodings() {}

  static boolean skipsWithinPages(ColumnChunk chunk) {
    return (chunk.encodings() & ~SKIP_WITHIN_A_PAGE) == 0;
  }

  /** Whether a data page can be decoded in the way that was planned from its chunk's footer. */
  static boolean isExpected(Encoding page, ColumnChunk chunk, boolean hasDictionary) {
    boolean usesDictionary = page == Encoding.PLAIN_DICTIONARY || page == Encoding.RLE_DICTIONARY;
    return usesDictionary
        ? hasDictionary
        : (bit(page) & (SKIP_WITHIN_A_PAGE | chunk.encodings())) != 0;
  }

  private static int bit(Encoding encoding) {
    return 1 << encoding.getValue();
  }
}
