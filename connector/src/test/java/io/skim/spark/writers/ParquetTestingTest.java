package io.skim.spark.writers;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.lit;
import static org.apache.spark.sql.functions.max;
import static org.apache.spark.sql.functions.min;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.skim.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.AtomicType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** The Parquet project's public test files, which come from many writers. */
class ParquetTestingTest {
  private static final int MAX_COLUMNS = 24;

  private final Lake lake = Interpreted.lake();

  @TestFactory
  Stream<DynamicTest> agreesWithSparkOnRowsAggregatesAndFilters() throws IOException {
    return SharedFiles.list("parquet-testing").stream()
        .filter(file -> file.toString().endsWith(".parquet"))
        .map(file -> dynamicTest(file.getFileName().toString(), () -> check(file)));
  }

  private void check(Path file) {
    // Of Spark's readers, only the one that is not vectorized knows this encoding.
    boolean split = file.getFileName().toString().startsWith("byte_stream_split");
    lake.truth().conf().set("spark.sql.parquet.enableVectorizedReader", !split);
    Dataset<Row> stored;
    List<Row> rows;
    try {
      stored = lake.truth().read().parquet(file.toString());
      rows = stored.collectAsList();
    } catch (Exception refusal) {
      failsClearly(file, refusal);
      return;
    }
    List<Column> all = leaves(stored.schema(), "");
    List<Column> columns = all.subList(0, Math.min(all.size(), MAX_COLUMNS));
    List<Column> extremes = new ArrayList<>();
    columns.forEach(column -> extremes.addAll(List.of(min(column), max(column), count(column))));
    // One partition needs no shuffle, and Spark projects rows that are in memory without a job.
    Row truth = aggregate(stored.coalesce(1), extremes).collectAsList().get(0);
    Dataset<Row> inMemory = lake.truth().createDataFrame(rows, stored.schema());
    List<Column> filters =
        columns.isEmpty() || rows.isEmpty() ? List.of() : filters(inMemory, columns, truth);
    List<Row> passes = inMemory.select(filters.toArray(Column[]::new)).collectAsList();

    Dataset<Row> skim = lake.skim().read().format("skim").load(file.toString());
    assertThat(Lake.run(skim).rows())
        .as("%s", file)
        .isEqualTo(rows.stream().map(Lake::text).toList());
    assertThat(Lake.run(aggregate(skim, extremes)).rows())
        .as("MIN, MAX and COUNT of %s", file)
        .containsExactly(Lake.text(truth));
    for (int i = 0; i < filters.size(); i++) {
      int filter = i;
      assertThat(skim.where(filters.get(i)).count())
          .as("%s WHERE %s", file, filters.get(i))
          .isEqualTo(passes.stream().filter(row -> Boolean.TRUE.equals(row.get(filter))).count());
    }
  }

  /** The error is Spark's own, or one that names the file. */
  private void failsClearly(Path file, Throwable refusal) {
    assertThatThrownBy(
            () -> lake.skim().read().format("skim").load(file.toString()).collectAsList(),
            "Spark refuses %s",
            file)
        .satisfiesAnyOf(
            error -> assertThat(error).hasMessageContaining(file.getFileName().toString()),
            error -> {
              assertThat(error).isInstanceOf(SparkThrowable.class);
              assertThat(refusal).hasMessageContaining(error.getMessage());
            });
  }

  /**
   * A wrong NONE for any one column loses a row from an AND over a row's own values, and a wrong
   * ALL for any one column adds rows to an OR.
   */
  private static List<Column> filters(Dataset<Row> table, List<Column> columns, Row extremes) {
    List<Row> rows = table.select(columns.toArray(Column[]::new)).collectAsList();
    List<Column> filters = new ArrayList<>();
    for (int row : IntStream.of(0, rows.size() / 2, rows.size() - 1).distinct().toArray()) {
      filters.add(
          IntStream.range(0, columns.size())
              .mapToObj(i -> columns.get(i).eqNullSafe(lit(rows.get(row).get(i))))
              .reduce(Column::and)
              .orElseThrow());
    }
    Column atMin = lit(false);
    Column atMax = lit(false);
    Column inside = lit(true);
    for (int i = 0; i < columns.size(); i++) {
      Column column = columns.get(i);
      Column least = lit(extremes.get(3 * i + 1));
      Column greatest = lit(extremes.get(3 * i + 2));
      atMin = atMin.or(column.leq(least));
      atMax = atMax.or(column.geq(greatest));
      inside = inside.and(column.between(least, greatest));
    }
    filters.addAll(List.of(atMin, atMax, inside));
    return filters;
  }

  private static Dataset<Row> aggregate(Dataset<Row> table, List<Column> afterCount) {
    return table.agg(count(lit(1)), afterCount.toArray(Column[]::new));
  }

  /** The columns and fields that hold one value a row. */
  private static List<Column> leaves(StructType struct, String prefix) {
    List<Column> leaves = new ArrayList<>();
    for (StructField field : struct.fields()) {
      String name = prefix + "`" + field.name() + "`";
      if (field.dataType() instanceof StructType inner) {
        leaves.addAll(leaves(inner, name + "."));
      } else if (field.dataType() instanceof AtomicType) {
        leaves.add(col(name));
      }
    }
    return leaves;
  }
}
