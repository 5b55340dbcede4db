package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.internal.SQLConf;

/** The indexes in a SkimCatalog's warehouse, where each entry has an index location of its own. */
record CatalogIndexes(String catalog, String warehouse) implements IndexPlaces.Place {
  /** Names what is remembered of a warehouse, or of an entry's index location. */
  static final String CONTENTS = "contents";

  private static final String PREFIX = "spark.sql.catalog.";
  private static final String CATALOG_CLASS = "io.skim.spark.SkimCatalog";

  /** A store can take long to fail, which a query that names no catalog must seldom wait for. */
  private static final Duration AFTER_FAILURE = Duration.ofMinutes(10);

  private record Contents(List<Path> indexes, Instant expires) {}

  /** Those of the catalogs that a session is set up with, in the order of their names. */
  static List<CatalogIndexes> of(SQLConf session) {
    Map<String, String> settings = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (var each = session.getAllConfs().iterator(); each.hasNext(); ) {
      var setting = each.next();
      if (setting._1().startsWith(PREFIX)) {
        settings.put(setting._1().substring(PREFIX.length()), setting._2());
      }
    }
    List<CatalogIndexes> catalogs = new ArrayList<>();
    settings.forEach(
        (name, value) -> {
          String warehouse = settings.getOrDefault(name + ".warehouse", "");
          if (value.strip().equals(CATALOG_CLASS) && !warehouse.isBlank()) {
            catalogs.add(new CatalogIndexes(name, warehouse));
          }
        });
    return catalogs;
  }

  @Override
  public List<Path> directories(String key) throws IOException {
    Contents contents = IndexPlaces.MEMORY.get(this, CONTENTS);
    if (contents == null || contents.expires().isBefore(Instant.now())) {
      try {
        contents = remember(list(), LoadedIndex.RECENT);
      } catch (IOException | RuntimeException e) {
        remember(List.of(), AFTER_FAILURE);
        throw e;
      }
    }
    return contents.indexes().stream().filter(index -> index.getName().equals(key)).toList();
  }

  private Contents remember(List<Path> indexes, Duration time) {
    Contents contents = new Contents(indexes, Instant.now().plus(time));
    IndexPlaces.MEMORY.put(this, CONTENTS, contents, weight(indexes));
    return contents;
  }

  private List<Path> list() throws IOException {
    Path all = new Path(warehouse, "indexes");
    // Not with a table's read options, whose credentials are for that table.
    FileSystem fs =
        AtomicFiles.fileSystem(all, SparkSession.active().sessionState().newHadoopConf());
    List<Path> entries = children(fs, all);
    boolean local = Storage.isLocal(fs.makeQualified(all));
    return IoPool.map(entries, local, false, entry -> indexesOf(fs, entry)).stream()
        .flatMap(List::stream)
        .toList();
  }

  /** An entry keeps its directory, so the name of its index is listed only once. */
  private static List<Path> indexesOf(FileSystem fs, Path entry) throws IOException {
    List<Path> indexes = IndexPlaces.MEMORY.get(entry, CONTENTS);
    if (indexes == null || indexes.isEmpty()) {
      indexes = children(fs, entry);
      IndexPlaces.MEMORY.put(entry, CONTENTS, indexes, weight(indexes));
    }
    return indexes;
  }

  private static List<Path> children(FileSystem fs, Path directory) throws IOException {
    return AtomicFiles.list(fs, directory).stream()
        .filter(FileStatus::isDirectory)
        .map(FileStatus::getPath)
        .sorted()
        .toList();
  }

  private static long weight(List<Path> paths) {
    return paths.stream().mapToLong(path -> 2L * path.toString().length()).sum();
  }

  @Override
  public String toString() {
    return "catalog " + catalog;
  }
}
