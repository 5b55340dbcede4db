package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Unsorted;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaRDD;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregates are accumulated in the scan, and merged by Spark. */
class PagePartialsTest {
  private static final String MEASURES =
      "count(*), count(url), sum(amount), avg(amount), sum(quantity + 1), avg(quantity),"
          + " sum(amount * (1 - amount) * quantity), sum(ratio * 2), min(ratio), max(grows), min(ts)";

  private static final Path EDGES =
      new Lake()
          .write(
              """
              SELECT int(id % 2) g, 9223372036854775807L - id % 3 big, int(id) + 2147483600 large,
                cast(concat('9', repeat('0', 36), id % 10) AS DECIMAL(38, 0)) huge,
                cast(concat(id, '123456789012345678.5') AS DECIMAL(30, 1)) wide,
                cast('999999999999999999' AS DECIMAL(18, 0)) narrow,
                array(-0.0D, 0.0D, double('NaN'), 1.5D, NULL)[int(id % 5)] d,
                array(-0.0F, 0.0F)[int(id % 2)] zero, cast(NULL AS INT) nothing,
                array('a', 'A', 'b')[int(id % 3)] letter
              FROM range(0, 40, 1, 1)
              """,
              100);

  private final Lake lake = Unsorted.lake().view("edges", EDGES);

  @ParameterizedTest
  @Tag("every-line")
  @ValueSource(
      strings = {
        "",
        "kind",
        "day, url, device.os",
        "grows",
        "date_trunc('HOUR', ts), quantity % 2"
      })
  void givesSparkAFewRowsForEachGroup(String keys) {
    String query =
        keys.isEmpty()
            ? "SELECT " + MEASURES + " FROM t"
            : "SELECT %1$s, %2$s FROM t GROUP BY %1$s".formatted(keys, MEASURES);
    Run run = lake.check(query);
    assertThat(run.metric("rowsAggregated")).isEqualTo(Unsorted.ROWS);
    assertThat(run.metric("numOutputRows")).isEqualTo(run.rows().size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"America/Los_Angeles", "Asia/Kolkata", "America/St_Johns"})
  void groupsTimestampsAcrossAChangeOfTheClocks(String zone) {
    lake.set("spark.sql.session.timeZone", zone)
        .set("spark.sql.parquet.outputTimestampType", "INT96");
    // These span the days on which the clocks go back, and then those on which they go forward.
    lake.view(
        "times",
        lake.write(
            "SELECT timestamp_seconds(if(id < 3000, 1162000000, 1710000000) + id * 7919 % 200003) ts"
                + " FROM range(0, 6000, 1, 1)",
            6_000));
    for (String key : List.of("date_trunc('HOUR', ts)", "date_trunc('DAY', ts)", "dayofweek(ts)")) {
      Run run =
          lake.check(
              "SELECT %1$s, count(*), min(ts), max(ts) FROM times GROUP BY %1$s".formatted(key));
      assertThat(run.metric("rowsAggregated")).isEqualTo(6_000);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT g, sum(big), sum(large + 40), sum(big * big), avg(big) FROM edges GROUP BY g",
        "SELECT g, sum(huge), avg(huge), sum(wide), avg(wide), sum(narrow * narrow) FROM edges GROUP BY g",
        "SELECT sum(huge), sum(wide), sum(narrow), avg(narrow), sum(narrow + wide) FROM edges",
        "SELECT g, sum(d), min(d), max(d), sum(zero), min(zero), max(zero) FROM edges GROUP BY g",
        "SELECT d, zero, count(*) FROM edges GROUP BY d, zero",
        "SELECT g, sum(nothing), avg(nothing), max(nothing), count(nothing) FROM edges GROUP BY g",
        "SELECT sum(big), sum(wide), avg(d), max(letter), count(*) FROM edges WHERE g + large = 1",
        "SELECT g, sum(big) FROM edges WHERE g + large = 1 GROUP BY g"
      })
  void overflowsNansZerosAndEmptyInputComeOutAsInSpark(String query) {
    assertThat(lake.set("spark.sql.ansi.enabled", false).check(query).explain())
        .contains("PagePartials");
  }

  @ParameterizedTest
  @CsvSource({
    "sum(big), ARITHMETIC_OVERFLOW",
    "max(large + 40), ARITHMETIC_OVERFLOW",
    "sum(huge), ARITHMETIC_OVERFLOW",
    "sum(huge * 10), NUMERIC_VALUE_OUT_OF_RANGE"
  })
  void raisesSparksErrorsUnderAnsi(String measure, String condition) {
    lake.set("spark.sql.ansi.enabled", true);
    Unsorted.assertBothFail(lake, "SELECT g, " + measure + " FROM edges GROUP BY g", condition);
  }

  @Test
  void doesNotEvaluateTheOtherOperandOfANull() {
    lake.set("spark.sql.ansi.enabled", true);
    assertThat(
            lake.check("SELECT sum(nothing * CAST(letter AS INT)) FROM edges")
                .metric("rowsAggregated"))
        .isEqualTo(40);
  }

  @Test
  void leavesItToSparkWhichTextsAreOneUnderACollation() {
    assumeTrue(Lake.isAtLeast("4.0"));
    Run run = lake.check("SELECT count(*) FROM edges GROUP BY letter COLLATE UTF8_LCASE");
    assertThat(run.rows()).hasSize(2);
    assertThat(run.metric("rowsAggregated")).isEqualTo(40);
    lake.check("SELECT g, lower(min(letter COLLATE UTF8_LCASE)) FROM edges GROUP BY g");
  }

  @Test
  void flushesGroupsThatPayAndStepsAsideFromThoseThatDoNot() {
    lake.set("spark.skim.pagePartials.maxBytes", "32k")
        .set("spark.sql.parquet.columnarReaderBatchSize", 500);
    String query = "SELECT %1$s, sum(amount), avg(quantity), max(hash) FROM t GROUP BY %1$s";
    Run clustered = lake.check(query.formatted("id DIV 7"));
    assertThat(clustered.metric("rowsAggregated")).isEqualTo(Unsorted.ROWS);
    assertThat(clustered.metric("numOutputRows"))
        .isBetween(clustered.rows().size() + 1L, clustered.rows().size() + 40L);
    Run scattered = lake.check(query.formatted("scattered, url"));
    assertThat(scattered.metric("rowsAggregated")).isEqualTo(500);
  }

  @Test
  void accountsItsGroupsToTheTask() {
    JavaRDD<Long> held =
        lake.check("SELECT grows, count(*) FROM t GROUP BY grows")
            .nodes("SkimScan")
            .get(0)
            .executeColumnar()
            .toJavaRDD()
            .map(batch -> TaskContext.get().taskMemoryManager().getMemoryConsumptionForThisTask());
    assertThat(held.first()).isBetween(10_000L * "https://12345/item".length(), 16L << 20);
  }

  @Test
  void worksUnderReplaceParquetAndWithoutGeneratedCodeAndHasASwitch() {
    lake.set("spark.sql.codegen.wholeStage", false);
    lake.skim().conf().set("spark.skim.replaceParquet", true);
    String query =
        "SELECT upper(kind), sum(amount) FROM parquet.`%s` WHERE url LIKE '%%1%%' GROUP BY 1"
            .formatted(Unsorted.TABLE);
    Run run = lake.check(query);
    assertThat(List.of("rowsAggregated", "entriesTested", "entriesComputed", "valuesDecoded"))
        .allMatch(metric -> run.metric(metric) > 0);
    lake.set("spark.skim.pagePartials.enabled", false);
    assertThat(lake.check(query).metric("rowsAggregated")).isZero();
  }
}
