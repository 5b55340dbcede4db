package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.FooterParts;
import io.skim.spark.internal.facts.index.ArrowTable.ColumnType;
import io.skim.spark.internal.facts.index.ArrowTable.Row;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * A column chunk in the index.
 *
 * @param written its statistics in the footer
 * @param measured for INT96, what reading its values showed
 */
record IndexedChunk(FooterParts.Chunk written, @Nullable Measured measured)
    implements Serializable {
  static final ArrowTable TABLE =
      new ArrowTable()
          .with("file", ColumnType.INT)
          .with("leaf", ColumnType.INT)
          .with("row_group", ColumnType.INT)
          .with("flags", ColumnType.INT)
          .with("null_count", ColumnType.LONG)
          .with("min", ColumnType.BYTES)
          .with("max", ColumnType.BYTES)
          .with("measured_null_count", ColumnType.LONG)
          .with("measured_min", ColumnType.LONG)
          .with("measured_max", ColumnType.LONG);

  /** A chunk's NULLs, and its least and greatest timestamp in microseconds unless all are NULL. */
  record Measured(long nulls, long min, long max) implements Serializable {}

  Row toRow(int file) {
    return new Row(
        file,
        written.leaf(),
        written.rowGroup(),
        written.flags(),
        written.nulls() < 0 ? null : written.nulls(),
        written.min(),
        written.max(),
        measured == null ? null : measured.nulls,
        measured == null ? null : measured.min,
        measured == null ? null : measured.max);
  }

  /** The chunks of some of a segment's columns, for each of its files. */
  static List<List<IndexedChunk>> read(
      FileSystem fs, Path directory, int files, List<Manifest.Column> columns) throws IOException {
    List<List<IndexedChunk>> byFile =
        Stream.<List<IndexedChunk>>generate(ArrayList::new).limit(files).toList();
    for (Manifest.Column column : columns) {
      for (Row row : TABLE.read(fs, directory, column.chunks())) {
        FooterParts.Chunk written =
            new FooterParts.Chunk(
                row.get(1, Integer.class),
                row.get(2, Integer.class),
                row.get(3, Integer.class),
                Objects.requireNonNullElse(row.orNull(4, Long.class), -1L),
                row.orNull(5, byte[].class),
                row.orNull(6, byte[].class));
        Long nulls = row.orNull(7, Long.class);
        Measured measured =
            nulls == null
                ? null
                : new Measured(nulls, row.get(8, Long.class), row.get(9, Long.class));
        byFile.get(row.get(0, Integer.class)).add(new IndexedChunk(written, measured));
      }
    }
    return byFile;
  }
}
