package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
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

  private final FileSystem fs;
  private final Path path;
  private final List<Path> roots;
  private final String scope;

  private IndexDirectory(String location, List<Path> roots, Storage storage) throws IOException {
    String table =
        roots.stream()
            .map(Storage::display)
            .map(IndexDirectory::canonical)
            .sorted()
            .collect(Collectors.joining("\n"));
    Path given = new Path(location, DigestUtils.sha256Hex(table).substring(0, NAME_DIGITS));
    this.fs = AtomicFiles.fileSystem(given, storage.conf());
    this.path = fs.makeQualified(given);
    this.roots = roots;
    this.scope = storage.scope();
  }

  /** One spelling of a directory, with or without an empty authority and a last slash. */
  private static String canonical(String root) {
    return root.replaceFirst(":///", ":/").replaceFirst("/+$", "");
  }

  private static @Nullable IndexDirectory find(
      FileIndex files, CaseInsensitiveStringMap options, Supplier<Storage> storage)
      throws IOException {
    String location = Settings.text(Setting.INDEX_LOCATION, SQLConf.get(), options);
    if (location.isBlank()) {
      return null;
    }
    String root = options.get(TABLE_ROOT);
    List<Path> roots = root == null ? Scala.list(files.rootPaths()) : List.of(new Path(root));
    return new IndexDirectory(location, roots, storage.get());
  }

  /** The directory for a command that changes the index. */
  static IndexDirectory toChange(HadoopFsRelation relation, Storage storage) throws IOException {
    IndexDirectory directory = find(relation.location(), options(relation), () -> storage);
    if (directory == null) {
      throw new IllegalArgumentException(
          "Cannot find a place for the index of %s: set %s to a directory outside the data."
              .formatted(
                  Storage.describe(Scala.list(relation.location().rootPaths())),
                  Setting.INDEX_LOCATION.key()));
    }
    for (Path root : directory.roots) {
      if (canonical(directory.path.toString()).startsWith(canonical(root.toString()) + "/")) {
        throw new IllegalArgumentException(
            "Cannot keep an index in %s: that is inside the table, which skim never writes to. Give another %s."
                .formatted(
                    Storage.display(directory.path.getParent()), Setting.INDEX_LOCATION.option()));
      }
    }
    return directory;
  }

  static CaseInsensitiveStringMap options(HadoopFsRelation relation) {
    return new CaseInsensitiveStringMap(Scala.javaMap(relation.options()));
  }

  /** The index for a query, or null if there is none that can be used. */
  static @Nullable IndexSnapshot current(
      FileIndex files, CaseInsensitiveStringMap options, Supplier<Storage> storage) {
    if (!Settings.isOn(Setting.INDEX, SQLConf.get(), options)) {
      return null;
    }
    try {
      IndexDirectory directory = find(files, options, storage);
      return directory == null
          ? null
          : directory.newest(IndexCache.manifests(directory.key(), directory::manifests));
    } catch (IOException | RuntimeException e) {
      warn(Settings.text(Setting.INDEX_LOCATION, SQLConf.get(), options), e);
      return null;
    }
  }

  /** The first of some manifests that can be loaded, or null. */
  @Nullable IndexSnapshot newest(List<String> manifests) {
    for (String name : manifests) {
      try {
        return IndexCache.get(
            key(name), () -> new IndexSnapshot(this, manifest(name)), IndexSnapshot::weight);
      } catch (IOException | RuntimeException | LinkageError e) {
        ignore(e);
      }
    }
    return null;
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
    IndexCache.forgetManifests();
    Set<String> superseded = new HashSet<>();
    for (String old : earlier) {
      try {
        superseded.addAll(manifest(old).files());
      } catch (IOException | RuntimeException e) {
        LOG.info("The files of {} stay until they count as abandoned: {}", old, e.toString());
      }
      fs.delete(new Path(path, old), false);
    }
    Set<String> needed = manifest.files();
    // Another run may have committed meanwhile, and kept files that this one does not.
    for (String other : manifests()) {
      try {
        needed.addAll(manifest(other).files());
      } catch (IOException | RuntimeException e) {
        LOG.info("Cannot tell which files {} needs: {}", other, e.toString());
      }
    }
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

  /** Removes the index, and tells whether there was one. Any other file in its directory stays. */
  boolean drop() throws IOException {
    List<String> manifests = manifests();
    for (String name : manifests) {
      fs.delete(new Path(path, name), false);
    }
    IndexCache.forgetManifests();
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
    IndexCache.forgetManifests();
    warn(path, cause);
  }

  private static void warn(Object where, Throwable cause) {
    String warning =
        Storage.display(
            "Ignoring what cannot be read of the skim index in "
                + where
                + ": "
                + cause.getMessage());
    if (IndexCache.isNews(warning)) {
      LOG.warn("{}. Queries are still right. ANALYZE TABLE rebuilds it.", warning);
    }
  }

  /** A key in the cache, which no other user's query can make. */
  List<Object> key(Object... parts) {
    return List.of(scope, path.toString(), List.of(parts));
  }

  FileSystem fs() {
    return fs;
  }

  Path path() {
    return path;
  }

  String scope() {
    return scope;
  }
}
