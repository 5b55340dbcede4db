package io.skim.spark;

import static io.skim.spark.testing.Failures.assertMessageOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Sql;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A path is overwritten with other columns, while a frame of it is loaded or cached. */
class ChangedColumnsTest {
  private static final String COLUMNS = "id, int(id % 2) p, int(id % 3) q";

  private final Lake lake = new Lake().set("spark.sql.codegen.wholeStage", false);
  private final Sql sql = new Sql(lake);
  private final Path table = Lake.directory();

  @AfterEach
  void uncache() {
    lake.skim().catalog().clearCache();
  }

  private void overwrite(String columns, String partition) {
    lake.skim()
        .sql("SELECT " + columns + " FROM range(0, 4, 1, 1)")
        .write()
        .mode("overwrite")
        .partitionBy(partition.isEmpty() ? new String[0] : new String[] {partition})
        .parquet(table.toString());
  }

  private Dataset<Row> load() {
    return lake.skim().read().format("skim").load(table.toString());
  }

  /** Spark's cache takes two plans for one if their columns differ only in name. */
  @ParameterizedTest
  @CsvSource({
    "'', 'id renamed, 1 p, 2 q', ''",
    "'', 'id, 2 q, 1 p', ''",
    "'', 'id, 1 p, 2 q', q",
    "q, 'id, 1 p, 2 q', ''"
  })
  void aNewLoadIsNotServedFromTheCacheOfTheOldColumns(String before, String columns, String after) {
    overwrite(COLUMNS, before);
    String create = "CREATE OR REPLACE TEMP VIEW %s USING skim OPTIONS (path '%s')";
    sql.rows(create, "old", table);
    for (Dataset<Row> frame : List.of(load(), lake.skim().table("old"))) {
      assertThat(frame.cache().count()).isEqualTo(4);
    }

    overwrite(columns, after);

    List<String> rows = lake.view("t", table).check("SELECT * FROM t").rows();
    assertThat(rows).hasSize(4);
    sql.rows(create, "again", table);
    assertThat(sql.rows("SELECT * FROM again")).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(sql.rows("SELECT * FROM skim.`%s`", table))
        .containsExactlyInAnyOrderElementsOf(rows);
  }

  @ParameterizedTest
  @Tag("every-line")
  @CsvSource({"'', p, p, true", "p, '', p, true", "p, q, q, false", "p, '', p, false"})
  void theWriteStandsAndTheOldFrameFailsIfAColumnMovesInOrOutOfThePartitions(
      String before, String after, String moved, boolean rules) {
    lake.set("spark.skim.rules.enabled", rules);
    overwrite(COLUMNS, before);
    List<Dataset<Row>> cached = List.of(load().where("p = 1"), load().selectExpr("max(p)"));
    cached.forEach(frame -> assertThat(frame.cache().count()).isPositive());

    overwrite(COLUMNS, after);

    for (Dataset<Row> frame : cached) {
      assertMessageOf(() -> frame.select("*").collect())
          .contains(table.toString(), "column " + moved + " has changed", "Load it again");
    }
    assertThat(lake.view("t", table).check("SELECT * FROM t WHERE p = 1").rows()).hasSize(2);
  }

  @Test
  void aRefreshTakesANewPartitionColumnOnlyIfTheFilesHadNoneOfItsName() {
    overwrite(COLUMNS, "");
    lake.view("t", table);
    overwrite(COLUMNS + ", 7 extra", "extra");
    sql.rows("REFRESH TABLE t");
    assertThat(sql.rows("SELECT max(p), count(*) FROM t")).containsExactly("[1, 4]");

    overwrite("id, int(id % 2) P, int(id % 3) q", "P");
    sql.rows("REFRESH TABLE t");

    for (String query :
        List.of("SELECT p FROM t", "SELECT max(p) FROM t", "SELECT * FROM t.files")) {
      assertMessageOf(() -> sql.rows(query)).contains("column P has changed", "Load it again");
    }
  }
}
