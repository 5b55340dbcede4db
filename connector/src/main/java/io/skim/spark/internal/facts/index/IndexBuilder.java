package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.index.AnalyzeJob.Analyzed;
import io.skim.spark.internal.facts.index.Manifest.Batch;
import io.skim.spark.internal.facts.index.Manifest.Segment;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.jspecify.annotations.Nullable;

/**
 * One run of ANALYZE. It keeps what the index knows of unchanged files, reads the others, and
 * writes its manifest last, so that the old index stands until the new one is whole.
 */
public final class IndexBuilder {
  /** The driver holds about a segment at a time, and a query reads only those with its files. */
  private static final int SEGMENT_FILES = 10_000;

  private static final int SEGMENT_CHUNKS = 400_000;

  /** A segment that is less than this share of a full one is merged with the next. */
  private static final int SMALL_SHARE = 4;

  private final HadoopFsRelation relation;
  private final Storage storage;
  private final Listing listing;
  private final IndexDirectory directory;
  private final String run = UUID.randomUUID().toString();
  private final FooterParser parser = new FooterParser();
  private final List<Segment> segments = new ArrayList<>();
  private final Map<String, List<Batch>> bloomFiles = new TreeMap<>();
  private final Map<String, FileVersion> unknown = new LinkedHashMap<>();
  private final List<Analyzed> pending = new ArrayList<>();
  private long pendingChunks;

  private IndexBuilder(HadoopFsRelation relation, Storage storage) throws IOException {
    this.relation = relation;
    this.storage = storage;
    this.listing = Listing.of(relation.location());
    this.directory = IndexDirectory.toChange(relation, storage);
    for (int file = 0; file < listing.files(); file++) {
      unknown.put(IndexedFile.key(listing.file(file)), listing.file(file));
    }
  }

  /**
   * Brings the table's index up to date, and says what that took.
   *
   * @param bloomColumns the paths of columns to have bloom filters, besides those that have them
   */
  public static String analyze(
      HadoopFsRelation relation, Storage storage, List<List<String>> bloomColumns) {
    try {
      return new IndexBuilder(relation, storage).build(bloomColumns);
    } catch (IOException e) {
      throw failure("write", relation, e);
    }
  }

  /** Removes the table's index, and tells whether it had one. */
  public static boolean drop(HadoopFsRelation relation, Storage storage) {
    try {
      return IndexDirectory.toChange(relation, storage).drop();
    } catch (IOException e) {
      throw failure("drop", relation, e);
    }
  }

  private static UncheckedIOException failure(
      String verb, HadoopFsRelation relation, IOException cause) {
    return new UncheckedIOException(
        "Cannot %s the index of %s: %s"
            .formatted(
                verb,
                Storage.describe(Scala.list(relation.location().rootPaths())),
                cause.getMessage()),
        cause);
  }

  private String build(List<List<String>> asked) throws IOException {
    List<String> earlier = directory.manifests();
    Manifest previous = previous(earlier);
    Set<List<String>> union =
        new LinkedHashSet<>(previous == null ? List.of() : previous.bloomColumns());
    union.addAll(asked);
    List<List<String>> bloomColumns = List.copyOf(union);
    AnalyzeJob job =
        new AnalyzeJob(
            relation, storage, directory, run, bloomColumns.stream().map(this::request).toList());
    SparkContext context = relation.sparkSession().sparkContext();
    int listed = unknown.size();
    if (previous != null && previous.bloomColumns().equals(bloomColumns)) {
      Set<String> intact = job.intact(context, previous.bloomFiles());
      for (Segment segment : previous.segments()) {
        carry(previous, segment, intact);
      }
    }
    List<FileVersion> files = List.copyOf(unknown.values());
    int width = Math.max(relation.dataSchema().size(), 1);
    int round =
        Math.max(context.defaultParallelism(), Math.min(SEGMENT_FILES, SEGMENT_CHUNKS / width));
    int read = 0;
    for (int from = 0; from < files.size(); from += round) {
      for (AnalyzeJob.Result result :
          job.run(context, files.subList(from, Math.min(from + round, files.size())))) {
        bloomFiles.putAll(result.bloomFiles());
        read += result.files().size();
        for (Analyzed file : result.files()) {
          add(file);
        }
      }
    }
    flush();
    directory.commit(
        run, new Manifest(Manifest.VERSION, bloomColumns, segments, bloomFiles), earlier);
    int unchanged = listed - files.size();
    return "Indexed "
        + (unchanged + read)
        + " of "
        + listed
        + " files: "
        + read
        + " read, "
        + unchanged
        + " unchanged.";
  }

  private @Nullable Manifest previous(List<String> names) {
    for (String name : names) {
      try {
        return directory.manifest(name);
      } catch (IOException | RuntimeException e) {
        directory.ignore(e);
      }
    }
    return null;
  }

  /** Only the path matters: it finds the leaf, whose values are hashed as they are stored. */
  private ColumnRequest request(List<String> path) {
    return new ColumnRequest(
        path.stream().map(name -> new ColumnRequest.Step(name, ColumnRequest.Step.NO_ID)).toList(),
        ValueType.of(ValueType.Family.BYTES),
        relation.sparkSession().sessionState().conf().caseSensitiveAnalysis(),
        true,
        true);
  }

  /**
   * Keeps what a segment knows of unchanged files. It is read whole, so that damage is repaired.
   */
  private void carry(Manifest previous, Segment segment, Set<String> intactBlooms)
      throws IOException {
    List<IndexedFile> files;
    List<List<IndexedChunk>> chunks;
    try {
      files = IndexedFile.read(directory.fs(), directory.path(), segment.files());
      chunks = IndexedChunk.read(directory.fs(), directory.path(), files.size(), segment.columns());
    } catch (IOException | RuntimeException e) {
      directory.ignore(e);
      return;
    }
    boolean coarse = !listing.cacheScope().isEmpty();
    List<Analyzed> live = new ArrayList<>();
    for (int row = 0; row < files.size(); row++) {
      IndexedFile file = files.get(row);
      FileVersion listed = unknown.get(file.version().uri());
      String blooms = file.bloomFile();
      if (listed != null
          && file.describes(listed, coarse)
          && (blooms == null || intactBlooms.contains(blooms))) {
        unknown.remove(file.version().uri());
        live.add(new Analyzed(file, chunks.get(row)));
        if (blooms != null) {
          bloomFiles.put(blooms, Objects.requireNonNull(previous.bloomFiles().get(blooms)));
        }
      }
    }
    long size = chunks.stream().mapToLong(List::size).sum();
    if (live.size() == files.size()
        && (files.size() >= SEGMENT_FILES / SMALL_SHARE || size >= SEGMENT_CHUNKS / SMALL_SHARE)) {
      segments.add(segment);
      return;
    }
    for (Analyzed file : live) {
      add(file);
    }
  }

  private void add(Analyzed file) throws IOException {
    pending.add(file);
    pendingChunks += file.chunks().size();
    if (pending.size() >= SEGMENT_FILES || pendingChunks >= SEGMENT_CHUNKS) {
      flush();
    }
  }

  private void flush() throws IOException {
    if (pending.isEmpty()) {
      return;
    }
    Map<List<String>, List<ArrowTable.Row>> byPath = new LinkedHashMap<>();
    for (int row = 0; row < pending.size(); row++) {
      FileSchema schema = IndexSnapshot.parse(parser, pending.get(row).file().header()).schema();
      for (IndexedChunk chunk : pending.get(row).chunks()) {
        byPath
            .computeIfAbsent(
                schema.leaves().get(chunk.written().leaf()).path(), absent -> new ArrayList<>())
            .add(chunk.toRow(row));
      }
    }
    String name = run + "-" + segments.size();
    Batch files =
        IndexedFile.write(
            directory.fs(),
            new Path(directory.path(), name + ".files.arrow"),
            pending.stream().map(Analyzed::file).toList());
    List<Batch> batches =
        IndexedChunk.TABLE.write(
            directory.fs(), new Path(directory.path(), name + ".chunks.arrow"), byPath.values());
    List<Manifest.Column> columns = new ArrayList<>();
    byPath
        .keySet()
        .forEach(path -> columns.add(new Manifest.Column(path, batches.get(columns.size()))));
    segments.add(new Segment(files, columns));
    pending.clear();
    pendingChunks = 0;
  }
}
