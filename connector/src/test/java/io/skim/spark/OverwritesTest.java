package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.skim.spark.testing.AdaptiveOrNot;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes by Spark to the files that skim reads. */
@Tag("every-line")
class OverwritesTest {
  private final Lake lake = new Lake();
  private final Sql sql = new Sql(lake);
  private final Path data = Disk.copyOf(Tables.DAYS);
  private final String path = "skim.`" + data + "`";

  @AfterEach
  void dropTables() {
    sql.rows("DROP TABLE IF EXISTS t");
    sql.rows("DROP TABLE IF EXISTS s");
  }

  private Dataset<Row> load(Object location) {
    return lake.skim().read().format("skim").load(location.toString());
  }

  private void assertRefused(Path files, String what, ThrowingCallable write) {
    List<Path> before = Disk.files(files);
    assertThatThrownBy(write, what)
        .isInstanceOf(AnalysisException.class)
        .hasMessageContaining("UNSUPPORTED_OVERWRITE");
    assertThat(Disk.files(files)).as(what).isNotEmpty().isEqualTo(before);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void refusesToOverwriteWhatIsBeingRead(boolean rules) {
    lake.set("spark.skim.rules.enabled", rules)
        .set("spark.sql.catalog.lake", SkimCatalog.class.getName())
        .set("spark.sql.catalog.lake.warehouse", Lake.directory());
    sql.rows("CREATE TABLE t USING parquet LOCATION '%s'", data);
    sql.rows("CREATE TABLE s USING skim LOCATION '%s'", data);
    sql.rows("CREATE TABLE lake.s USING skim LOCATION '%s'", data);
    sql.rows("CREATE TEMPORARY VIEW v USING skim OPTIONS (path '%s/')", data);
    sql.rows("CREATE TEMPORARY VIEW w AS SELECT * FROM %s", path);
    List<String> writes = new ArrayList<>();
    for (String source : List.of(path, "s", "lake.s", "v", "w")) {
      writes.add("INSERT OVERWRITE t SELECT DISTINCT * FROM " + source + " WHERE day > 5");
    }
    writes.add("WITH c AS (SELECT DISTINCT * FROM s) INSERT OVERWRITE t SELECT * FROM c");
    writes.add("FROM s INSERT INTO t SELECT * INSERT OVERWRITE t SELECT *");
    writes.add(
        "INSERT OVERWRITE t SELECT 1, 1, 1 FROM range(9) WHERE id < (SELECT sum(day) FROM s)");
    writes.add("INSERT OVERWRITE DIRECTORY 'file:" + data + "' USING orc SELECT DISTINCT * FROM s");
    writes.add("INSERT OVERWRITE DIRECTORY '" + data + "' USING parquet SELECT * FROM s");
    writes.forEach(write -> assertRefused(data, write, () -> sql.rows(write)));

    DataFrameWriter<Row> writer = load(data).where("day > 5").write().mode("overwrite");
    assertRefused(data, "insertInto", () -> writer.insertInto("t"));
    assertRefused(data, "save", () -> writer.parquet(data.toString()));
    assertRefused(
        data, "saveAsTable", () -> writer.option("path", data.toString()).saveAsTable("t"));

    // Without adaptive execution, neither a shuffle nor a cache is filled before the write starts.
    lake.set(AdaptiveOrNot.SETTING, false);
    Dataset<Row> unfilled = load(data).where("day > 6").cache();
    for (Dataset<Row> frame : List.of(unfilled, load(Disk.files(data).get(0)).distinct())) {
      assertRefused(data, "save", () -> frame.write().mode("overwrite").parquet(data.toString()));
    }
    unfilled.unpersist();
  }

  @Test
  void refusesToReplaceATableThatIsBeingRead() {
    assumeThat(Lake.isAtLeast("4.1")).as("a rule sees saveAsTable").isTrue();
    sql.rows("CREATE TABLE t USING parquet AS SELECT * FROM %s", path);
    Path managed = data.resolveSibling("warehouse/t");
    sql.rows("CREATE TABLE s USING skim LOCATION '%s'", managed);
    for (String query : List.of("SELECT DISTINCT * FROM s", "SELECT (SELECT sum(day) FROM s) a")) {
      DataFrameWriter<Row> writer = lake.skim().sql(query).write().mode("overwrite");
      assertRefused(managed, query, () -> writer.saveAsTable("t"));
      assertRefused(managed, query, () -> writer.saveAsTable("s"));
    }
    Dataset<Row> cached = load(managed).where("day > 6").cache();
    assertRefused(managed, "unfilled", () -> cached.write().mode("overwrite").saveAsTable("t"));
    cached.count();
    cached.write().mode("overwrite").saveAsTable("t");
    cached.unpersist();
    assertThat(sql.rows("SELECT * FROM t")).hasSize(3);
  }

  @Test
  void allowsAnOverwriteThatHasItsRowsBeforeItDeletes() {
    load(data).where("day > 1").repartition(1).write().mode("overwrite").parquet(data.toString());
    Dataset<Row> cached = load(data).where("day > 2").cache();
    cached.count();
    cached.write().mode("overwrite").parquet(data.toString());
    cached.unpersist();

    assertThat(sql.rows("SELECT count(*) FROM %s", path)).containsExactly("[7]");
  }

  @Test
  void overwritesPartitionsUnlessTheirFilesAreYetToBeRead() {
    Path parts = lake.write("SELECT id, int(id % 2) p FROM range(4)", 10, "p");
    sql.rows(
        "CREATE TABLE t (id BIGINT, p INT) USING parquet PARTITIONED BY (p) LOCATION '%s'", parts);
    String fromOne = "INSERT OVERWRITE t PARTITION (p = %d) SELECT id FROM skim.`%s/p=1`";
    String dynamic = "INSERT OVERWRITE t SELECT id * 10, p FROM skim.`" + parts + "` WHERE p = 1";

    assertRefused(parts, fromOne, () -> sql.rows(fromOne, 1, parts));
    assertRefused(parts, dynamic, () -> sql.rows(dynamic));
    sql.rows(fromOne, 0, parts);
    lake.set("spark.sql.sources.partitionOverwriteMode", "dynamic");
    sql.rows(dynamic);

    assertThat(sql.rows("SELECT * FROM skim.`%s`", parts))
        .containsExactlyInAnyOrder("[1, 0]", "[3, 0]", "[10, 1]", "[30, 1]");
  }
}
