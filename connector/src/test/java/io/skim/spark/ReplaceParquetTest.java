package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code spark.skim.replaceParquet}. */
class ReplaceParquetTest {
  private final Lake lake = new Lake().set("spark.sql.autoBroadcastJoinThreshold", "8k");
  private final Sql sql = new Sql(lake);

  /** Stands for a format such as Delta's. */
  public static final class OtherFormat extends ParquetFileFormat {
    private static final long serialVersionUID = 1;
  }

  ReplaceParquetTest() {
    lake.skim().conf().set("spark.skim.replaceParquet", true);
  }

  @AfterEach
  void dropTable() {
    sql.rows("DROP TABLE IF EXISTS p");
  }

  @Test
  @Tag("every-line")
  void skipsForSparksOwnReader() {
    for (SparkSession session : List.of(lake.truth(), lake.skim())) {
      session.read().parquet(EVENTS.toString()).createOrReplaceTempView("events");
      session.read().parquet(Tables.ORDERS.toString()).createOrReplaceTempView("orders");
    }
    Map.of(
            "SELECT st.y, _metadata.file_name, input_file_name() FROM parquet.`"
                + EVENTS
                + "` WHERE id = 1234",
            1,
            "SELECT day, count(*), min(ts) FROM events GROUP BY day",
            0,
            "SELECT sum(amount) FROM events JOIN orders ON id = event_id WHERE batch = 7",
            1,
            "SELECT * FROM events ORDER BY ts DESC LIMIT 10",
            1)
        .forEach(
            (query, files) -> {
              Run run = lake.warm(query);
              assertThat(run.files(EVENTS)).as(run.explain()).isEqualTo((long) files);
            });
    assertThat(lake.skim().table("events").inputFiles()).hasSize(Tables.EVENT_FILES);
    Dataset<Row> optedOut =
        lake.skim().read().option("replaceParquet", false).parquet(EVENTS.toString());
    assertThat(Lake.run(optedOut.where("id = 1")).explain()).contains("FileScan parquet");
  }

  @Test
  @Tag("every-line")
  void followsTheMetastoreAndLeavesWritesToSpark() throws IOException {
    Path home = Lake.directory();
    sql.rows(
        "CREATE TABLE p (id BIGINT, k INT) USING parquet PARTITIONED BY (k) LOCATION '%s'", home);
    sql.rows("INSERT INTO p VALUES (1, 1), (2, 2)");
    sql.rows("INSERT INTO p SELECT id + 10, k FROM p WHERE id = 2");
    Path elsewhere = lake.write("SELECT 30L id", 1);
    sql.rows("ALTER TABLE p ADD PARTITION (k = 3) LOCATION '%s'", elsewhere);
    Files.copy(
        Sql.files(home.resolve("k=1")).get(0),
        Files.createDirectory(home.resolve("k=9")).resolve("stray.parquet"));

    Run all = sql.run("SELECT * FROM p");
    assertThat(all.rows()).containsExactlyInAnyOrder("[1, 1]", "[2, 2]", "[12, 2]", "[30, 3]");
    assertThat(all.explain()).doesNotContain("FileScan");
    Run one = sql.run("SELECT id FROM p WHERE k = 3");
    assertThat(one.rows()).containsExactly("[30]");
    assertThat(one.metric("filesTotal")).isEqualTo(1);
    assertThat(sql.rows("SELECT count(*) FROM p WHERE k = 9")).containsExactly("[0]");
    assertThatThrownBy(() -> sql.rows("INSERT OVERWRITE p SELECT * FROM p"))
        .hasMessageContaining("also being read");

    lake.set("spark.skim.indexLocation", Lake.directory());
    sql.rows("ANALYZE TABLE skim.`%s` COMPUTE STATISTICS", home);
    Lake.forgetFooters();
    Run indexed = sql.run("SELECT count(*) FROM p WHERE k = 2");
    assertThat(indexed.rows()).containsExactly("[2]");
    assertThat(indexed.files(home)).isZero();
  }

  @Test
  void stepsAsideAndSaysWhy() {
    lake.set("spark.sql.bucketing.coalesceBucketsInJoin.enabled", true);
    sql.rows(
        "CREATE TABLE p USING parquet CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT id FROM range(0, 9, 1, 1)");
    List<String> warnings =
        Sql.warnings(
            () -> {
              Run bucketed = sql.run("SELECT id, count(*) FROM p GROUP BY id");
              assertThat(bucketed.explain())
                  .contains("FileScan parquet")
                  .doesNotContain("Exchange");
              Dataset<Row> other =
                  lake.skim()
                      .read()
                      .format(OtherFormat.class.getName())
                      .load(Tables.DAYS.toString());
              assertThat(Lake.run(other).explain()).contains("FileScan");
              assertThat(streamDays()).containsExactly("[10]");
            });
    assertThat(String.join("\n", warnings))
        .contains("it is bucketed", "OtherFormat", "is a stream");
  }

  @Test
  void leavesAReadToSparkIfItsSkippingIsTurnedOff() {
    Dataset<Row> unfiltered =
        lake.skim().read().option("parquet.filter.stats.enabled", false).parquet(EVENTS.toString());
    assertThat(Lake.run(unfiltered.where("id = 1")).explain()).contains("FileScan parquet");

    lake.set("spark.sql.parquet.filterPushdown", false);

    assertThat(Lake.run(lake.skim().read().parquet(EVENTS.toString()).where("id = 1")).explain())
        .contains("FileScan parquet");
  }

  private List<String> streamDays() {
    try {
      lake.skim()
          .readStream()
          .schema("day INT")
          .parquet(Tables.DAYS.toString())
          .writeStream()
          .format("memory")
          .queryName("streamed")
          .trigger(org.apache.spark.sql.streaming.Trigger.AvailableNow())
          .start()
          .awaitTermination();
    } catch (Exception e) {
      throw new AssertionError(e);
    }
    return sql.rows("SELECT count(day) FROM streamed");
  }
}
