package io.skim.internal.footer.index;

import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.FooterParts;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.index.IndexedFile.Chunk;
import io.skim.internal.footer.index.IndexedFile.Measured;
import io.skim.internal.footer.index.Manifest.Batch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes and reads the segments of an index. docs/formats.md specifies their two Arrow files. */
public record Segments(IndexFiles directory) {
  private static final ArrowTable FILES =
      new ArrowTable(
          "uri text, length long, modified long, etag text, analyzed long, fingerprint long,"
              + " footer_length int, header bytes, header_row int, row_groups longs,"
              + " bloom_file text, bloom_row int");

  private static final ArrowTable CHUNKS =
      new ArrowTable(
          "file int, leaf int, row_group int, flags int, null_count long, min bytes, max bytes,"
              + " measured_null_count long, measured_min long, measured_max long");

  /** Writes a segment of files whose footers hold all their columns. */
  Manifest.Segment write(String name, List<IndexedFile> files) throws IOException {
    Map<ByteBuffer, Integer> headerRows = new HashMap<>();
    List<List<?>> rows = new ArrayList<>();
    Map<List<String>, List<List<?>>> chunks = new LinkedHashMap<>();
    for (IndexedFile file : files) {
      int row = rows.size();
      int headerRow = headerRows.computeIfAbsent(ByteBuffer.wrap(file.header()), first -> row);
      FileVersion version = file.version();
      Footer footer = file.footer();
      rows.add(
          Arrays.asList(
              version.uri(),
              version.length(),
              version.modified(),
              version.etag(),
              file.analyzed(),
              footer.fingerprint(),
              footer.length(),
              headerRow == row ? file.header() : null,
              headerRow,
              FooterParts.rowGroups(footer),
              file.bloomFile(),
              file.bloomRow()));
      for (FooterParts.Chunk chunk : FooterParts.chunks(footer)) {
        FileSchema.Leaf leaf = footer.schema().leaves().get(chunk.leaf());
        Measured measured = file.measured().get(new Chunk(chunk.leaf(), chunk.rowGroup()));
        if (!leaf.repeated()) {
          chunks
              .computeIfAbsent(leaf.path(), first -> new ArrayList<>())
              .add(row(row, chunk, measured));
        }
      }
    }
    Batch list = FILES.write(directory, name + ".files.arrow", List.of(rows)).get(0);
    Iterator<Batch> batches =
        CHUNKS.write(directory, name + ".chunks.arrow", chunks.values()).iterator();
    List<Manifest.Column> columns = new ArrayList<>();
    chunks.keySet().forEach(path -> columns.add(new Manifest.Column(path, batches.next())));
    return new Manifest.Segment(list, columns);
  }

  private static List<?> row(int file, FooterParts.Chunk chunk, @Nullable Measured measured) {
    return Arrays.asList(
        file,
        chunk.leaf(),
        chunk.rowGroup(),
        chunk.flags(),
        chunk.nulls() < 0 ? null : chunk.nulls(),
        chunk.min(),
        chunk.max(),
        measured == null ? null : measured.nulls(),
        measured == null ? null : measured.min(),
        measured == null ? null : measured.max());
  }

  /** A segment's files, with no column's statistics. Those with equal headers share one array. */
  public List<IndexedFile> files(Manifest.Segment segment) throws IOException {
    FooterParser parser = new FooterParser();
    List<IndexedFile> files = new ArrayList<>();
    FILES.read(
        directory,
        segment.files(),
        row -> {
          IndexedFile alike = row.isNull(7) ? files.get(row.getInt(8)) : null;
          byte[] header = alike == null ? Objects.requireNonNull(row.bytes(7)) : alike.header();
          Footer like =
              alike == null
                  ? parser.parse(header, 0, header.length, Selection.NONE)
                  : alike.footer();
          files.add(
              new IndexedFile(
                  new FileVersion(row.text(0), row.getLong(1), row.getLong(2), row.text(3)),
                  row.getLong(4),
                  header,
                  FooterParts.bare(
                      Objects.requireNonNull(like), row.getLong(5), row.getInt(6), row.longs(9)),
                  Map.of(),
                  row.isNull(10) ? null : row.text(10).intern(),
                  row.getInt(11)));
        });
    return files;
  }

  /**
   * Some files with the statistics of some columns, and about how many bytes of heap those take.
   */
  public record Loaded(List<IndexedFile> files, long bytes) {}

  /** Adds columns to a segment's files. Each goes from Arrow straight into the footers' bytes. */
  public Loaded withColumns(Manifest.Segment segment, List<IndexedFile> files, Selection selection)
      throws IOException {
    FooterParts.Assembler footers =
        new FooterParts.Assembler(files.stream().map(IndexedFile::footer).toList(), selection);
    Map<Integer, Map<Chunk, Measured>> measured = new HashMap<>();
    ArrowTable.RowReader reader =
        row -> {
          int file = row.getInt(0);
          int leaf = row.getInt(1);
          int group = row.getInt(2);
          long nulls = row.isNull(4) ? -1 : row.getLong(4);
          footers.add(file, leaf, group, row.getInt(3), nulls, row.bytes(5), row.bytes(6));
          if (!row.isNull(7)) {
            Measured values = new Measured(row.getLong(7), row.getLong(8), row.getLong(9));
            measured
                .computeIfAbsent(file, first -> new HashMap<>())
                .put(new Chunk(leaf, group), values);
          }
        };
    for (Manifest.Column column : segment.columns()) {
      if (footers.wants(column.path())) {
        CHUNKS.read(directory, column.chunks(), reader);
      }
    }
    List<IndexedFile> loaded = new ArrayList<>();
    long bytes = footers.weight();
    for (Footer footer : footers.finish()) {
      Map<Chunk, Measured> own = Map.copyOf(measured.getOrDefault(loaded.size(), Map.of()));
      bytes += 64L * (1 + own.size());
      loaded.add(files.get(loaded.size()).with(footer, own));
    }
    return new Loaded(loaded, bytes);
  }
}
