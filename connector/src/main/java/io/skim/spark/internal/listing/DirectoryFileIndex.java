package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark43;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.layout.TableLocation;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.lib.input.FileInputFormat;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/** Spark's file index of Hive-style directories, listed faster, with other formats' logs noted. */
final class DirectoryFileIndex extends InMemoryFileIndex {
  private final List<Path> roots;
  private final Markers markers;

  DirectoryFileIndex(TableLocation table, Markers markers) {
    super(
        table.session(),
        Scala.seq(table.paths()),
        Scala.options(table.options().asCaseSensitiveMap()),
        Option.apply(table.schema().orElse(null)),
        lister(table, markers),
        Option.empty(),
        Option.empty());
    this.roots = table.paths();
    this.markers = markers;
    roots.forEach(root -> markers.note(root.getName()));
  }

  private static FileStatusCache lister(TableLocation table, Markers markers) {
    SQLConf sql = table.session().sessionState().conf();
    if (!new Settings(sql, table.options()).isOn(Setting.DRIVER_LISTING)
        || table.hadoopConf().get(FileInputFormat.PATHFILTER_CLASS) != null) {
      return NoopCache$.MODULE$;
    }
    FileSourceOptions options =
        new FileSourceOptions(Scala.options(table.options().asCaseSensitiveMap()));
    Predicate<String> hidden = Spark43.hiddenNames(options);
    Predicate<String> noting =
        name -> {
          markers.listed(name);
          return hidden.test(name);
        };
    return new DirectoryWalker(
        table.paths(), table.hadoopConf(), options, noting, !sql.ignoreDataLocality());
  }

  /** What the listing came across. */
  Markers markers() {
    return markers;
  }

  /** The roots under which no file was found. */
  List<Path> emptyRoots() {
    Set<Path> holding = new HashSet<>();
    for (Path directory : Scala.list(leafDirToChildrenFiles().keys())) {
      for (Path above = directory; above != null && holding.add(above); ) {
        above = above.getParent();
      }
    }
    return roots.stream()
        .filter(root -> !holding.contains(root) && !leafFiles().contains(root))
        .toList();
  }
}
