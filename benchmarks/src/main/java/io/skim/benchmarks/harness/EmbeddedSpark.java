package io.skim.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.file.PathUtils;
import org.apache.spark.SparkConf;
import org.apache.spark.sql.SparkSession;

/** One Spark on two cores of this JVM, which gives each reader a session of its own. */
public final class EmbeddedSpark implements AutoCloseable {
  private static final String COMET_PLUGIN = "org.apache.spark.CometPlugin";
  private static final String ICEBERG_CATALOG = "org.apache.iceberg.spark.SparkCatalog";

  private final Path scratch;
  private final SparkSession root;
  private final Map<String, String> overrides;

  /** Starts Spark with what the readers need, and then with the given settings. */
  public EmbeddedSpark(Collection<Reader> readers, Map<String, String> settings)
      throws IOException {
    SparkConf conf = new SparkConf();
    if (readers.contains(Reader.COMET) || readers.contains(Reader.BOTH)) {
      requireOnClassPath(Reader.COMET, COMET_PLUGIN);
      conf.set("spark.plugins", COMET_PLUGIN)
          .set(
              "spark.shuffle.manager",
              "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
          .set("spark.memory.offHeap.enabled", "true")
          .set("spark.memory.offHeap.size", "2g");
    }
    if (readers.contains(Reader.ICEBERG)) {
      requireOnClassPath(Reader.ICEBERG, ICEBERG_CATALOG);
      conf.set("spark.sql.catalog.iceberg", ICEBERG_CATALOG)
          .set("spark.sql.catalog.iceberg.type", "hadoop");
    }
    scratch = Files.createTempDirectory("skim-benchmarks");
    conf.setMaster("local[2]")
        .setAppName("skim benchmarks")
        .set("spark.driver.host", "127.0.0.1")
        .set("spark.driver.bindAddress", "127.0.0.1")
        .set("spark.ui.enabled", "false")
        .set("spark.sql.session.timeZone", "UTC")
        .set("spark.sql.variable.substitute", "false")
        .set("spark.sql.warehouse.dir", scratch.resolve("warehouse").toString())
        .set("spark.sql.catalog.iceberg.warehouse", scratch.resolve("iceberg").toString())
        .set("spark.hadoop.fs.counted.impl", CountingFileSystem.class.getName())
        // Both install their rules in every session. Only their own reader turns them on.
        .set("spark.comet.enabled", "false")
        .set("spark.skim.rules.enabled", "false");
    settings.forEach(conf::set);
    root = SparkSession.builder().config(conf).getOrCreate();
    overrides = Map.copyOf(settings);
  }

  /** A session with no reader's settings, for writing tables. */
  public SparkSession plainSession() {
    return root.newSession();
  }

  /** A new session, with no table loaded yet. */
  public ReaderSession session(Reader reader) {
    if (reader == Reader.DUCKDB) {
      throw new IllegalArgumentException("Cannot give DuckDB a Spark session: use DuckDb.");
    }
    SparkSession session = root.newSession();
    reader
        .settings()
        .forEach((key, value) -> session.conf().set(key, overrides.getOrDefault(key, value)));
    return new ReaderSession(reader, session);
  }

  public List<ReaderSession> sessions(Collection<Reader> readers) {
    return readers.stream().map(this::session).toList();
  }

  /** A directory for skim's indexes, which is gone after the run. */
  public Path indexLocation() {
    return scratch.resolve("indexes");
  }

  /** The software and the machine, for the head of a report. */
  public String describe() {
    return "Spark %s, %s, Java %s, %s GB of heap, %d cores (%s %s)"
        .formatted(
            root.version(),
            root.sparkContext().master(),
            System.getProperty("java.version"),
            Figures.tenths(Runtime.getRuntime().maxMemory() / (double) (1 << 30)),
            Runtime.getRuntime().availableProcessors(),
            System.getProperty("os.name"),
            System.getProperty("os.arch"));
  }

  @Override
  public void close() throws IOException {
    root.stop();
    PathUtils.deleteDirectory(scratch);
  }

  private static void requireOnClassPath(Reader reader, String className) {
    try {
      Class.forName(className, false, EmbeddedSpark.class.getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new BenchmarkException(
          "Cannot run %s: it is set up for Spark 4.1 only. Leave it out with --readers."
              .formatted(reader.label()),
          e);
    }
  }
}
