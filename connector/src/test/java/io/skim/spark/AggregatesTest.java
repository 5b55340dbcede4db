package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class AggregatesTest {
  private final Lake lake = Tables.lake();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM events",
        "SELECT count(*) + 1, count(1) FROM events WHERE day IN (1, 3)",
        "SELECT count(maybe), min(maybe), max(maybe), min(ts), max(dt), max(amount) FROM events",
        "SELECT count(st.x), min(st.x), max(st.x), min(score), max(f) FROM events",
        "SELECT day, count(*), count(day), min(day), max(id) FROM events GROUP BY day",
        "SELECT day % 3 k, count(*), min(n) FROM events GROUP BY k",
        "SELECT DISTINCT day FROM events",
        "SELECT DISTINCT day FROM events WHERE id > 150",
        "SELECT max(day) FROM events",
        "SELECT count(*), min(id) FROM events WHERE day = 77",
        "SELECT count(*) FROM events WHERE st.x >= 1200 AND id < 2000",
        "SELECT min(id) FROM events WHERE id < 1250",
      })
  void answersFromFootersWithNoJob(String query) {
    Run run = lake.warm(query);

    assertThat(run.opens()).isEmpty();
    assertThat(run.jobs()).isZero();
    assertThat(run.explain()).contains("PushedAggregation").doesNotContain("Exchange");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          2 | SELECT count(*), count(maybe), max(id) FROM events WHERE id BETWEEN 150 AND 3750
          1 | SELECT day, count(*) FROM events WHERE ts < TIMESTAMP '2024-01-10 01:00:00' GROUP BY day
          2 | SELECT min(name), max(name), count(*) FROM events
          1 | SELECT min(f) FROM events
          1 | SELECT count(*) FROM events WHERE id > (SELECT max(event_id) - 200 FROM orders)
          0 | SELECT count(*) FROM events WHERE day = (SELECT max(day64) FROM days)
          4 | SELECT sum(id) FROM events WHERE day = (SELECT max(day) FROM events)
          0 | SELECT count(DISTINCT day), sum(day) FROM events
          0 | SELECT count(*) FROM events e JOIN days d ON e.day = d.day WHERE pair = 1
          0 | SELECT * FROM (SELECT day, max(id) FROM events GROUP BY day) JOIN days USING (day) WHERE pair = 1
          0 | SELECT count(*) c FROM events WHERE day = 77 HAVING c = 0
          """)
  void scansOnlyWhatFootersDoNotProve(int files, String query) {
    Run run = lake.warm(query);

    assertThat(run.files(EVENTS)).as(run.explain()).isEqualTo(files);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
           0 | SELECT count(*) FROM events WHERE day > 2
           0 | SELECT count(*) c FROM events WHERE day = 77 HAVING c = 0
           0 | SELECT day, count(maybe), min(id) FROM events GROUP BY day
           0 | SELECT DISTINCT day FROM events
           2 | SELECT min(name), max(name), count(*) FROM events
          40 | SELECT count(*), sum(id) FROM events
          """)
  void pushesAggregatesThroughDataSourceV2Alone(int files, String query) {
    Run run = lake.set("spark.skim.rules.enabled", false).warm(query);

    assertThat(run.files(EVENTS)).as(run.explain()).isEqualTo(files);
  }

  @Test
  void countsAFrameWithNoFileOpened() {
    lake.warm("SELECT count(*) FROM events");

    assertThat(lake.skim().table("events").count()).isEqualTo(4_000);
    assertThat(lake.skim().table("events").where("day > 99").count()).isZero();
    assertThat(CountingFileSystem.drain()).isEmpty();
  }

  @Test
  void fetchesFewFootersOnTheDriverAndManyInAJob() {
    Run few = lake.cold("SELECT count(*) FROM events");
    Run many = lake.set("spark.skim.footers.maxOnDriver", 20).cold("SELECT count(*) FROM events");

    assertThat(few.opened(EVENTS)).hasSize(EVENT_FILES);
    assertThat(few.jobs()).isZero();
    assertThat(many.opened(EVENTS)).hasSize(EVENT_FILES);
    assertThat(many.jobs()).isEqualTo(1);
    assertThat(many.metric("numOutputRows")).isZero();
    assertThat(lake.check("SELECT max(id) FROM events").opens()).isEmpty();
  }

  @Test
  void answersForEveryOrderedType() {
    Path table =
        lake.write(
            """
            SELECT id % 2 = 0 bool, tinyint(id) i8, smallint(id) i16, int(id) i32, id i64, float(id) f32,
              double(id) f64, cast(id AS DECIMAL(5, 2)) d5, cast(id AS DECIMAL(15, 2)) d15,
              cast(id AS DECIMAL(30, 2)) d30, date_add(DATE '1970-01-01', int(id)) dt, timestamp_seconds(id) ts,
              cast(timestamp_seconds(id) AS TIMESTAMP_NTZ) ntz, make_ym_interval(0, int(id)) ym,
              make_dt_interval(int(id)) dti, 'same' text, binary('same') bytes
            FROM range(-21, 20, 2, 1)
            """,
            4);
    StringBuilder measures = new StringBuilder("count(*)");
    for (String column : lake.view("t", table).skim().table("t").columns()) {
      measures.append(", min(%1$s), max(%1$s), count(%1$s)".formatted(column));
    }

    assertThat(lake.warm("SELECT " + measures + " FROM t").opens()).isEmpty();
  }

  @Test
  void scansTheOneAwkwardFileAndAnswersTheRest() {
    Path table =
        lake.write("SELECT double(id) x, timestamp_seconds(id) ts FROM range(1, 51, 1, 1)", 10);
    Path nan =
        lake.write(
            "SELECT double('NaN') x, timestamp_seconds(7) ts UNION ALL SELECT -0.0D, NULL", 10);
    Disk.copy(Disk.files(nan).get(0), table.resolve("nan.parquet"));
    lake.set("spark.sql.parquet.outputTimestampType", "INT96");
    Path old = lake.write("SELECT 5D x, timestamp_seconds(-99) ts", 10);
    Disk.copy(Disk.files(old).get(0), table.resolve("int96.parquet"));
    lake.view("t", table);

    Run floats = lake.warm("SELECT min(x), max(x), count(x) FROM t");
    Run times = lake.warm("SELECT min(ts), max(ts), count(ts) FROM t");

    assertThat(floats.opened(table)).containsExactly(table.resolve("nan.parquet").toString());
    assertThat(times.opened(table)).containsExactly(table.resolve("int96.parquet").toString());
    assertThat(times.explain())
        .contains("AnsweredFromFooters: 6", "1 scanned because statistics do not prove MIN(ts)");
  }

  @Test
  void makesNoGroupOfAPartitionWithoutRows() {
    Path table = lake.write("SELECT id, int(id % 2) p FROM range(0, 10, 1, 1)", 10, "p");
    Path empty = lake.write("SELECT id FROM range(0, 10, 1, 1) WHERE id < 0", 10);
    Disk.copy(Disk.files(empty).get(0), table.resolve("p=9/empty.parquet"));
    lake.view("t", table);

    assertThat(lake.warm("SELECT p, count(*) FROM t GROUP BY p").rows()).hasSize(2);
    assertThat(lake.check("SELECT max(p) FROM t").rows()).containsExactly("[1]");
  }

  @Test
  void mixesAnsweredAndScannedRowGroupsOfOneFile() {
    Path table =
        lake.write("SELECT id FROM range(0, 1000, 1, 1)", 1_000, Map.of("parquet.block.size", "1"));

    Run run = lake.view("t", table).check("SELECT count(*) FROM t WHERE id BETWEEN 150 AND 849");

    assertThat(run.metric("rowGroupsAnswered")).isEqualTo(6);
    assertThat(run.metric("valuesDecoded")).isEqualTo(200);
  }

  @Test
  void readsTheFilesWithAggregatesSwitchedOff() {
    Run run = lake.set("spark.skim.aggregates.enabled", false).warm("SELECT max(id) FROM events");

    assertThat(run.files(EVENTS)).isEqualTo(EVENT_FILES);
  }
}
