package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.ForwardingFileIndex;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.index.IndexUpkeep;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.DataSource$;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.jspecify.annotations.Nullable;

/**
 * The directory that a write goes to. Spark's command refreshes its file index once it has
 * committed, and that is when skim's tables and indexes learn of the new files.
 */
public final class WrittenFiles extends ForwardingFileIndex {
  private final SparkSession session;
  private final Path root;
  private final Map<String, String> options;
  private final @Nullable FileIndex sparks;

  /**
   * The files under a qualified path.
   *
   * @param sparks the file index of a Parquet table that is appended to, or null
   */
  public WrittenFiles(
      SparkSession session, Path root, Map<String, String> options, @Nullable FileIndex sparks) {
    this.session = session;
    this.root = root;
    this.options = options;
    this.sparks = sparks;
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return Scala.seq(List.of(root));
  }

  @Override
  protected FileIndex files() {
    return table(root).fileIndex();
  }

  @Override
  public void refresh() {
    if (sparks != null) {
      sparks.refresh();
    }
    Reads.outdateViews(session, root);
    // Spark goes on to refresh the tables at the path and under it, but not one that it is part of.
    Path whole = WriteTarget.abovePartitions(root);
    if (!whole.equals(root)) {
      session.catalog().refreshByPath(whole.toString());
    }
    Stream.of(root, whole)
        .distinct()
        .forEach(
            path -> IndexUpkeep.addNewFiles(session, path, options, () -> table(path).relation()));
  }

  private SkimTable table(Path path) {
    Map<String, String> all = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    all.putAll(options);
    all.put("path", path.toString());
    all.put(DataSource$.MODULE$.GLOB_PATHS_KEY(), "false");
    return TableResolver.fromOptions(session, all, null);
  }

  @Override
  public String toString() {
    return "skim " + Storage.display(root);
  }
}
