package io.skim.spark;

import static io.skim.spark.testing.AdaptiveOrNot.check;
import static io.skim.spark.testing.AdaptiveOrNot.opens;
import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.rules.analysis.MakeRefreshable;
import io.skim.spark.internal.rules.optimizer.TakeOverScans;
import io.skim.spark.internal.rules.runtime.RelinkPreparedPlan;
import io.skim.spark.internal.rules.runtime.SkimStrategy;
import io.skim.spark.testing.AdaptiveOrNot;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.execution.QueryExecution;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SessionRulesTest {
  private static final String QUERY =
      """
      SELECT id FROM events JOIN orders ON id = event_id
      WHERE batch IN (7, 30) AND n < (SELECT max(day64) * 100 FROM days)
      """;

  private final Lake lake = Tables.lake();

  /** The table in docs/pruning.md. The counts are for Spark up to 4.1, and for later lines. */
  @ParameterizedTest(name = "{2}")
  @Tag("every-line")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
           1 |  1 | WHERE st.x = 5
           3 |  3 | WHERE to_date(ts) = DATE '2024-01-02'
          40 | 40 | WHERE year(dt) = 2025
           4 |  4 | WHERE day = 5
          40 | 40 | WHERE pmod(day, 7) = 5
           8 |  8 | JOIN days USING (day) WHERE pair = 2
           1 |  1 | JOIN orders ON id = event_id WHERE batch = 7
          40 | 40 | JOIN orders ON st.x = event_id WHERE batch = 7
          40 | 40 | e JOIN days d ON e.day = d.day64 WHERE pair = 2
          40 |  4 | WHERE day = (SELECT max(day) FROM days)
          40 |  4 | WHERE day = (SELECT max(day64) FROM days)
          40 |  1 | WHERE id = (SELECT max(day64) FROM days)
          40 | 40 | WHERE ts >= (SELECT max(seen) FROM orders) - INTERVAL '1' MINUTE
          """)
  void prunesWhatDataSourceV2AllowsWithoutTheRules(int before42, int since42, String tail) {
    check(
        lake.set("spark.skim.rules.enabled", false),
        "SELECT * FROM events " + tail,
        run -> {
          assertThat(run.nodes("SkimScan")).isEmpty();
          assertThat(run.files(EVENTS))
              .as("files")
              .isEqualTo(Lake.isAtLeast("4.2") ? since42 : before42);
        });
  }

  @Test
  @Tag("every-line")
  void prunesThroughAShuffleJoinButNotByAClaimedFilterWithoutTheRules() {
    lake.set("spark.skim.rules.enabled", false)
        .view("pairs", lake.write("SELECT day, pair FROM days", 100, "pair"));
    String merged = "SELECT /*+ MERGE(days) */ id FROM events JOIN days USING (day) WHERE pair = 2";

    opens(lake, 40, "SELECT id FROM events JOIN pairs USING (day) WHERE pair = 2");
    opens(lake, 40, merged);
    opens(
        lake.set("spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly", false),
        8,
        merged);
  }

  @Test
  void prunesTheSameWithTheRulesInstalledTwice() {
    SparkSession shared = SparkSession.getDefaultSession().get();
    SparkSession.clearActiveSession();
    SparkSession.clearDefaultSession();
    SparkSession twice;
    try {
      twice = SparkSession.builder().withExtensions(new SkimExtensions()).getOrCreate();
    } finally {
      SparkSession.setDefaultSession(shared);
    }
    twice.conf().set("spark.sql.autoBroadcastJoinThreshold", "8k");
    twice.read().format("skim").load(EVENTS.toString()).createOrReplaceTempView("events");
    twice.read().format("skim").load(Tables.DAYS.toString()).createOrReplaceTempView("days");
    twice.read().format("skim").load(Tables.ORDERS.toString()).createOrReplaceTempView("orders");

    assertThat(twice.sessionState().planner().strategies().count(SkimStrategy.class::isInstance))
        .isEqualTo(2);
    twice.sql(QUERY).collectAsList();
    for (boolean adaptive : new boolean[] {true, false}) {
      Run once = lake.set(AdaptiveOrNot.SETTING, adaptive).check(QUERY);
      twice.conf().set(AdaptiveOrNot.SETTING, adaptive);
      SparkSession.setActiveSession(twice);
      Run run = Lake.run(twice.sql(QUERY));

      assertThat(run.rows()).hasSize(10).isEqualTo(once.rows());
      assertThat(run.files(EVENTS)).isOne();
      assertThat(run.nodes("SubqueryBroadcast")).hasSize(adaptive ? 0 : 1);
    }
  }

  @Test
  void leavesAPlanWithNoSkimScanUntouched() {
    QueryExecution query = lake.truth().sql(QUERY + " LIMIT 5").queryExecution();
    LogicalPlan optimized = query.optimizedPlan();
    LogicalPlan linked = query.sparkPlan().logicalLink().get();

    assertThat(new MakeRefreshable().apply(query.analyzed())).isSameAs(query.analyzed());
    assertThat(new TakeOverScans().apply(optimized)).isSameAs(optimized);
    assertThat(new SkimStrategy().apply(new ReturnAnswer(optimized)).isEmpty()).isTrue();
    assertThat(new SkimStrategy().apply(optimized).isEmpty()).isTrue();
    assertThat(new RelinkPreparedPlan().apply(query.sparkPlan()).logicalLink().get())
        .isSameAs(linked);
    assertThat(query.executedPlan().toString()).doesNotContain("dynamicpruning", "Skim");
  }
}
