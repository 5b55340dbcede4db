package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.FooterParts;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** One version of an index, with its list of files loaded. Safe for many threads. */
final class IndexSnapshot {
  private static final int BYTES_PER_FILE = 500;
  private static final int BYTES_PER_CHUNK = 64;

  /** A file, with its parsed header, and its place in the index. */
  record Entry(IndexedFile file, Footer header, int segment, int row) {}

  /** A file's footer with some of its columns, and those of their chunks that were measured. */
  record Summary(Footer footer, List<IndexedChunk> measured) {}

  private final IndexDirectory directory;
  private final Manifest manifest;
  private final List<List<Entry>> segments = new ArrayList<>();
  private final Map<String, Entry> byUri = new HashMap<>();

  IndexSnapshot(IndexDirectory directory, Manifest manifest) throws IOException {
    this.directory = directory;
    this.manifest = manifest;
    Map<Integer, List<IndexedFile>> files = new ConcurrentHashMap<>();
    IoPool.forEach(
        manifest.segments().size(),
        Storage.isLocal(directory.path()),
        segment ->
            files.put(
                segment,
                IndexedFile.read(
                    directory.fs(), directory.path(), manifest.segments().get(segment).files())));
    FooterParser parser = new FooterParser();
    IdentityHashMap<byte[], Footer> headers = new IdentityHashMap<>();
    for (int segment = 0; segment < files.size(); segment++) {
      List<Entry> entries = new ArrayList<>();
      for (IndexedFile file : Objects.requireNonNull(files.get(segment))) {
        Footer header = headers.get(file.header());
        if (header == null) {
          header = parse(parser, file.header());
          headers.put(file.header(), header);
        }
        Entry entry = new Entry(file, header, segment, entries.size());
        entries.add(entry);
        byUri.put(file.version().uri(), entry);
      }
      segments.add(entries);
    }
  }

  static Footer parse(FooterParser parser, byte[] header) throws IOException {
    return Objects.requireNonNull(
        parser.parse(header, 0, header.length, Selection.only(List.of())));
  }

  IndexDirectory directory() {
    return directory;
  }

  Manifest manifest() {
    return manifest;
  }

  List<Entry> entries(int segment) {
    return segments.get(segment);
  }

  /** The entry for a listed file, or null if there is none that can be believed. */
  @Nullable Entry find(FileVersion listed, boolean coarse) {
    Entry entry = byUri.get(IndexedFile.key(listed));
    return entry != null && entry.file().describes(listed, coarse) ? entry : null;
  }

  /** A segment's files with just the given columns, which are all that is read of it. */
  List<Summary> summaries(int segment, List<ColumnRequest> columns) throws IOException {
    Manifest.Segment stored = manifest.segments().get(segment);
    return IndexCache.get(
        directory.key(stored.files(), Set.copyOf(columns)),
        () -> load(stored, segments.get(segment), columns),
        loaded ->
            loaded.stream()
                .mapToLong(
                    each ->
                        each.footer().weight() + (long) BYTES_PER_CHUNK * each.measured().size())
                .sum());
  }

  private List<Summary> load(
      Manifest.Segment stored, List<Entry> entries, List<ColumnRequest> columns)
      throws IOException {
    Set<List<String>> paths = new HashSet<>();
    for (FileSchema schema :
        entries.stream().map(entry -> entry.header().schema()).distinct().toList()) {
      columns.stream()
          .mapToInt(schema::find)
          .filter(leaf -> leaf >= 0)
          .forEach(leaf -> paths.add(schema.leaves().get(leaf).path()));
    }
    List<List<IndexedChunk>> chunks =
        IndexedChunk.read(
            directory.fs(),
            directory.path(),
            entries.size(),
            stored.columns().stream().filter(column -> paths.contains(column.path())).toList());
    List<Summary> summaries = new ArrayList<>();
    for (Entry entry : entries) {
      IndexedFile file = entry.file();
      List<IndexedChunk> own = chunks.get(entry.row());
      summaries.add(
          new Summary(
              FooterParts.assemble(
                  entry.header(),
                  file.fingerprint(),
                  file.footerLength(),
                  file.rowGroups(),
                  own.stream().map(IndexedChunk::written).toList()),
              own.stream().filter(chunk -> chunk.measured() != null).toList()));
    }
    return summaries;
  }

  long weight() {
    return (long) BYTES_PER_FILE * byUri.size();
  }
}
