package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code skim_explain}, and the advice that it and the metadata table {@code columns} give. */
class ExplainFunctionTest {
  private final Lake lake = Tables.lake().set("spark.sql.codegen.wholeStage", false);
  private final Sql sql = new Sql(lake);

  private List<Row> scans(String query) {
    return lake.skim().sql("SELECT * FROM skim_explain(\"" + query + "\")").collectAsList();
  }

  /** The row of the scan that read most. */
  private Row scan(String query) {
    return scans(query).get(0);
  }

  private static String text(Row row, String column) {
    return row.getAs(column);
  }

  private void follow(Row advice) {
    List<String> statements = advice.getList(advice.fieldIndex("statements"));
    assertThat(statements).isNotEmpty();
    assertThat(text(advice, "advice")).endsWith(": " + String.join("; ", statements));
    statements.forEach(sql::rows);
  }

  @Test
  @Tag("every-line")
  void givesSqlThatCuresALookupOfAScatteredValue() {
    Path table = Lake.directory().resolve("o'dd `name` [1]");
    lake.truth()
        .sql(
            "SELECT id, named_struct('user id', id % 20 * 10 + id DIV 20) device FROM range(0, 200, 1, 1)")
        .write()
        .option("maxRecordsPerFile", 20)
        .parquet(table.toString());
    lake.view("t", reader -> reader, table.toString().replace("[", "\\[").replace("]", "\\]"));
    String lookup = "SELECT id FROM t WHERE device.`user id` = 105";

    Row before = scan(lookup);
    assertThat(before.<Long>getAs("files_kept")).isEqualTo(10);
    assertThat(before.<Long>getAs("bytes_read")).isBetween(1L, before.<Long>getAs("bytes_total"));
    assertThat(text(before, "index")).contains("no spark.skim.indexLocation");
    assertThat(text(before, "why")).startsWith("the values of device.user id are scattered");

    follow(before);
    assertThat(lake.cold(lookup).files(table)).isOne();
    Row after = scan(lookup);
    assertThat(text(after, "index")).isEqualTo("used for 10 of 10 files");
    assertThat(text(after, "why")).isNull();
    assertThat(text(after, "advice")).isNull();
  }

  @Test
  void saysThatTheIndexIsMissingOrOutOfDate() {
    Path indexes = Lake.directory();
    String rows = "SELECT id % 20 * 10 + id DIV 20 u FROM range(0, 200, 1, 1)";
    Path table = lake.write(rows + " WHERE id < 40", 20);
    lake.set("spark.skim.indexLocation", indexes).view("t", table);
    String lookup = "SELECT * FROM t WHERE u = 101";
    Row missing = scan(lookup);
    assertThat(text(missing, "index")).isEqualTo("none in " + indexes);

    follow(missing);
    lake.truth()
        .sql(rows + " WHERE id >= 40")
        .write()
        .mode("append")
        .option("maxRecordsPerFile", 20)
        .parquet(table.toString());
    lake.view("t", table);
    lookup = "SELECT * FROM t WHERE u = 105";
    Row stale = scan(lookup);
    assertThat(text(stale, "index")).isEqualTo("out of date, used for 2 of 10 files");
    assertThat(text(stale, "why")).startsWith("the index lacks 8 of 10 files");

    follow(stale);
    assertThat(lake.cold(lookup).files(table)).isOne();
  }

  private void assertExplained(String clauses, String cause, String cure) {
    Row scan = scan("SELECT n FROM events " + clauses);
    assertThat(text(scan, "why")).as(clauses).contains(cause);
    assertThat(text(scan, "advice")).as(clauses).contains(cure);
  }

  @Test
  void namesACauseAndACureForEachQueryThatReadsMostOfATable() {
    assertExplained("WHERE st.y = '1'", "most files hold a row that passes", "clusterBy=st.y");
    assertExplained("WHERE user_id < 100", "user_id are scattered", "clusterBy=user_id");
    assertExplained("WHERE user_id > 100", "most rows pass", "more narrowly");
    assertExplained("WHERE day < 9", "the filters rule out few files", "more narrowly");
    assertExplained("", "no filter limits the scan", "more narrowly");
    assertExplained("WHERE array_contains(xs, 1L)", "on xs skips no file", "a column of its own");
    assertExplained(
        "LEFT JOIN orders ON id = event_id", "keeps the rows that have no match", "more narrowly");
    assertExplained("WHERE id = user_id", "bounds are of one column each", "a column of its own");
    assertExplained("WHERE name LIKE '%77%'", "how a text starts", "prefix");
    assertExplained("WHERE upper(name) = 'N00077'", "function's result", "bare column");
    assertExplained("ORDER BY st.y LIMIT 1", "bounds of st.y rule out few", "clusterBy=st.y");
    for (String cheap :
        List.of(
            "WHERE id = 77 AND upper(name) = 'X'", "WHERE day = 1", "WHERE st.y = '1' LIMIT 1")) {
      assertThat(text(scan("SELECT n FROM events " + cheap), "advice")).as(cheap).isNull();
    }
  }

  @Test
  void tellsOfAPathIntoAVariant() {
    assumeTrue(Lake.isAtLeast("4.0"));
    lake.view(
        "t", lake.write("SELECT parse_json(to_json(struct(id))) v FROM range(0, 4, 1, 1)", 2));

    assertThat(text(scan("SELECT 1 FROM t WHERE variant_get(v, '$.id', 'int') = 1"), "why"))
        .isEqualTo(
            "the filter on v skips no file: footers have no bounds for a path into a variant");
  }

  @Test
  void tellsWhyAShuffleJoinGaveNoKeys() {
    lake.set("spark.sql.autoBroadcastJoinThreshold", -1).set("spark.sql.adaptive.enabled", false);
    String join = "SELECT name FROM events JOIN orders ON id = event_id WHERE batch = 7";
    List<Row> scans = scans(join);
    assertThat(scans).hasSize(2);
    assertThat(text(scans.get(0), "why"))
        .startsWith(
            "the join on id = event_id gives no keys: spark.sql.adaptive.enabled is false; no filter limits the scan");

    follow(scans.get(0));
    assertThat(lake.warm(join).files(EVENTS)).isOne();
  }

  @Test
  void findsAScanThatAdaptiveExecutionDroppedAndOneOfSparksReader() {
    assertThat(scans("SELECT name FROM events WHERE upper(name) = 'X' ORDER BY name")).hasSize(1);
    String query = "SELECT name FROM parquet.`" + EVENTS + "` WHERE id = 5";
    follow(scan(query));
    assertThat(scan(query).<Long>getAs("files_kept")).isOne();
  }

  @Test
  void runsOnlyAQueryAndOnlyForItsRows() {
    Path target = Lake.directory().resolve("out");
    assertThatThrownBy(
            () -> scans("INSERT OVERWRITE DIRECTORY '" + target + "' USING parquet SELECT 1"))
        .hasMessageContaining("must be a query");
    assertThat(target).doesNotExist();
    assertThatThrownBy(() -> sql.rows("SELECT * FROM skim_explain(1)"))
        .hasStackTraceContaining("the text of one query");
    CountingFileSystem.drain();
    assertThat(lake.skim().sql("SELECT * FROM skim_explain('SELECT * FROM events')").columns())
        .contains("why");
    assertThat(CountingFileSystem.drain()).isEmpty();
  }

  @Test
  void ranksTheAdviceForColumnsByItsGain() {
    Path table =
        lake.write(
            """
            SELECT id, 1 one, string(id % 4) os, id % 100 product, double(id * 7919 % 4001) price,
              named_struct('id', id % 500 * 8 + id DIV 500) device
            FROM range(0, 4000, 1, 1)
            """,
            500);
    lake.set("spark.sql.catalog.lake", SkimCatalog.class.getName())
        .set("spark.sql.catalog.lake.warehouse", Lake.directory())
        .view("t", table);
    sql.rows("CREATE TABLE lake.`a.b` USING skim LOCATION '%s'", table);
    String query = "SELECT name, advice, statements, gain FROM lake.`a.b`.columns";

    List<Row> columns = lake.skim().sql(query).collectAsList();
    assertThat(columns)
        .map(row -> text(row, "name"))
        .containsExactly("device.id", "price", "product", "os", "id", "one");
    assertThat(text(columns.get(1), "advice")).endsWith("clusterBy=price.");
    assertThat(text(columns.get(2), "advice")).endsWith("clusterBy=product.");
    assertThat(text(columns.get(3), "advice")).contains("about 4 values", "partition");
    assertThat(columns.get(3).<Double>getAs("gain")).isEqualTo(0.75);
    assertThat(columns.subList(4, 6)).map(row -> text(row, "advice")).containsOnlyNulls();

    follow(columns.get(0));
    assertThat(lake.cold("SELECT id FROM t WHERE device.id = 2001").files(table)).isOne();
    assertThat(sql.rows(query + " WHERE name = 'device.id' AND advice IS NULL")).hasSize(1);
  }
}
