package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.storage.Storage;
import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobPattern;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.FileIndex;

/** Keeps an index out of its own table, where every reader would take its files for data. */
final class IndexPlacement {
  private IndexPlacement() {}

  /** Throws if a listing of the table would come to the index's directory, by any way. */
  static void check(
      Path index, List<Path> roots, FileIndex files, List<String> givenPaths, Configuration conf)
      throws IOException {
    Set<Path> directories = new HashSet<>(Scala.list(files.rootPaths()));
    directories.addAll(roots);
    Listing listing = Listing.of(files);
    // A local table's subdirectories may be links to anywhere.
    for (int file = 0; file < listing.files(); file++) {
      Path above = listing.status(file).getPath();
      if (Storage.isLocal(above) && !directories.contains(above)) {
        List<Path> way = new ArrayList<>();
        for (above = above.getParent();
            above != null && !directories.contains(above);
            above = above.getParent()) {
          way.add(above);
        }
        directories.addAll(above == null ? List.of() : way);
      }
    }
    Set<Path> ancestors = new HashSet<>();
    for (Path each : List.of(index, real(index))) {
      Stream.iterate(each, Objects::nonNull, Path::getParent).forEach(ancestors::add);
    }
    boolean inside = false;
    for (Path directory : directories) {
      inside |=
          ancestors.contains(directory)
              || (Storage.isLocal(directory) && ancestors.contains(real(directory)));
    }
    for (String given : givenPaths) {
      FileSystem fs = new Path(given).getFileSystem(conf);
      // A path that is itself a root was not taken for a glob.
      if (!directories.contains(fs.makeQualified(new Path(given)))) {
        for (String glob : GlobExpander.expand(given)) {
          Path pattern = real(fs.makeQualified(new Path(glob)));
          inside |= ancestors.stream().anyMatch(ancestor -> matches(pattern, ancestor));
        }
      }
    }
    if (inside) {
      throw new IllegalArgumentException(
          "Cannot keep an index in %s: that is inside the table, which skim never writes to. Give another %s."
              .formatted(Storage.display(index.getParent()), Setting.INDEX_LOCATION.option()));
    }
  }

  /** The path with any links resolved, as far as it exists. */
  private static Path real(Path path) throws IOException {
    File file = new File(path.toUri().getPath());
    return Storage.isLocal(path)
        ? new Path(new Path("file:/"), new Path(null, null, file.getCanonicalPath()))
        : path;
  }

  private static boolean matches(Path pattern, Path path) {
    if (pattern.isRoot() || path.isRoot()) {
      return pattern.equals(path);
    }
    return matches(pattern.getParent(), path.getParent())
        && new GlobPattern(pattern.getName()).matches(path.getName());
  }
}
