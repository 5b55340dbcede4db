package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.facts.index.ArrowTable.ColumnType;
import io.skim.spark.internal.facts.index.ArrowTable.Row;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A data file in the index, apart from the statistics of its columns.
 *
 * @param analyzed a time before the file was read, in milliseconds
 * @param header as from {@link FooterParts#header}
 * @param rowGroups as from {@link FooterParts#rowGroups}
 * @param bloomFile the file that has its bloom filters in row {@code bloomRow}, if any
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record IndexedFile(
    FileVersion version,
    long analyzed,
    long fingerprint,
    int footerLength,
    byte[] header,
    long[] rowGroups,
    @Nullable String bloomFile,
    int bloomRow)
    implements Serializable {
  /** More than a store's clock and the driver's are likely to differ by. */
  private static final long SETTLED_MILLIS = 60_000;

  private static final ArrowTable TABLE =
      new ArrowTable()
          .with("uri", ColumnType.TEXT)
          .with("length", ColumnType.LONG)
          .with("modified", ColumnType.LONG)
          .with("etag", ColumnType.TEXT)
          .with("analyzed", ColumnType.LONG)
          .with("fingerprint", ColumnType.LONG)
          .with("footer_length", ColumnType.INT)
          .with("header", ColumnType.BYTES)
          .with("header_row", ColumnType.INT)
          .with("row_groups", ColumnType.LONGS)
          .with("bloom_file", ColumnType.TEXT)
          .with("bloom_row", ColumnType.INT);

  /** A file's URI as the index stores it, which is without any password. */
  static String key(FileVersion file) {
    return file.uri().indexOf('@') < 0 ? file.uri() : Storage.display(file.uri());
  }

  /**
   * Whether this is of the listed file, and of no other that has since taken its place.
   *
   * @param coarse whether the store gives only whole seconds and no etag, so that a file which was
   *     replaced within the second of its analysis would look the same
   */
  boolean describes(FileVersion listed, boolean coarse) {
    return version.length() == listed.length()
        && version.modified() == listed.modified()
        && version.etag().equals(listed.etag())
        && (!coarse || version.modified() < analyzed - SETTLED_MILLIS);
  }

  static Manifest.Batch write(FileSystem fs, Path path, List<IndexedFile> files)
      throws IOException {
    Map<ByteBuffer, Integer> headerRows = new HashMap<>();
    List<Row> rows = new ArrayList<>();
    for (IndexedFile file : files) {
      int headerRow =
          headerRows.computeIfAbsent(ByteBuffer.wrap(file.header), first -> rows.size());
      rows.add(
          new Row(
              key(file.version),
              file.version.length(),
              file.version.modified(),
              file.version.etag(),
              file.analyzed,
              file.fingerprint,
              file.footerLength,
              headerRow == rows.size() ? file.header : null,
              headerRow,
              file.rowGroups,
              file.bloomFile,
              file.bloomRow));
    }
    return TABLE.write(fs, path, List.of(rows)).get(0);
  }

  /** The files of a segment. Those with equal headers share one array. */
  static List<IndexedFile> read(FileSystem fs, Path directory, Manifest.Batch batch)
      throws IOException {
    List<Row> rows = TABLE.read(fs, directory, batch);
    return rows.stream()
        .map(
            row ->
                new IndexedFile(
                    new FileVersion(
                        row.get(0, String.class),
                        row.get(1, Long.class),
                        row.get(2, Long.class),
                        row.get(3, String.class)),
                    row.get(4, Long.class),
                    row.get(5, Long.class),
                    row.get(6, Integer.class),
                    rows.get(row.get(8, Integer.class)).get(7, byte[].class),
                    row.get(9, long[].class),
                    row.orNull(10, String.class),
                    row.get(11, Integer.class)))
        .toList();
  }
}
