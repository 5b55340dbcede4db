package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.ValueType;
import io.skim.internal.footer.index.IndexWriter;
import io.skim.internal.footer.index.IndexedFile;
import io.skim.internal.footer.index.Manifest;
import io.skim.internal.footer.index.Manifest.Batch;
import io.skim.internal.footer.index.Manifest.Segment;
import io.skim.internal.footer.index.Manifests;
import io.skim.internal.footer.index.Segments;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.facts.cache.FooterStore;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.BadFiles;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * One run of ANALYZE, or of the upkeep after a write. It keeps what the index knows of unchanged
 * files, reads the others, and writes its manifest last, so that the old index stands until the new
 * one is whole.
 */
final class IndexBuilder {
  private static final FanOut.Job ANALYZE = new FanOut.Job("skim index", 1, 1);
  private static final FanOut.Job CHECK = new FanOut.Job("skim index check", 1, 64);
  private static final int MAX_FILES_PER_TASK = 64;
  private static final int TASKS_PER_CORE = 2;

  private final HadoopFsRelation relation;
  private final SQLConf session;
  private final FanOut fanOut;
  private final Listing listing;
  private final IndexDirectory directory;
  private final String run = UUID.randomUUID().toString();
  private final IndexWriter writer;
  private final boolean verifies;
  // The listed files that are still to be read, by the names that the index has for them.
  private final Map<FileVersion, FileVersion> unknown = new LinkedHashMap<>();

  /**
   * Prepares a run.
   *
   * @param verifies whether to check the entries that are kept against their files' footers, and
   *     their bloom filters for damage. Without that, no file is opened that the index has.
   */
  IndexBuilder(
      HadoopFsRelation relation, Storage storage, IndexDirectory directory, boolean verifies) {
    this.relation = relation;
    this.session = relation.sparkSession().sessionState().conf();
    this.fanOut = new FanOut(relation.sparkSession()::sparkContext, storage);
    this.listing = Listing.of(relation.location());
    this.directory = directory;
    this.writer = new IndexWriter(directory, run);
    this.verifies = verifies;
  }

  /** The columns for which an index has bloom filters. */
  static List<List<String>> bloomColumns(IndexDirectory directory) throws IOException {
    Manifest manifest = newest(directory, new Manifests(directory).names());
    return manifest == null ? List.of() : manifest.bloomColumns();
  }

  private static @Nullable Manifest newest(IndexDirectory directory, List<String> names) {
    for (String name : names) {
      try {
        return new Manifests(directory).read(name);
      } catch (IOException | RuntimeException e) {
        LoadedIndex.ignore(FactCache.OFF, directory.path(), e.getMessage());
      }
    }
    return null;
  }

  /**
   * Brings the index up to date, and says what that took.
   *
   * @param asked the paths of columns to have bloom filters, besides those that have them
   */
  String build(List<List<String>> asked) throws IOException {
    for (int file = 0; file < listing.files(); file++) {
      unknown.put(IndexDirectory.key(listing.file(file)), listing.file(file));
    }
    Set<FileVersion> listed = Set.copyOf(unknown.values());
    Manifests manifests = new Manifests(directory);
    List<String> earlier = manifests.names();
    Manifest previous = newest(directory, earlier);
    if (previous == null && !verifies) {
      // It may be a newer skim's, which a write must not replace.
      throw new IOException("It has no manifest that can be read.");
    }
    List<List<String>> had = previous == null ? List.of() : previous.bloomColumns();
    List<List<String>> bloomColumns =
        Stream.concat(had.stream(), asked.stream()).distinct().toList();
    if (previous != null && had.equals(bloomColumns)) {
      Map<String, List<Batch>> intact =
          verifies ? intact(previous.bloomFiles()) : previous.bloomFiles();
      for (Segment segment : previous.segments()) {
        carry(segment, intact);
      }
    }
    int unchanged = listed.size() - unknown.size();
    int read = read(List.copyOf(unknown.values()), bloomColumns);
    manifests.commit(run, writer.finish(bloomColumns), earlier);
    // A run that verifies has checked every footer, which cannot be said of those in the cache.
    FactCache.forget(
        subject -> (verifies && listed.contains(subject)) || subject.equals(directory.path()));
    return "Indexed %s of %s files: %s read, %s unchanged."
        .formatted(unchanged + read, listed.size(), read, unchanged);
  }

  /** Analyzes files on executors, about a segment at a time, and tells how many it could. */
  private int read(List<FileVersion> files, List<List<String>> bloomColumns) throws IOException {
    ParquetOptions options = new ParquetOptions(relation.options(), session);
    AnalyzeJob job =
        new AnalyzeJob(
            directory.path(),
            run,
            bloomColumns.stream().map(this::request).toList(),
            listing.files(),
            new BadFiles(options.ignoreCorruptFiles(), options.ignoreMissingFiles()));
    int cores = fanOut.context().get().defaultParallelism();
    int fit = IndexWriter.filesPerSegment(relation.dataSchema().size());
    int read = 0;
    for (List<FileVersion> round : FanOut.parts(files, Math.max(cores, fit))) {
      int perTask = Math.min(MAX_FILES_PER_TASK, (round.size() - 1) / (TASKS_PER_CORE * cores) + 1);
      for (AnalyzeJob.Result result :
          fanOut.asJob(ANALYZE, FanOut.parts(round, perTask), directory.path(), job)) {
        read += result.files().size();
        writer.add(result.files(), result.bloomFiles());
      }
    }
    return read;
  }

  /** Only the path matters: it finds the leaf, whose values are hashed as they are stored. */
  private ColumnRequest request(List<String> path) {
    return new ColumnRequest(
        path.stream().map(name -> new ColumnRequest.Step(name, ColumnRequest.Step.NO_ID)).toList(),
        ValueType.of(ValueType.Family.BYTES),
        session.caseSensitiveAnalysis(),
        true,
        true);
  }

  /** Gives the name of a batch's file if the batch is damaged, and else an empty one. */
  private record Damaged(Path directory) implements FanOut.Work<Batch, String> {
    @Override
    public String apply(Configuration conf, Batch batch) throws IOException {
      return batch.isIntact(IndexDirectory.at(directory, conf)) ? "" : batch.file();
    }
  }

  /** Those bloom files that are whole. They may be large, so executors read them. */
  private Map<String, List<Batch>> intact(Map<String, List<Batch>> files) {
    Map<String, List<Batch>> intact = new HashMap<>(files);
    List<Batch> batches = files.values().stream().flatMap(List::stream).toList();
    fanOut
        .asJob(CHECK, batches, directory.path(), new Damaged(directory.path()))
        .forEach(intact::remove);
    return intact;
  }

  /**
   * Keeps what a segment knows of unchanged files. It is read whole, so that damage is repaired.
   */
  private void carry(Segment segment, Map<String, List<Batch>> intactBlooms) throws IOException {
    List<IndexedFile> files;
    try {
      Segments stored = new Segments(directory);
      files = stored.withColumns(segment, stored.files(segment), Selection.ALL).files();
    } catch (IOException | RuntimeException e) {
      LoadedIndex.ignore(FactCache.OFF, directory.path(), e.getMessage());
      return;
    }
    List<IndexedFile> listed =
        files.stream()
            .filter(file -> unknown.containsKey(file.version()))
            .filter(file -> file.bloomFile() == null || intactBlooms.containsKey(file.bloomFile()))
            .toList();
    List<IndexedFile> live = verifies ? verified(listed) : listed;
    live.forEach(file -> unknown.remove(file.version()));
    writer.carry(segment, live, intactBlooms);
  }

  /** Fetches each file's footer, since a file can be replaced by one that lists the same. */
  private List<IndexedFile> verified(List<IndexedFile> listed) {
    int maxOnDriver =
        new Settings(session, Settings.options(relation)).count(Setting.MAX_DRIVER_FOOTERS);
    Iterator<@Nullable Footer> footers =
        new FooterStore(fanOut, FactCache.OFF, listing, Selection.NONE)
            .fetch(
                listed.stream().map(IndexedFile::version).map(unknown::get).toList(), maxOnDriver)
            .iterator();
    List<IndexedFile> live = new ArrayList<>();
    for (IndexedFile file : listed) {
      Footer now = footers.next();
      if (now != null && file.isOf(now)) {
        live.add(file);
      }
    }
    return live;
  }
}
