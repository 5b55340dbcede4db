package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.storage.Storage;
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

  /** A listed file as the index names it, which is without any password. */
  static FileVersion key(FileVersion file) {
    return file.uri().indexOf('@') < 0
        ? file
        : new FileVersion(Storage.display(file.uri()), file.length(), file.modified(), file.etag());
  }

  /** Whether the entry was made from a footer with the same bytes. */
  public boolean isOf(Footer other) {
    return footer.fingerprint() == other.fingerprint();
  }

  IndexedFile with(Footer columns, Map<Chunk, Measured> values) {
    return new IndexedFile(version, analyzed, header, columns, values, bloomFile, bloomRow);
  }
}
