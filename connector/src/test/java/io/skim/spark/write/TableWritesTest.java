package io.skim.spark.write;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.lit;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import scala.Option;

/** Writes to tables, in Spark's catalog and in a SkimCatalog. */
class TableWritesTest extends Writing {
  private static final String MODE = "spark.sql.sources.partitionOverwriteMode";

  /** Spark 4 takes another way to a table that it has not cached. */
  private void forget() {
    lake.skim().sessionState().catalog().invalidateAllCachedTables();
  }

  /** A table's rows after each of a row of writes. */
  private List<List<String>> history(String table, String format, String location, boolean cold) {
    List<List<String>> history = new ArrayList<>();
    Consumer<Runnable> step =
        write -> {
          if (cold) {
            forget();
          }
          write.run();
          history.add(all(table));
        };
    Consumer<String> statement = text -> step.accept(() -> sql.rows(text, table));
    sql.rows(
        "CREATE TABLE %s (p INT, id BIGINT, c CHAR(2)) USING %s PARTITIONED BY (p) %s",
        table, format, location);
    statement.accept("INSERT INTO %s VALUES (1, 'a', 0), (2, 'b', 1), (3, NULL, NULL)");
    statement.accept("INSERT INTO %s PARTITION (p = 2) (c, id) VALUES ('b', 4)");
    statement.accept("INSERT OVERWRITE %s PARTITION (p = 1) VALUES (5, 'c')");
    statement.accept("INSERT OVERWRITE %s PARTITION (p = 1) IF NOT EXISTS VALUES (6, 'd')");
    lake.set(MODE, "dynamic");
    statement.accept("INSERT OVERWRITE %1$s SELECT id * 10, c, p FROM %1$s WHERE p = 0");
    var more = rows(7, 9).withColumn("c", lit("e"));
    step.accept(
        () ->
            more.select("id", "c", "p")
                .where("p = 1")
                .write()
                .format(format)
                .mode("overwrite")
                .insertInto(table));
    lake.set(MODE, "static");
    step.accept(
        () -> more.write().format(format).mode("append").partitionBy("p").saveAsTable(table));
    assertThatThrownBy(() -> sql.rows("INSERT INTO %s VALUES (1, 'abc', 0)", table))
        .hasStackTraceContaining("EXCEED_LIMIT_LENGTH");
    statement.accept("INSERT OVERWRITE %s SELECT 1, 'f', 1 WHERE false");
    statement.accept("INSERT INTO %s VALUES (9, 'g', 3)");
    history.add(sql.rows("SHOW PARTITIONS " + table));
    sql.rows("DROP TABLE " + table);
    return history;
  }

  @Test
  @Tag("every-line")
  void insertsAsIntoAParquetTable() {
    List<List<String>> truth = history("t", "parquet", "", false);
    assertThat(truth).contains(List.of("[9, 'g ', 3]"), List.of("['p=3']"));

    assertThat(history("t", "skim", "", false)).isEqualTo(truth);
    assertThat(managed("t")).doesNotExist();
    assertThat(history("t", "skim", "LOCATION " + quoted(path), true)).isEqualTo(truth);
    assertThat(stored(path)).containsExactly("[9, 'g ', 3]");
    Path other = fresh();
    assertThat(history("lake.t", "skim", "LOCATION " + quoted(other), false)).isEqualTo(truth);
    assertThat(stored(other)).containsExactly("[9, 'g ', 3]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "lake.t"})
  @Tag("every-line")
  void createsAndReplacesFromAQuery(String table) throws Exception {
    String at = " USING skim PARTITIONED BY (p) LOCATION " + quoted(path) + " AS ";
    sql.rows("CREATE TABLE " + table + at + "WITH c AS (SELECT 0 p, 1L id) SELECT * FROM c");
    sql.rows("CREATE TABLE IF NOT EXISTS " + table + at + "SELECT 0 p, 2L id");
    assertThat(all(table)).containsExactly("[1, 0]");

    String other = table.replace('t', 'u');
    assertRefused(path, "non-empty", "CREATE TABLE " + other + at + "SELECT 0 p, 2 id");
    assertRefused(path, "non-empty", "CREATE TABLE IF NOT EXISTS " + other + at + "SELECT 0 p, 2");
    assertRefused(path, "non-empty", "CREATE OR REPLACE TABLE " + other + at + "SELECT 0 p, 2");
    String replace = "REPLACE TABLE " + table;
    assertRefused(path, "UNSUPPORTED_OVERWRITE", replace + at + "SELECT * FROM " + table);
    assertRefused(
        path, "UNSUPPORTED_OVERWRITE", replace + at + "SELECT * FROM parquet.`" + path + "`");
    assertRefused(
        path,
        "no column x",
        replace + at.replace(" AS ", " TBLPROPERTIES (clusterBy 'x') AS SELECT 0 p, 2 id"));
    assertThat(all(table)).containsExactly("[1, 0]");

    lake.set(MODE, "dynamic");
    sql.rows(replace + at + "SELECT 1 p, 'a' s");
    assertThat(all(table)).containsExactly("['a', 1]").isEqualTo(stored(path));
    lake.set(MODE, "static");
    writer(0, 2).mode("overwrite").option("path", path.toString()).saveAsTable(table);
    assertThat(all(table)).containsExactly("[0, 0]", "[1, 1]").isEqualTo(stored(path));
    sql.rows("DROP TABLE " + table);
    assertThat(stored(path)).hasSize(2);
  }

  @Test
  @Tag("every-line")
  void keepsAManagedTableThatItsReplacementReads() {
    writer(0, 4).partitionBy("p").saveAsTable("t");
    for (String format : List.of("skim", "parquet")) {
      for (boolean cold : List.of(true, false)) {
        if (cold) {
          forget();
        }
        var writer = lake.skim().table("t").where("id > 1").write().format(format);
        if (cold) {
          forget();
        }
        assertRefused(
            managed("t"), "UNSUPPORTED_OVERWRITE", () -> writer.mode("overwrite").saveAsTable("t"));
      }
    }
    assertThatThrownBy(() -> writer(4, 5).saveAsTable("t")).hasMessageContaining("ALREADY_EXISTS");
    writer(4, 5).mode("ignore").saveAsTable("t");
    forget();
    assertThat(sql.rows("SELECT _metadata.file_name FROM t WHERE _metadata.file_size > 0"))
        .hasSize(4);
    writer(4, 5).mode("overwrite").saveAsTable("t");
    assertThat(all("t")).containsExactly("[0, 4]");
    sql.rows("CREATE OR REPLACE TABLE t (p INT, s STRING) USING skim PARTITIONED BY (p)");
    sql.rows("INSERT INTO t VALUES ('a', 1)");
    assertThat(all("t")).containsExactly("['a', 1]").isEqualTo(stored(managed("t")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "lake.t"})
  @Tag("every-line")
  void writesTo(String table) throws Exception {
    rows(0, 2)
        .writeTo(table)
        .using("skim")
        .partitionedBy(col("p"), Scala.nil())
        .tableProperty("location", path.toString())
        .create();
    assertThat(all(table)).containsExactly("[0, 0]", "[1, 1]");
    if (table.equals("t") && !Lake.isAtLeast("4.0")) {
      assertRefused(path, "v1 table", () -> rows(2, 3).writeTo(table).append());
      return;
    }
    rows(2, 3).writeTo(table).append();
    rows(3, 4).writeTo(table).overwritePartitions();
    assertThat(all(table)).containsExactly("[0, 0]", "[2, 0]", "[3, 1]");
    assertRefused(
        path, "by a condition", () -> rows(4, 5).writeTo(table).overwrite(col("p").equalTo(0)));
    if (Lake.isAtLeast("4.0")) {
      sql.rows(
          "INSERT OVERWRITE %s WITH (partitionOverwriteMode = 'dynamic') VALUES (5, 1)", table);
      assertThat(all(table)).containsExactly("[0, 0]", "[2, 0]", "[5, 1]");
    }
    lake.set(MODE, "dynamic");
    rows(4, 5).writeTo(table).overwrite(lit(true));
    assertThat(all(table)).containsExactly("[4, 0]");
  }

  @Test
  @Tag("every-line")
  void appendsAcrossTheTwoNames() {
    rows(0, 1).write().format("parquet").partitionBy("p").saveAsTable("u");
    writer(0, 1).partitionBy("p").saveAsTable("t");
    writer(1, 2).mode("append").option("compression", "gzip").partitionBy("p").saveAsTable("u");
    rows(1, 2).write().format("parquet").mode("append").partitionBy("p").saveAsTable("t");

    assertThat(all("t")).containsExactly("[0, 0]", "[1, 1]").isEqualTo(all("u"));
    assertThat(Disk.files(managed("u/p=1")).toString()).contains(".gz.");
    assertThat(sql.rows("DESCRIBE EXTENDED u").toString())
        .contains("'Provider', 'parquet'")
        .doesNotContain("gzip");
    assertRefused(
        managed("t"),
        "its partitions are [p]",
        () -> writer(2, 3).mode("append").partitionBy("id").saveAsTable("t"));
    assertRefused(
        managed("t"),
        "column number",
        () -> rows(2, 3).drop("id").write().mode("append").saveAsTable("t"));
    forget();
    assertRefused(
        managed("t"),
        "column",
        () -> rows(2, 3).drop("id").write().format("skim").mode("append").saveAsTable("t"));
  }

  /** The first release stored no partition columns, and on Spark 3.5 no schema either. */
  @ParameterizedTest
  @ValueSource(strings = {"t", "u", "lake.t"})
  @Tag("every-line")
  void writesToTablesOfTheFirstRelease(String table) throws Exception {
    Path data = lake.write("SELECT id, int(id) p FROM range(2)", 10, "p");
    Files.writeString(
        warehouse.resolve("t.table.json"),
        """
        {"formatVersion": 1, "id": "9bcc58b8-7537-449b-98aa-6877820efffc",
         "properties": {"external": "true", "location": "file:%s", "provider": "skim"}}"""
            .formatted(data));
    for (var columns : Map.of("t", "id BIGINT, p INT", "u", "").entrySet()) {
      CatalogTable stored =
          CaseClasses.construct(
              CatalogTable.class,
              new TableIdentifier(columns.getKey()),
              CatalogTableType.EXTERNAL(),
              DataSource.buildStorageFormatFromOptions(Scala.map(Map.of("path", data.toString()))),
              columns.getValue().isEmpty()
                  ? new StructType()
                  : StructType.fromDDL(columns.getValue()),
              Option.apply("skim"));
      lake.skim().sessionState().catalog().createTable(stored, false, true);
    }
    assertThat(all(table)).containsExactly("[0, 0]", "[1, 1]");
    assertThat(sql.rows("DESCRIBE " + table))
        .containsSubsequence(
            "['p', 'int', null]", "['# Partition Information', '', '']", "['p', 'int', null]");

    sql.rows("INSERT INTO %s VALUES (2, NULL)", table);
    writer(3, 4).mode("append").saveAsTable(table);
    sql.rows("INSERT OVERWRITE %s PARTITION (p = 0) VALUES (4)", table);
    assertThat(all(table))
        .containsExactly("[1, 1]", "[2, null]", "[3, 1]", "[4, 0]")
        .isEqualTo(stored(data));
    assertThat(sql.rows("SHOW PARTITIONS " + table))
        .containsExactly("['p=0']", "['p=1']", "['p=__HIVE_DEFAULT_PARTITION__']");
    assertThat(sql.rows("SHOW PARTITIONS %s PARTITION (P = '01')", table))
        .containsExactly("['p=1']");

    sql.rows("ALTER TABLE %s ADD COLUMNS (s STRING)", table);
    sql.rows("INSERT INTO %s VALUES (5, 'a', 0)", table);
    assertThat(all(table)).hasSize(5).contains("[4, null, 0]", "[5, 'a', 0]");
    sql.rows("INSERT OVERWRITE %s VALUES (6, 'b', 2)", table);
    assertThat(all(table)).containsExactly("[6, 'b', 2]").isEqualTo(stored(data));
  }

  @Test
  @Tag("every-line")
  void dropsAndTruncatesOnlyThePartitionsOfAManagedTable() {
    sql.rows("CREATE TABLE t USING skim PARTITIONED BY (p) AS SELECT id, id p FROM range(4)");
    sql.rows("CACHE TABLE t");
    sql.rows("ALTER TABLE t DROP PARTITION (p = 0)");
    sql.rows("TRUNCATE TABLE t PARTITION (p = 1)");
    sql.rows("ALTER TABLE t PARTITION (p = 2) RENAME TO PARTITION (p = 5)");
    assertThat(all("t")).containsExactly("[2, 5]", "[3, 3]");

    Path data = managed("t");
    sql.rows("CREATE TABLE u (id LONG, p LONG) USING skim PARTITIONED BY (p) LOCATION '%s'", data);
    assertRefused(data, "it has a LOCATION", "ALTER TABLE u DROP IF EXISTS PARTITION (p = 3)");
    assertRefused(data, "a LOCATION", "ALTER TABLE t ADD PARTITION (p = 7) LOCATION '/elsewhere'");
    assertRefused(data, "external", "TRUNCATE TABLE u");
    sql.rows("INSERT INTO u VALUES (8, 8)");
    sql.rows("TRUNCATE TABLE t");
    assertThat(sql.rows("SELECT * FROM t UNION ALL SELECT * FROM u")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "lake.t"})
  @Tag("every-line")
  void joinsBucketsWithoutAShuffleAndSkips(String table) {
    lake.set("spark.sql.autoBroadcastJoinThreshold", -1);
    writer(0, 40).bucketBy(4, "id").sortBy("id").option("path", path.toString()).saveAsTable(table);
    sql.rows("INSERT INTO %s SELECT 0, id FROM range(40, 60)", table);
    writer(60, 80).mode("append").bucketBy(4, "id").sortBy("id").saveAsTable(table);
    rows(0, 80).write().format("parquet").bucketBy(4, "id").saveAsTable("u");

    String join = "SELECT id FROM " + table + " t JOIN u USING (id) WHERE t.id >= 60";
    sql.rows(join);
    Run run = sql.run(join);
    assertThat(run.rows()).hasSize(20).doesNotHaveDuplicates();
    assertThat(run.nodes("Exchange")).as(run.explain()).isEmpty();
    assertThat(Disk.files(path)).hasSize(12);
    assertThat(run.files(path)).as(run.explain()).isEqualTo(4);
  }
}
