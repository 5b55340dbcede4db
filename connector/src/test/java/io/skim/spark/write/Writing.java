package io.skim.spark.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.SkimCatalog;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Sql;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;

/** A session to write in, with a SkimCatalog called {@code lake}. */
abstract class Writing {
  final Path warehouse = Lake.directory();
  final Lake lake =
      new Lake()
          .set("spark.sql.catalog.lake", SkimCatalog.class.getName())
          .set("spark.sql.catalog.lake.warehouse", warehouse)
          .set("spark.sql.leafNodeDefaultParallelism", 1)
          .set("spark.sql.codegen.wholeStage", false);
  final Sql sql = new Sql(lake);
  final Path path = fresh();

  @AfterEach
  void dropTables() {
    sql.rows("DROP TABLE IF EXISTS spark_catalog.default.t");
    sql.rows("DROP TABLE IF EXISTS spark_catalog.default.u");
  }

  /** A path with nothing at it. */
  static Path fresh() {
    return Lake.directory().resolve("a b%20'c");
  }

  /** A path as a string in SQL. */
  static String quoted(Path path) {
    return '"' + path.toString() + '"';
  }

  /** Rows with an id in a range, and a partition value p before it. */
  Dataset<Row> rows(int from, int to) {
    return lake.skim().range(from, to).selectExpr("int(id % 2) p", "id");
  }

  DataFrameWriter<Row> writer(int from, int to) {
    return rows(from, to).write().format("skim");
  }

  /** A table's rows, sorted. */
  List<String> all(String table) {
    return sql.rows("SELECT * FROM " + table).stream().sorted().toList();
  }

  /** The rows that Spark's own reader finds at a path, sorted. */
  List<String> stored(Path table) {
    return Lake.run(lake.truth().read().parquet(table.toString())).rows().stream()
        .sorted()
        .toList();
  }

  static List<Path> files(Path directory) {
    try {
      return Sql.files(directory);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asserts that a write fails for a cause, and leaves a directory as it was. */
  static void assertRefused(Path directory, String cause, ThrowingCallable write) {
    List<Path> before = files(directory);
    assertThatThrownBy(write).hasMessageContaining(cause);
    assertThat(files(directory)).isNotEmpty().isEqualTo(before);
  }

  void assertRefused(Path directory, String cause, String statement) {
    assertRefused(directory, cause, () -> sql.rows(statement));
  }

  /** Where a table of Spark's catalog keeps its files if it is managed. */
  Path managed(String table) {
    return warehouse.resolveSibling("warehouse").resolve(table);
  }
}
