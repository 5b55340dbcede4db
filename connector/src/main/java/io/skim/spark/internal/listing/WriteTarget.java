package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A directory that is about to be written to, and the reasons why it must not be. */
public final class WriteTarget {
  @FunctionalInterface
  private interface Access<T> {
    T get() throws IOException;
  }

  private final Location given;
  private final FileSystem fs;
  private final Path directory;

  private WriteTarget(Location given, FileSystem fs, Path directory) {
    this.given = given;
    this.fs = fs;
    this.directory = directory;
  }

  /** Fails on an option of skim's that is not valid, as the next read would. */
  public static WriteTarget of(SparkSession session, Path path, Map<String, String> options) {
    CaseInsensitiveStringMap folded = new CaseInsensitiveStringMap(options);
    for (Setting setting : Setting.values()) {
      Settings.number(setting, session.sessionState().conf(), folded);
    }
    Configuration conf = session.sessionState().newHadoopConfWithOptions(Scala.map(options));
    FileSystem fs = access(() -> path.getFileSystem(conf));
    return new WriteTarget(
        new Location(session, List.of(), false, folded, Optional.empty(), conf),
        fs,
        fs.makeQualified(path));
  }

  /** The root of the table that a directory such as {@code t/day=1} would be a partition of. */
  public static Path abovePartitions(Path directory) {
    Path base = directory;
    while (base.getName().contains("=")) {
      base = base.getParent();
    }
    return base;
  }

  /** The qualified path. */
  public Path directory() {
    return directory;
  }

  public boolean exists() {
    return access(() -> fs.exists(directory));
  }

  /** Whether there is anything in the directory. */
  public boolean isOccupied() {
    return access(
        () -> {
          try {
            return fs.listStatusIterator(directory).hasNext();
          } catch (FileNotFoundException e) {
            return false;
          }
        });
  }

  /** Deletes the directory with all that is in it. */
  public void delete() {
    if (!access(() -> fs.delete(directory, true)) && exists()) {
      throw new IllegalStateException("Cannot delete " + Storage.display(directory) + ".");
    }
  }

  /** Fails if the directory is a table with a log of its own, or a part of one. */
  public void refuseForeign() {
    access(
        () -> {
          new ForeignTables(at(directory), "").refuseWrite();
          return directory;
        });
    Layouts layouts = new Layouts();
    roots().forEach(root -> layouts.refuseWrite(at(root)));
  }

  /** Fails if such a table lies anywhere under the directory, which is to be deleted. */
  public void refuseForeignBelow() {
    Location whole = at(directory);
    if (exists()) {
      new ForeignTables(whole, "").refuseDelete(new DirectoryFileIndex(whole, new Markers()));
    }
  }

  /**
   * Fails if a streaming sink's log says which files count, for no reader would see the new ones.
   *
   * @param emptied whether the write deletes all that is in the directory, and so a log there too
   */
  public void refuseSink(boolean emptied) {
    if ("hive".equalsIgnoreCase(given.options().get(Layouts.OPTION))) {
      return;
    }
    for (Path root : roots().toList()) {
      if (!(emptied && root.equals(directory))
          && access(() -> new StreamLayout().claims(at(root)))) {
        throw new IllegalArgumentException(
            ("Cannot write to %s: it belongs to a streaming sink, whose log would hide the new files."
                    + " Write to it with a stream, or set %s=hive to write and read past the log.")
                .formatted(Storage.display(directory), Layouts.OPTION));
      }
    }
  }

  private Stream<Path> roots() {
    return Stream.of(directory, abovePartitions(directory)).distinct();
  }

  private Location at(Path root) {
    return new Location(
        given.session(), List.of(root), false, given.options(), given.schema(), given.hadoopConf());
  }

  private static <T> T access(Access<T> access) {
    try {
      return access.get();
    } catch (IOException e) {
      throw Scala.raise(Storage.withoutPasswords(e));
    }
  }
}
