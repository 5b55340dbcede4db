package io.skim.spark.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.facts.cache.FactCache;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.ShutdownHookManager;

/**
 * Views over the same files in two sessions of the one test context: one reads them with skim, and
 * the other gives the truth, with Spark's own reader and no filter pushdown.
 */
public final class Lake {
  private static final Path ROOT = temporaryDirectory();
  private static final SparkSession CONTEXT =
      SparkSession.builder()
          .master("local[2]")
          .config("spark.ui.enabled", "false")
          .config("spark.driver.host", "127.0.0.1")
          .config("spark.driver.bindAddress", "127.0.0.1")
          .config("spark.sql.warehouse.dir", ROOT.resolve("warehouse").toString())
          .config("spark.sql.shuffle.partitions", "2")
          .config("spark.sql.session.timeZone", "UTC")
          .config("spark.sql.datetime.java8API.enabled", "true")
          .config("spark.sql.parquet.outputTimestampType", "TIMESTAMP_MICROS")
          .config("spark.sql.ui.retainedExecutions", "10")
          .config("spark.sql.artifact.isolation.enabled", "false")
          .config("spark.buffer.size", "4096")
          .config("spark.broadcast.compress", "false")
          .config("spark.shuffle.compress", "false")
          .config("spark.hadoop.fs.file.impl", CountingFileSystem.class.getName())
          .getOrCreate();

  private final SparkSession skim = CONTEXT.newSession();
  private final SparkSession truth = CONTEXT.newSession();

  public Lake() {
    truth.conf().set("spark.sql.parquet.filterPushdown", "false");
    truth.conf().set("spark.comet.enabled", "false");
  }

  private static Path temporaryDirectory() {
    try {
      Path root = Files.createTempDirectory("skim-test").toRealPath();
      ShutdownHookManager.registerShutdownDeleteDir(root.toFile());
      return root;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A new, empty directory that lasts as long as the tests. */
  public static Path directory() {
    try {
      return Files.createTempDirectory(ROOT, "t");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Whether Spark is of a line such as "4.1", or a later one. */
  public static boolean isAtLeast(String line) {
    return CONTEXT.version().compareTo(line) >= 0;
  }

  /** Whether Comet is on in skim's sessions, as it is under the Maven profile {@code comet}. */
  public static boolean hasComet() {
    return CONTEXT.sparkContext().conf().get("spark.plugins", "").contains("CometPlugin");
  }

  public static void forgetFooters() {
    FactCache.forget(subject -> true);
  }

  /** The session that reads with skim, made the active one. */
  public SparkSession skim() {
    SparkSession.setActiveSession(skim);
    return skim;
  }

  /** The session that reads with Spark's own reader, made the active one. */
  public SparkSession truth() {
    SparkSession.setActiveSession(truth);
    return truth;
  }

  /** Sets a setting in both sessions. */
  public Lake set(String key, Object value) {
    skim.conf().set(key, value.toString());
    truth.conf().set(key, value.toString());
    return this;
  }

  /** Writes a query's rows, in their order, to files of at most so many rows. */
  public Path write(
      String query, int rowsPerFile, Map<String, String> options, String... partitionBy) {
    Path path = directory();
    truth()
        .sql(query)
        .coalesce(1)
        .write()
        .mode("append")
        .option("maxRecordsPerFile", rowsPerFile)
        .options(options)
        .partitionBy(partitionBy)
        .parquet(path.toString());
    return path;
  }

  public Path write(String query, int rowsPerFile, String... partitionBy) {
    return write(query, rowsPerFile, Map.of(), partitionBy);
  }

  /** Loads files as a view in both sessions. */
  public Lake view(String name, Path path) {
    return view(name, reader -> reader, path.toString());
  }

  public Lake view(String name, UnaryOperator<DataFrameReader> options, String... paths) {
    options.apply(truth().read().format("parquet")).load(paths).createOrReplaceTempView(name);
    options.apply(skim().read().format("skim")).load(paths).createOrReplaceTempView(name);
    return this;
  }

  /** Runs a query with skim, and asserts that it gives the true rows in any order. */
  public Run check(String sql) {
    return check(sql, session -> session.sql(sql));
  }

  public Run check(String name, Function<SparkSession, Dataset<Row>> query) {
    Run expected = run(query.apply(truth()));
    Run actual = run(query.apply(skim()));
    assertThat(actual.rows().stream().sorted().toList())
        .as(() -> name + "\n" + actual.explain())
        .isEqualTo(expected.rows().stream().sorted().toList());
    return actual;
  }

  /** As {@link #check}, once the footers that the query needs are known. */
  public Run warm(String sql) {
    skim().sql(sql).collectAsList();
    return check(sql);
  }

  /** As {@link #check}, with no footer known. */
  public Run cold(String sql) {
    forgetFooters();
    return check(sql);
  }

  /** Runs a query, noting the files that it opens and the jobs that it starts. */
  public static Run run(Dataset<Row> query) {
    CountingFileSystem.drain();
    int firstJob = CONTEXT.sparkContext().dagScheduler().numTotalJobs();
    List<String> rows = query.collectAsList().stream().map(Lake::text).toList();
    int jobs = CONTEXT.sparkContext().dagScheduler().numTotalJobs() - firstJob;
    return new Run(rows, CountingFileSystem.drain(), query.queryExecution().executedPlan(), jobs);
  }

  /** A value as text that tells it from every other, whatever it is nested in. */
  public static String text(Object value) {
    List<String> parts = new ArrayList<>();
    if (value instanceof Row row) {
      for (int i = 0; i < row.size(); i++) {
        parts.add(text(row.get(i)));
      }
    } else if (value instanceof scala.collection.Map<?, ?> map) {
      for (var each = map.iterator(); each.hasNext(); ) {
        var entry = each.next();
        parts.add(text(entry._1()) + ": " + text(entry._2()));
      }
      parts.sort(null);
    } else if (value instanceof scala.collection.Iterable<?> items) {
      for (var each = items.iterator(); each.hasNext(); ) {
        parts.add(text(each.next()));
      }
    } else if (value instanceof byte[] bytes) {
      return "0x" + HexFormat.of().formatHex(bytes);
    } else {
      return value instanceof String string ? "'" + string + "'" : String.valueOf(value);
    }
    return parts.toString();
  }
}
