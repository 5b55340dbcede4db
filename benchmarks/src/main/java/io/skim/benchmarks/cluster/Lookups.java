package io.skim.benchmarks.cluster;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.xxhash64;

import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.CountingFileSystem;
import io.skim.benchmarks.harness.Figures;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Lookups with skim in a rewritten table, whose footers it knows. */
final class Lookups {
  private static final String ID = "click_id";

  private final Path directory;
  private final Dataset<Row> table;
  private final CountingFileSystem disk;
  private final LongSummaryStatistics sizes;

  /** Some values of a column, and the clicks that have each in the original table. */
  record Expected(String column, Map<Object, Set<String>> clicks) {
    static Expected of(Dataset<Row> original, String column, int count) {
      List<Row> scattered =
          original.select(column).distinct().orderBy(xxhash64(col(column))).takeAsList(count);
      Object[] values = scattered.stream().map(row -> row.get(0)).toArray();
      List<Row> rows = original.where(col(column).isin(values)).select(column, ID).collectAsList();
      return new Expected(
          column,
          rows.stream()
              .collect(
                  Collectors.groupingBy(
                      row -> row.get(0),
                      Collectors.mapping(row -> row.getString(1), Collectors.toSet()))));
    }
  }

  Lookups(SparkSession session, Path directory) throws IOException {
    this.directory = directory;
    this.table = session.read().format("skim").load(CountingFileSystem.location(directory));
    this.disk = CountingFileSystem.of(session);
    try (Stream<Path> all = Files.list(directory)) {
      this.sizes =
          all.filter(file -> file.toString().endsWith(".parquet"))
              .mapToLong(file -> file.toFile().length())
              .summaryStatistics();
    }
  }

  long files() {
    return sizes.getCount();
  }

  /** The sizes of the smallest file and the largest, in MB. */
  String sizes() {
    return Figures.tenths(sizes.getMin() / 1e6) + " to " + Figures.tenths(sizes.getMax() / 1e6);
  }

  /** The most files that the lookup of any one value opens. It fails on a wrong answer. */
  long mostOpened(Expected expected) {
    long most = 0;
    for (var entry : expected.clicks().entrySet()) {
      find(expected.column(), entry.getKey());
      disk.drain();
      if (!find(expected.column(), entry.getKey()).equals(entry.getValue())) {
        throw new BenchmarkException(
            "Cannot go on: %s has other rows for %s = %s than the original."
                .formatted(directory, expected.column(), entry.getKey()));
      }
      most = Math.max(most, disk.drain().filesUnder(directory));
    }
    return most;
  }

  private Set<String> find(String column, Object value) {
    return table.where(col(column).equalTo(value)).select(ID).collectAsList().stream()
        .map(row -> row.getString(0))
        .collect(Collectors.toSet());
  }
}
