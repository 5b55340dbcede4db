package io.skim.internal.footer.index;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import java.io.Serializable;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A data file in the index.
 *
 * @param analyzed a time before the file was read, in milliseconds
 * @param header its schema and writer, as from {@link FooterParts#header}
 * @param footer with the statistics of those columns that were loaded
 * @param measured what reading the values of its INT96 columns showed, since footers have no bounds
 * @param bloomFile the file that has its bloom filters in row {@code bloomRow}, if any
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record IndexedFile(
    FileVersion version,
    long analyzed,
    byte[] header,
    Footer footer,
    Map<Chunk, Measured> measured,
    @Nullable String bloomFile,
    int bloomRow)
    implements Serializable {
  /** Names a column chunk. */
  public record Chunk(int leaf, int rowGroup) implements Serializable {}

  /** A chunk's NULLs, and its least and greatest timestamp in microseconds unless all are NULL. */
  public record Measured(long nulls, long min, long max) implements Serializable {}

  /** Whether the entry was made from a footer with the same bytes. */
  public boolean isOf(Footer other) {
    return footer.fingerprint() == other.fingerprint();
  }

  IndexedFile withBlooms(String file, int row) {
    return new IndexedFile(version, analyzed, header, footer, measured, file, row);
  }

  IndexedFile with(Footer columns, Map<Chunk, Measured> values) {
    return new IndexedFile(version, analyzed, header, columns, values, bloomFile, bloomRow);
  }
}
