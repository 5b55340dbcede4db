package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.security.AccessControlException;
import org.jspecify.annotations.Nullable;

/**
 * Refuses to read the files of a Delta, Iceberg or Hudi table plainly, and to change them. Those
 * formats keep files whose rows have been deleted, and only their logs say which.
 */
final class ForeignTables {
  private static final Pattern ICEBERG_METADATA = Pattern.compile(".*\\.metadata\\.json(\\.gz)?");

  /** A file id, a write token and the time of a commit. */
  private static final Pattern HUDI_FILE = Pattern.compile(".+_\\d+-\\d+-\\d+_\\d{14,}\\.parquet");

  private enum Format {
    DELTA("a Delta", "delta", Markers.DELTA_LOG),
    ICEBERG("an Iceberg", "iceberg", Markers.ICEBERG_METADATA),
    HUDI("a Hudi", "hudi", Markers.HUDI_TIMELINE);

    final String title;
    final String source;
    final String log;

    Format(String title, String source, String log) {
      this.title = title;
      this.source = source;
      this.log = log;
    }
  }

  /** A directory that may be the root of a table. */
  private record Suspect(Format format, Path root) {}

  private final Location table;
  private final String remark;

  ForeignTables(Location table, String remark) {
    this.table = table;
    this.remark = remark;
  }

  /**
   * Looks first at the names that the listing came across, which costs no request. It asks the
   * store only where a path looks like a part of a table, such as {@code t/day=1} or {@code
   * t/data}.
   */
  void refuseIn(DirectoryFileIndex listed) throws IOException {
    Markers markers = listed.markers();
    Format seen = seenIn(listed);
    if (seen != null) {
      throw refusal(seen, seen == Format.DELTA ? "holds the log of" : "holds the metadata of");
    }
    Set<Suspect> suspects = new LinkedHashSet<>();
    for (Path path : table.paths()) {
      boolean file = listed.leafFiles().contains(path);
      if (!file && !markers.isWatched()) {
        suspectAll(path, suspects);
      }
      // Whoever names a file means that file.
      if (!file || table.globbed()) {
        suspectAbove(path, file, suspects);
      }
    }
    probe(suspects, this::readRefusal);
  }

  private static @Nullable Format seenIn(DirectoryFileIndex listed) {
    Markers markers = listed.markers();
    if (markers.has(Markers.DELTA_LOG)) {
      return Format.DELTA;
    }
    if (markers.has(Markers.HUDI_TIMELINE) || markers.has(Markers.HUDI_PARTITION)) {
      return Format.HUDI;
    }
    return markers.has(Markers.ICEBERG_METADATA)
            && Scala.list(listed.leafFiles().keys()).stream()
                .anyMatch(ForeignTables::isIcebergMetadata)
        ? Format.ICEBERG
        : null;
  }

  /** Refuses a write to such a table, or to a directory that looks like a part of it. */
  void refuseWrite() throws IOException {
    Set<Suspect> suspects = new LinkedHashSet<>();
    for (Path path : table.paths()) {
      suspectAll(path, suspects);
      suspectAbove(path, false, suspects);
      // Hudi's partitions need not have a name with an equals sign.
      Stream.iterate(path, Objects::nonNull, Path::getParent)
          .forEach(above -> suspects.add(new Suspect(Format.HUDI, above)));
    }
    probe(suspects, found -> writeRefusal(found.format(), Storage.display(found.root()) + " is"));
  }

  /** Refuses to delete a directory that has such a table anywhere in it. */
  void refuseDelete(DirectoryFileIndex listed) {
    Format seen = seenIn(listed);
    if (seen != null) {
      throw writeRefusal(seen, "it holds");
    }
  }

  /** For a table whose directories have not been listed. */
  void refuseAtRoots() throws IOException {
    Set<Suspect> suspects = new LinkedHashSet<>();
    table.paths().forEach(path -> suspectAll(path, suspects));
    probe(suspects, this::readRefusal);
  }

  private static void suspectAll(Path directory, Set<Suspect> suspects) {
    for (Format format : Format.values()) {
      suspects.add(new Suspect(format, directory));
    }
  }

  private static void suspectAbove(Path path, boolean file, Set<Suspect> suspects) {
    Path base = WriteTarget.abovePartitions(file ? path.getParent() : path);
    if (!base.equals(path)) {
      suspects.add(new Suspect(Format.DELTA, base));
    }
    if (base.getName().equals("data")) {
      suspects.add(new Suspect(Format.ICEBERG, base.getParent()));
    }
    if (file && HUDI_FILE.matcher(path.getName()).matches()) {
      for (Path above = base; above != null; above = above.getParent()) {
        suspects.add(new Suspect(Format.HUDI, above));
      }
    }
  }

  private void probe(Set<Suspect> suspects, Function<Suspect, RuntimeException> refusal)
      throws IOException {
    List<Suspect> all = List.copyOf(suspects);
    IoPool.forEach(
        all.size(),
        table.paths().stream().allMatch(Storage::isLocal),
        i -> {
          Suspect suspect = all.get(i);
          if (isTable(suspect)) {
            throw refusal.apply(suspect);
          }
        });
  }

  private boolean isTable(Suspect suspect) throws IOException {
    Path log = new Path(suspect.root(), suspect.format().log);
    FileSystem fs = log.getFileSystem(table.hadoopConf());
    try {
      return suspect.format() == Format.ICEBERG
          ? Arrays.stream(fs.listStatus(log))
              .map(FileStatus::getPath)
              .anyMatch(ForeignTables::isIcebergMetadata)
          : fs.exists(log);
    } catch (FileNotFoundException | AccessControlException | AccessDeniedException e) {
      // The right to read a directory does not bring the right to look above it.
      return false;
    }
  }

  private static boolean isIcebergMetadata(Path file) {
    return ICEBERG_METADATA.matcher(file.getName()).matches()
        && file.getParent().getName().equals(Markers.ICEBERG_METADATA);
  }

  private IllegalArgumentException writeRefusal(Format format, String subject) {
    return new IllegalArgumentException(
        "Cannot write to %s: %s %s table, whose log would not know of the change. Use format(\"%s\")."
            .formatted(table, subject, format.title, format.source));
  }

  private IllegalArgumentException readRefusal(Suspect found) {
    return refusal(found.format(), "has files of " + Storage.display(found.root()) + ", which is");
  }

  private IllegalArgumentException refusal(Format format, String relation) {
    return new IllegalArgumentException(
        ("Cannot read %s: it %s %s table, so some files may hold deleted rows. Use format(\"%s\"), or"
                + " load the table's root with a layout plug-in for it, or set %s=hive to read"
                + " every file.%s")
            .formatted(table, relation, format.title, format.source, Layouts.OPTION, remark));
  }
}
