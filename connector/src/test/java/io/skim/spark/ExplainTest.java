package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import org.apache.spark.sql.execution.ui.SQLAppStatusStore;
import org.apache.spark.sql.execution.ui.SQLExecutionUIData;
import org.apache.spark.sql.execution.ui.SQLPlanMetric;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExplainTest {
  private final Lake lake = Tables.lake();

  private String explain(String query) {
    return lake.skim().sql("EXPLAIN " + query).first().getString(0);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void showsFiltersAndAggregatesWithoutOpeningAFile(boolean rules) {
    lake.set("spark.skim.rules.enabled", rules);
    Lake.forgetFooters();
    CountingFileSystem.drain();

    String filters = explain("SELECT name FROM events WHERE day = 3 AND id > 1300");
    String aggregate = explain("FORMATTED SELECT day, count(*), max(id) FROM events GROUP BY day");
    String join = explain("SELECT sum(n) FROM events JOIN orders ON id = event_id WHERE batch = 7");

    assertThat(filters)
        .contains("(day = 3)]", "(id > 1300)]", "at most 1 of 10 partitions, 4 of 40 files");
    assertThat(aggregate)
        .contains("PushedAggregation: [", "COUNT(*)", "MAX(id)", "PushedGroupBy: [day]");
    assertThat(join)
        .contains(
            rules ? "the join on id = event_id may give keys" : "RuntimeFilters: [dynamicpruning");
    assertThat(CountingFileSystem.drain()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void showsWhatWasKeptInThePlanAndTheUi(boolean rules)
      throws TimeoutException, InterruptedException {
    String plan =
        lake.set("spark.skim.rules.enabled", rules)
            .warm("SELECT name FROM events WHERE id > 3450")
            .explain();

    assertThat(plan)
        .containsPattern(
            "Kept: 2 of 10 partitions, 6 of 40 files, 6 of 40 row groups, [\\d.]+ KiB of [\\d.]+ KiB");
    assertThat(lastMetricsInTheUi())
        .containsEntry("partitions kept", "2")
        .containsEntry("files kept", "6")
        .containsEntry("files in total", "40")
        .containsEntry("row groups kept of those judged", "6")
        .containsKeys("bytes kept, in all columns", "bytes read", "bytes in total");
  }

  private Map<String, String> lastMetricsInTheUi() throws TimeoutException, InterruptedException {
    lake.skim().sparkContext().listenerBus().waitUntilEmpty();
    SQLAppStatusStore store = lake.skim().sharedState().statusStore();
    SQLExecutionUIData last = store.executionsList().last();
    Map<Object, String> values = Scala.javaMap(store.executionMetrics(last.executionId()));
    Map<String, String> byName = new HashMap<>();
    for (SQLPlanMetric metric : Scala.<SQLPlanMetric>list(last.metrics())) {
      if (values.containsKey(metric.accumulatorId())) {
        byName.put(metric.name(), values.get(metric.accumulatorId()));
      }
    }
    return byName;
  }

  @Test
  void saysWhyAnAggregateIsNotPushed() {
    assertThat(explain("SELECT sum(id) FROM events"))
        .contains("PagePartials: [sum(id)]")
        .doesNotContain("not pushed");
    assertThat(explain("SELECT stddev(id) FROM events")).contains("not pushed: it has stddev");
    assertThat(explain("SELECT sum(id) FROM events WHERE size(xs) > 0"))
        .contains("Spark applies a filter after the scan");
    lake.set("spark.skim.pagePartials.enabled", false);
    assertThat(explain("SELECT sum(id) FROM events")).contains("not pushed: footers have no sum");
    assertThat(explain("SELECT n, count(*) FROM events GROUP BY n"))
        .contains("n, which is no partition column");
    assertThat(explain("SELECT count(xs) FROM events")).contains("no statistics for COUNT(xs)");
  }

  @Test
  void namesTheCureForInt96() {
    lake.set("spark.sql.parquet.outputTimestampType", "INT96");
    Path table = lake.write("SELECT timestamp_seconds(id) ts FROM range(0, 10, 1, 1)", 5);
    lake.view("t", table);
    String cure = "spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS";

    assertThat(explain("SELECT max(ts) FROM t")).contains(cure);
    assertThat(explain("SELECT * FROM t WHERE to_date(ts) = DATE '1970-01-01'")).contains(cure);
    assertThat(explain("SELECT count(ts) FROM t")).doesNotContain(cure);
    assertThat(explain("SELECT max(ts) FROM events")).doesNotContain(cure);

    lake.set("spark.skim.indexLocation", Lake.directory());
    String lookup = "SELECT * FROM t WHERE ts = timestamp_seconds(7)";
    String advised = explain(lookup);
    lake.skim().sql(advised.substring(advised.indexOf("ANALYZE TABLE")));
    assertThat(explain(lookup)).contains("Index: found").doesNotContain("INT96");
    Run run = lake.check(lookup);
    assertThat(run.files(table)).isOne();
    assertThat(run.explain()).contains("Index: used for 2 of 2 files").doesNotContain("INT96");
  }

  @Test
  void listsAsPushedOnlyTheFiltersThatCanSkip() {
    assertThat(
            explain(
                "SELECT n FROM events WHERE year(dt) = 2024 AND array_contains(xs, 1L) AND maybe IS NOT NULL"))
        .containsPattern("PushedFilters: \\[\\(year\\(dt\\) = 2024\\), isnotnull\\(maybe\\)]")
        .contains("the filter on xs skips no file", "skim_explain")
        .doesNotContain("Advice");
    assertThat(explain("SELECT stddev(n) FROM events WHERE id = 1 OR length(name) = 3"))
        .containsPattern(
            "PushedFilters: \\[].*Notes: \\[the filter on name .*not pushed.*Advice: Compare");
  }

  @Test
  void countsOnlyTheRowGroupsThatItKnowsAndTheBytesThatItRead() {
    Run sampled = lake.cold("SELECT n FROM events WHERE user_id = 2000");
    assertThat(sampled.explain())
        .containsPattern("40 of 40 files, [\\d.]+ KiB")
        .contains("user_id are scattered");
    assertThat(lake.check("SELECT n FROM events WHERE day = 1 AND id > 650").explain())
        .contains("2 of 40 files, 2 row groups");

    Path wide =
        lake.write("SELECT id, sha2(string(id), 256) hash FROM range(0, 1000, 1, 1)", 1_000);
    long size = Disk.files(wide).get(0).toFile().length();
    Run narrow = lake.view("t", wide).check("SELECT id FROM t");
    assertThat(narrow.metric("bytesRead")).isBetween(2_000L, size / 4);
    assertThat(narrow.explain()).containsPattern("in all columns, Read: [\\d.]+ KiB");
    assertThat(lake.check("SELECT * FROM t").metric("bytesRead")).isBetween(size * 9 / 10, size);
  }

  @Test
  void keepsCredentialsOutOfPlans() {
    lake.view("t", reader -> reader.option("fs.s3a.secret.key", "hunter2"), EVENTS.toString());

    assertThat(explain("EXTENDED SELECT * FROM t WHERE id = 1"))
        .contains("SkimScan")
        .doesNotContain("hunter2");
    assertThat(lake.skim().sql("SELECT count(*) FROM t").queryExecution().executedPlan().toJSON())
        .contains("SkimScanExec")
        .doesNotContain("hunter2");
  }
}
