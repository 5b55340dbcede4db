package io.skim.benchmarks.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;

/** Tables in shapes that are hard on a reader that skips. Each is written when first asked for. */
public record Shapes(Path directory, SparkSession spark) {
  /** The least that parquet-java puts in a row group or a page. */
  public static final int ROWS_EACH = 100;

  public static final int FILES = 120;
  public static final int ROWS_PER_FILE = 10_000;

  private static final String SCATTERED =
      "SELECT pmod(xxhash64(id), 1000) a, pmod(xxhash64(id, 1), 1000) b, pmod(xxhash64(id, 2), 1000) c FROM range(0, %d, 1, 1)";

  /** One file of many row groups, with {@code a}, {@code b} and {@code c} scattered up to 1,000. */
  public Path rowGroups(int count) throws IOException {
    return table(
        "row-groups-" + count,
        SCATTERED.formatted(count * ROWS_EACH),
        Map.of("parquet.block.size", "1"));
  }

  /** The same columns in one row group of many pages. */
  public Path pages(int count) throws IOException {
    return table(
        "pages-" + count,
        SCATTERED.formatted(count * ROWS_EACH),
        Map.of("parquet.page.row.count.limit", String.valueOf(ROWS_EACH)));
  }

  /** Ten files with the columns {@code c0}, {@code c1} and so on, each scattered up to 1,000. */
  public Path columns(int count) throws IOException {
    String columns =
        IntStream.range(0, count)
            .mapToObj(i -> "(id * 7 + %d) %% 1000 c%d".formatted(i, i))
            .collect(Collectors.joining(", "));
    return table(
        "columns-" + count, "SELECT " + columns + " FROM range(0, 10000, 1, 10)", Map.of());
  }

  /**
   * Files in which no two rows share a scattered {@code key}, and one row's {@code msg} is rare.
   */
  public Path logs() throws IOException {
    return table(
        "logs",
        """
        SELECT id, xxhash64(id) key, md5(string(id)) payload,
          if(id = 12345, 'a timeout', 'step ' || id %% 50) msg
        FROM range(0, %d, 1, %d)"""
            .formatted(FILES * ROWS_PER_FILE, FILES),
        Map.of());
  }

  /** 200 files of about 25 KB, with a rising {@code id} and 12 scattered columns. */
  public Path smallFiles() throws IOException {
    String columns =
        IntStream.range(0, 12)
            .mapToObj(i -> "pmod(hash(id, %d), 100000) c%d".formatted(i, i))
            .collect(Collectors.joining(", "));
    return table("small", "SELECT id, " + columns + " FROM range(0, 100000, 1, 200)", Map.of());
  }

  private Path table(String name, String query, Map<String, String> options) throws IOException {
    Path table = directory.resolve("shape-" + name);
    Generated.once(
        table, to -> Generated.writer(spark.sql(query)).options(options).parquet(to.toString()));
    return table;
  }
}
