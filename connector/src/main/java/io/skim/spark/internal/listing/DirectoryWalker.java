package io.skim.spark.internal.listing;

import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Predicate;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import scala.Option;

/**
 * Lists directory trees on driver threads, where Spark would start a job. It poses as the cache
 * that Spark's file index asks first, so that all else about it stays Spark's own.
 */
final class DirectoryWalker extends FileStatusCache {
  private static final Set<String> LISTS_WITH_LOCATIONS = Set.of("hdfs", "viewfs");

  private static final class Directory {
    final Path path;
    final List<FileStatus> files = new ArrayList<>();
    final List<Directory> children = new ArrayList<>();

    Directory(Path path) {
      this.path = path;
    }
  }

  private final List<Path> roots;
  private final Configuration conf;
  private final Predicate<String> hidden;
  private final boolean ignoreMissing;
  private final boolean locate;
  private final Map<Path, Directory> walked = new HashMap<>();
  private volatile boolean walking;

  DirectoryWalker(
      List<Path> roots,
      Configuration conf,
      FileSourceOptions options,
      Predicate<String> hidden,
      boolean locate) {
    this.roots = roots;
    this.conf = conf;
    this.hidden = hidden;
    this.ignoreMissing = options.ignoreMissingFiles();
    this.locate = locate;
  }

  @Override
  public synchronized Option<FileStatus[]> getLeafFiles(Path root) {
    if (walked.isEmpty()) {
      walking = true;
      try {
        walk();
      } finally {
        walking = false;
      }
    }
    Directory tree = walked.get(root);
    if (tree == null) {
      return Option.empty();
    }
    List<FileStatus> files = new ArrayList<>();
    collect(tree, files);
    return Option.apply(files.toArray(FileStatus[]::new));
  }

  @Override
  public void putLeafFiles(Path root, FileStatus[] files) {
    // Spark offers only what it listed itself, which is nothing.
  }

  @Override
  public synchronized void invalidateAll() {
    walked.clear();
  }

  private void walk() {
    List<Directory> trees = roots.stream().distinct().map(Directory::new).toList();
    boolean local = roots.stream().allMatch(Storage::isLocal);
    boolean mayBeGone = true;
    for (List<Directory> level = trees; !level.isEmpty(); mayBeGone = ignoreMissing) {
      boolean lenient = mayBeGone;
      level =
          IoPool.map(level, local, false, each -> list(each, lenient)).stream()
              .flatMap(List::stream)
              .toList();
    }
    trees.forEach(tree -> walked.put(tree.path, tree));
  }

  /** Fills a directory in, and gives those in it that are still to be listed. */
  private List<Directory> list(Directory directory, boolean mayBeGone) throws IOException {
    FileSystem fs = directory.path.getFileSystem(conf);
    try {
      List<FileStatus> all =
          ObjectListing.suits(fs)
              ? ObjectListing.filesBelow(fs, directory.path, this::isHidden)
              : null;
      if (all != null) {
        directory.files.addAll(all);
        return List.of();
      }
      for (FileStatus entry : entries(fs, directory.path)) {
        if (isHidden(entry.getPath().getName())) {
          continue;
        }
        if (entry.isDirectory()) {
          directory.children.add(new Directory(entry.getPath()));
        } else {
          directory.files.add(located(fs, entry));
        }
      }
    } catch (IOException e) {
      if (!(mayBeGone && e instanceof FileNotFoundException)) {
        throw (IOException) Storage.withoutPasswords(e);
      }
    }
    return directory.children;
  }

  /** Also ends a listing of many pages that a cancelled walk has left running. */
  private boolean isHidden(String name) {
    if (!walking) {
      throw new CancellationException();
    }
    return hidden.test(name);
  }

  private List<FileStatus> entries(FileSystem fs, Path path) throws IOException {
    if (!locate || !LISTS_WITH_LOCATIONS.contains(fs.getUri().getScheme())) {
      return Arrays.asList(fs.listStatus(path));
    }
    List<FileStatus> entries = new ArrayList<>();
    for (RemoteIterator<LocatedFileStatus> each = fs.listLocatedStatus(path); each.hasNext(); ) {
      entries.add(each.next());
    }
    return entries;
  }

  /** The status with its blocks' hosts, on a store that has any. */
  private FileStatus located(FileSystem fs, FileStatus file) throws IOException {
    if (!locate || file instanceof LocatedFileStatus || Storage.isLocal(file.getPath())) {
      return file;
    }
    BlockLocation[] blocks;
    try {
      blocks = fs.getFileBlockLocations(file, 0, file.getLen());
    } catch (FileNotFoundException e) {
      // Whether a file that has gone is an error is for its reader to say.
      return file;
    }
    boolean placed = blocks.length > 0 && !List.of(blocks[0].getHosts()).contains("localhost");
    return placed ? new LocatedFileStatus(file, blocks) : file;
  }

  private static void collect(Directory directory, List<FileStatus> files) {
    files.addAll(directory.files);
    directory.children.forEach(child -> collect(child, files));
  }
}
