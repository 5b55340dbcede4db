package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The directory of one table's index. Files are only ever added and removed, and the newest
 * manifest that can be read is the index.
 */
public final class IndexDirectory {
  /** An option that gives a table's root, where its listing has other roots. Not for users. */
  public static final String TABLE_ROOT = "__skim_table_root";

  private static final Logger LOG = LoggerFactory.getLogger(IndexDirectory.class);
  private static final Pattern MANIFEST = Pattern.compile("\\d{10}-[0-9a-f-]+\\.manifest\\.json");
  private static final Pattern DRAFT = Pattern.compile("[0-9a-f-]+\\.tmp");
  private static final int GENERATION_DIGITS = 10;
  private static final int NAME_DIGITS = 32;

  /** A file that no manifest names may be another run's, until it is this old. */
  private static final Duration ABANDONED = Duration.ofDays(1);

  /**
   * An older manifest is still true of the files that it names, so a late look costs only speed.
   */
  private static final Duration RECENT = Duration.ofSeconds(10);

  private record Look(List<String> manifests, Instant time) {}

  private final Configuration conf;
  private final FactCache cache;
  private final FileSystem fs;
  private final Path path;

  IndexDirectory(Path path, Configuration conf, FactCache cache) throws IOException {
    this.conf = conf;
    this.cache = cache;
    this.fs = AtomicFiles.fileSystem(path, conf);
    this.path = fs.makeQualified(path);
  }

  /** The directory for a table's index, which need not exist, or null if no location is set. */
  static @Nullable IndexDirectory find(
      FileIndex files, CaseInsensitiveStringMap options, Configuration conf, FactCache cache)
      throws IOException {
    String location = Settings.text(Setting.INDEX_LOCATION, SQLConf.get(), options);
    if (location.isBlank()) {
      return null;
    }
    String root = options.get(TABLE_ROOT);
    List<Path> roots = root == null ? Scala.list(files.rootPaths()) : List.of(new Path(root));
    // One spelling of each root, whether or not it has an empty authority or a last slash.
    String table =
        roots.stream()
            .map(each -> Storage.display(each).replaceFirst(":///", ":/").replaceFirst("/+$", ""))
            .sorted()
            .collect(Collectors.joining("\n"));
    String name = DigestUtils.sha256Hex(table).substring(0, NAME_DIGITS);
    return new IndexDirectory(new Path(location, name), conf, cache);
  }

  /** The directory for a command that changes the index. */
  static IndexDirectory toChange(HadoopFsRelation relation, Storage storage) throws IOException {
    FileIndex files = relation.location();
    IndexDirectory directory =
        find(files, Settings.options(relation), storage.conf(), FactCache.OFF);
    if (directory == null) {
      throw new IllegalArgumentException(
          "Cannot find a place for the index of %s: set %s to a directory outside the data."
              .formatted(
                  Storage.describe(Scala.list(files.rootPaths())), Setting.INDEX_LOCATION.key()));
    }
    return directory;
  }

  /** What is loaded from the first of some manifests that can be loaded, or null. */
  <T> @Nullable T newest(List<String> manifests, IoPool.Mapping<String, T> load) {
    for (String name : manifests) {
      try {
        return load.apply(name);
      } catch (IOException | RuntimeException | LinkageError e) {
        ignore(e);
      }
    }
    return null;
  }

  /** The manifests' names as they were a few seconds ago at most. */
  List<String> recentManifests() throws IOException {
    Look look = cache.get(path, Look.class);
    if (look == null || look.time().plus(RECENT).isBefore(Instant.now())) {
      look = new Look(manifests(), Instant.now());
      cache.put(path, Look.class, look, 0);
    }
    return look.manifests();
  }

  Manifest manifest(String name) throws IOException {
    return Manifest.parse(AtomicFiles.read(fs, new Path(path, name)));
  }

  /** The manifests' names, newest first. */
  List<String> manifests() throws IOException {
    return AtomicFiles.list(fs, path).stream()
        .map(file -> file.getPath().getName())
        .filter(MANIFEST.asMatchPredicate())
        .sorted(Comparator.reverseOrder())
        .toList();
  }

  /** Makes a manifest the newest, and then removes what only the earlier ones needed. */
  void commit(String run, Manifest manifest, List<String> earlier) throws IOException {
    long generation =
        earlier.isEmpty() ? 1 : Long.parseLong(earlier.get(0).substring(0, GENERATION_DIGITS)) + 1;
    String name = String.format(Locale.ROOT, "%010d-%s.manifest.json", generation, run);
    if (!AtomicFiles.create(fs, new Path(path, name), manifest.toJson())) {
      throw new IOException(name + " could not be written");
    }
    FactCache.forget(path::equals);
    Set<String> superseded = filesOf(earlier);
    for (String old : earlier) {
      fs.delete(new Path(path, old), false);
    }
    Set<String> needed = manifest.files();
    // Another run may have committed meanwhile, and kept files that this one does not.
    needed.addAll(filesOf(manifests()));
    long abandoned = System.currentTimeMillis() - ABANDONED.toMillis();
    for (FileStatus file : AtomicFiles.list(fs, path)) {
      String each = file.getPath().getName();
      if (isPart(each)
          && !needed.contains(each)
          && (superseded.contains(each)
              || each.startsWith(run)
              || file.getModificationTime() < abandoned)) {
        fs.delete(file.getPath(), false);
      }
    }
  }

  private Set<String> filesOf(List<String> manifests) {
    Set<String> files = new HashSet<>();
    for (String name : manifests) {
      try {
        files.addAll(manifest(name).files());
      } catch (IOException | RuntimeException e) {
        LOG.info("Cannot tell which files {} names: {}", name, Storage.display(e));
      }
    }
    return files;
  }

  /** Removes the index, and tells whether there was one. Any other file in its directory stays. */
  boolean drop() throws IOException {
    List<String> manifests = manifests();
    for (String name : manifests) {
      fs.delete(new Path(path, name), false);
    }
    FactCache.forget(path::equals);
    for (FileStatus file : AtomicFiles.list(fs, path)) {
      if (isPart(file.getPath().getName())) {
        fs.delete(file.getPath(), false);
      }
    }
    if (AtomicFiles.list(fs, path).isEmpty()) {
      fs.delete(path, false);
    }
    return !manifests.isEmpty();
  }

  private static boolean isPart(String name) {
    return Manifest.ARROW_FILE.matcher(name).matches() || DRAFT.matcher(name).matches();
  }

  /** Says once that the index, or a part of it, is of no use. */
  void ignore(Throwable cause) {
    // A newer run may have removed the file.
    cache.remove(path, Look.class);
    warn(cache, path, cause);
  }

  static void warn(FactCache cache, Object where, Throwable cause) {
    String warning = Storage.display("skim index in " + where + ": " + cause.getMessage());
    if (cache.get(warning, "warned") == null) {
      cache.put(warning, "warned", true, warning.length());
      LOG.warn(
          "Ignoring what cannot be read of the {}. Queries are still right. ANALYZE TABLE rebuilds it.",
          warning);
    }
  }

  /** A part of the index. Its files never change, so nothing that is cached of them goes stale. */
  <T> T cached(Object part, FactCache.Loader<T> loader, ToLongFunction<T> bytes)
      throws IOException {
    return cache.load(path, part, loader, bytes);
  }

  Segments segments() {
    return new Segments(conf, path);
  }

  Path path() {
    return path;
  }

  FactCache cache() {
    return cache;
  }
}
