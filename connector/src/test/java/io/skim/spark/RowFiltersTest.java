package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.AdaptiveOrNot;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import io.skim.spark.testing.Unsorted;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows are filtered in the scan, on dictionary entries where there are any. */
class RowFiltersTest {
  private final Lake lake = Unsorted.lake();

  private Run exactly(String filter) {
    Run run = lake.check("SELECT id, hash, extras FROM t WHERE " + filter);
    assertThat(run.nodes("Filter")).as(run.explain()).isEmpty();
    assertThat(run.metric("numOutputRows")).isEqualTo(run.rows().size());
    return run;
  }

  @ParameterizedTest
  @Tag("every-line")
  @ValueSource(
      strings = {
        "%s LIKE '%%//1%%'",
        "%s RLIKE '/[23]7/'",
        "upper(%s) = 'HTTPS://7/ITEM'",
        "coalesce(%s, 'x') IN ('x', 'https://8/item')",
        "length(%s) + day = 15"
      })
  void testsEachEntryOnceAndPlainPagesRowByRow(String filter) {
    Run coded = exactly(filter.formatted("url"));
    assertThat(coded.rows()).isNotEmpty();
    assertThat(coded.metric("entriesTested")).isBetween(1L, 2L * Unsorted.URL_ENTRIES);
    Run overflowed = exactly(filter.formatted("grows"));
    assertThat(overflowed.rows()).isNotEmpty();
    assertThat(overflowed.metric("entriesTested")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "get_json_object(json, '$.a') = '3'",
        "array_contains(tags, 't17')",
        "device.os = 'os1' AND device.version < 2 AND tags IS NULL",
        "quantity * 50 < scattered AND scattered < 900",
        "(kind = 'k1' AND amount > 120) OR (ratio < 0.5 AND url LIKE '%3%')",
        "to_date(ts) = DATE '2024-03-11' AND hour(ts) = 3",
        "concat(kind, digits) = 'k1seven'",
        "scattered = (SELECT max(quantity) FROM t)"
      })
  void givesJustTheRowsThatPass(String filter) {
    assertThat(lake.check("SELECT id, hash, extras FROM t WHERE " + filter))
        .satisfies(
            run -> {
              assertThat(run.rows()).isNotEmpty();
              assertThat(run.nodes("Filter")).isEmpty();
              assertThat(run.metric("rowsSkippedLate")).isGreaterThan(Unsorted.ROWS / 3);
            });
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "url RLIKE '[a-z]{9}'",
        "lower(url) = 'none'",
        "coalesce(upper(kind), 'K1') = 'K9'",
        "array_contains(tags, 't95')"
      })
  void skipsARowGroupIfNoEntryPasses(String filter) {
    Run run = exactly(filter);
    assertThat(run.metric("rowGroupsSkipped")).isEqualTo(2);
    assertThat(run.metric("valuesDecoded")).isZero();
  }

  @Test
  void takesAMissingColumnAsOneEntry() {
    lake.view("t", reader -> reader.schema("id BIGINT, absent STRING"), Unsorted.TABLE.toString());
    Run run = lake.check("SELECT max(id) FROM t WHERE upper(coalesce(absent, 'x')) = 'X'");
    assertThat(run.rows()).containsExactly("[19999]");
    assertThat(run.metric("entriesTested")).isEqualTo(2);
  }

  @Test
  void decodesEachColumnOnceAndTheOthersOnlyForRowsThatPass() {
    Run run = lake.check("SELECT url, hash, id FROM t WHERE url LIKE '%//7/%'");
    assertThat(run.metric("valuesDecoded")).isEqualTo(Unsorted.ROWS + 2L * run.rows().size());
  }

  @Test
  void runsTheTermThatDropsMostFirst() {
    lake.set("spark.sql.parquet.columnarReaderBatchSize", 100);
    Run run =
        lake.check(
            "SELECT id FROM t WHERE hash NOT LIKE '%abc%' AND scattered % 1 = 0 AND quantity = 7");
    // In the query's order the first and the last would each be decoded for nearly every row.
    assertThat(run.metric("valuesDecoded")).isLessThan(Unsorted.ROWS * 3 / 2);
  }

  @Test
  @Tag("every-line")
  void neverRunsATermThatCanThrowAheadOfItsGuard() {
    lake.set("spark.sql.ansi.enabled", true).set("spark.sql.parquet.columnarReaderBatchSize", 100);
    assertThat(exactly("digits RLIKE '^[0-9]+$' AND CAST(digits AS INT) > 18").rows()).isNotEmpty();
    assertThat(exactly("id % 7 <> 6 AND CAST(digits AS INT) > 18").rows()).isNotEmpty();
    // Spark 4.3 works a repeated cast out ahead of its guard, so it is no truth for this one.
    String twice = "id % 7 = 6 OR (CAST(digits AS INT) > 2 AND CAST(digits AS INT) < 5)";
    assertThat(lake.skim().table("t").where(twice).count())
        .isEqualTo(lake.truth().table("t").where("digits IN ('seven', '3', '4')").count());
    // This guard stays with Spark, since it reads a map.
    assertThat(
            lake.check("SELECT id FROM t WHERE extras['m'] % 7 <> 6 AND CAST(digits AS INT) > 18")
                .rows())
        .isNotEmpty();
    lake.set("spark.skim.rules.enabled", false);
    lake.check("SELECT id FROM t WHERE id % 7 <> 6 AND CAST(digits AS INT) > 18");
  }

  @Test
  void raisesSparksErrorForARowThatGetsThereAndBlamesNoFile() {
    lake.set("spark.sql.ansi.enabled", true).set("spark.sql.files.ignoreCorruptFiles", true);
    Unsorted.assertBothFail(
        lake, "SELECT id FROM t WHERE CAST(digits AS INT) > 5", "CAST_INVALID_INPUT");
    assertThat(
            lake.check("SELECT id FROM t WHERE day = 0 AND CAST(digits AS INT) > 5 LIMIT 1").rows())
        .containsExactly("[1]");
  }

  @Test
  void leavesRandomFiltersTheirRows() {
    Run run = lake.check("SELECT id FROM t WHERE rand(7) < 0.5 AND quantity = 3");
    assertThat(run.metric("rowsSkippedLate")).isZero();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void filtersRowsByJoinKeysUntilMostPass(boolean adaptive) {
    lake.set(AdaptiveOrNot.SETTING, adaptive);
    String join =
        "SELECT /*+ BROADCAST(k) */ count(hash) FROM t JOIN"
            + " (SELECT id k FROM range(20011) WHERE id %% 100 %s 7) k ON scattered = k";
    assertThat(lake.check(join.formatted("=")).metric("rowsSkippedByKeys"))
        .isBetween(19_700L, 19_900L);
    Path twice = Disk.copyOf(Unsorted.TABLE);
    for (int copy = 0; copy < 6; copy++) {
      Disk.copy(Disk.files(Unsorted.TABLE).get(0), twice.resolve("day=0/" + copy + ".parquet"));
    }
    // One row in a hundred fails, and testing stops after 32,768 of 80,000.
    assertThat(lake.view("t", twice).check(join.formatted("<>")).metric("rowsSkippedByKeys"))
        .isBetween(300L, 400L);
  }

  @Test
  @Tag("every-line")
  void appliesSparksOwnBloomFilter() {
    lake.set("spark.sql.autoBroadcastJoinThreshold", -1)
        .set("spark.skim.joinKeys.enabled", false)
        .set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", 1)
        .view("orders", Tables.ORDERS);
    Run run =
        lake.check("SELECT max(hash) FROM t JOIN orders ON scattered = event_id WHERE batch = 7");
    assertThat(run.explain()).contains("might_contain");
    assertThat(run.metric("rowsSkippedByKeys")).isGreaterThan(19_000);
  }

  @Test
  void filtersWhatSparkPushesWithTheRulesOff() {
    Run run =
        lake.set("spark.skim.rules.enabled", false)
            .check("SELECT hash FROM t WHERE url LIKE '%//7/%' AND quantity < 19");
    assertThat(run.metric("entriesTested")).isPositive();
    assertThat(run.metric("numOutputRows")).isLessThan(Unsorted.ROWS / 40);
  }

  @ParameterizedTest
  @CsvSource({
    "decoder, valuesDecoded",
    "dictionaryFilters, entriesTested",
    "lateMaterialization, rowsSkippedLate"
  })
  void eachPartHasASwitch(String name, String metric) {
    String query = "SELECT * FROM t WHERE url LIKE '%//7/%' AND array_contains(tags, 't9')";
    assertThat(lake.check(query).metric(metric)).isPositive();
    assertThat(lake.set("spark.skim." + name + ".enabled", false).check(query).metric(metric))
        .isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"scattered DESC", "grows DESC", "url NULLS LAST", "amount", "ratio", "ts"})
  void keepsAThresholdForTheFirstRowsOfASort(String order) {
    lake.set("spark.sql.parquet.columnarReaderBatchSize", 500);
    String query = "SELECT * FROM t WHERE kind <> 'k1' ORDER BY " + order + ", id LIMIT 5";
    Run run = lake.check(query);
    assertThat(run.metric("numOutputRows")).isLessThan(Unsorted.ROWS / 9);
    assertThat(run.metric("rowsSkippedByThreshold")).isPositive();
    assertThat(
            lake.set("spark.skim.topN.threshold.enabled", false)
                .check(query)
                .metric("rowsSkippedByThreshold"))
        .isZero();
  }

  @Test
  void aThresholdSkipsRowGroupsAndPages() {
    // With this filter and so few files, the driver knows no cut-off.
    Run run = lake.check("SELECT hash FROM t WHERE kind = 'k1' ORDER BY id LIMIT 5");
    Run reversed = lake.check("SELECT hash FROM t WHERE kind = 'k1' ORDER BY id DESC LIMIT 5");
    assertThat(run.metric("rowGroupsSkipped") + reversed.metric("rowGroupsSkipped")).isEqualTo(1);
  }
}
