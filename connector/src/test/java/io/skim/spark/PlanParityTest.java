package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.AdaptiveOrNot;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Plans;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.HashJoin;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A query over skim gets all that Spark would do for it over {@code "parquet"}. */
class PlanParityTest {
  private static final String RULES = "spark.skim.rules.enabled";
  private static final String STAR =
      """
      SELECT sum(amount) FROM days d JOIN events e ON e.day = d.day JOIN orders ON id = event_id
      WHERE pair = 2 AND batch > 3 AND n > 5
      """;

  private final Lake lake = Tables.lake();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT a.id, b.name FROM events a JOIN events b ON a.id = b.user_id WHERE a.day = 1",
        // One shuffle feeds both sides.
        """
        WITH e AS (SELECT id, sum(amount) s FROM events GROUP BY id)
        SELECT s FROM e JOIN orders ON id = event_id WHERE batch = 7
        UNION ALL SELECT s FROM e JOIN orders ON id = event_id WHERE batch = 9
        """,
        // The same, once Spark has dropped a pruning filter that no broadcast answers.
        """
        WITH e AS (SELECT day, id, sum(amount) s FROM events WHERE day >= 0 GROUP BY day, id)
        SELECT s FROM e JOIN orders ON id = event_id WHERE batch = 7
        UNION ALL SELECT /*+ MERGE(d) */ s FROM e JOIN days d USING (day) WHERE pair = 1 AND id IS NOT NULL
        """,
        // A shuffle above a pruned scan is reused.
        """
        WITH e AS (SELECT user_id, sum(amount) s FROM events JOIN orders ON id = event_id WHERE batch = 7 GROUP BY 1)
        SELECT /*+ MERGE(a) */ a.s, b.s FROM e a JOIN e b USING (user_id)
        """,
        // A dimension that is itself a join prunes partitions.
        """
        SELECT /*+ BROADCAST(x) */ sum(amount) FROM events e
        JOIN (SELECT day FROM orders JOIN days ON event_id = day64 WHERE pair = 0) x USING (day)
        """,
        // Subqueries are merged and reused.
        """
        SELECT id, (SELECT sum(amount) FROM events), (SELECT avg(score) FROM events) FROM events
        WHERE score > (SELECT avg(score) FROM events)
        """
      })
  void getsTheSameJoinsExchangesAndSubqueries(String query) {
    assertSamePlan(query);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        // Spark's pruning filter holds a copy of a dimension that is pruned at two depths.
        """
        WITH sub AS (SELECT /*+ BROADCAST(days) */ batch FROM orders SEMI JOIN days ON event_id = day64 AND pair = 0),
          dim AS (SELECT /*+ BROADCAST(sub) */ day FROM days JOIN sub ON pair = batch + 1)
        SELECT /*+ BROADCAST(dim) */ sum(amount) FROM events JOIN dim USING (day)
        """,
        // A shuffle is reused above a scan that is pruned by a dimension that could be pruned too.
        """
        WITH dim AS (SELECT /*+ BROADCAST(orders) */ day FROM days SEMI JOIN orders ON day64 = event_id AND batch = 0),
          e AS (SELECT /*+ BROADCAST(dim) */ user_id, sum(n) s FROM events JOIN dim USING (day) GROUP BY 1)
        SELECT /*+ MERGE(a) */ a.s, b.s FROM e a JOIN e b USING (user_id)
        """,
        // The same, where it is Spark that prunes the dimension.
        """
        WITH dim AS (SELECT /*+ BROADCAST(days) */ id k FROM events p SEMI JOIN days ON p.day = days.day AND pair = 0),
          e AS (SELECT /*+ BROADCAST(dim) */ user_id, sum(n) s FROM events JOIN dim ON id = k GROUP BY 1)
        SELECT /*+ MERGE(a) */ a.s, b.s FROM e a JOIN e b USING (user_id)
        """,
        // The same pruned subquery stands twice.
        """
        WITH keys AS (SELECT /*+ BROADCAST(days) */ event_id FROM orders JOIN days ON batch = day WHERE pair = 0),
          total AS (SELECT /*+ BROADCAST(keys) */ sum(n) FROM events JOIN keys ON id = event_id)
        SELECT day FROM days WHERE day < (SELECT * FROM total)
        UNION ALL SELECT batch FROM orders WHERE event_id > (SELECT * FROM total)
        """
      })
  void keepsTheCopiesOfAPrunedJoinEqual(String query) {
    assertSamePlan(query);
  }

  @Test
  @Tag("every-line")
  void getsTheSamePlanForAStarJoin() {
    assertSamePlan(STAR);
  }

  @Test
  void getsTheSamePlanForAStarJoinWithoutTheRules() {
    lake.set(RULES, false);

    assertSamePlan(STAR);
  }

  @ParameterizedTest(name = "rules {0}")
  @ValueSource(booleans = {true, false})
  void getsTheBloomFilterOfAShuffleJoin(boolean rules) {
    lake.set(RULES, rules)
        .set("spark.sql.autoBroadcastJoinThreshold", -1)
        .set("spark.sql.optimizer.runtime.bloomFilter.applicationSideScanSizeThreshold", "1k");

    Run run =
        assertSamePlan("SELECT name FROM events JOIN orders ON id = event_id WHERE batch = 7");

    assertThat(run.explain()).contains("might_contain");
  }

  @ParameterizedTest(name = "rules {0}")
  @ValueSource(booleans = {true, false})
  @Tag("every-line")
  void estimatesTheSameSizes(boolean rules) {
    lake.set(RULES, rules);

    for (String query :
        List.of(
            "SELECT * FROM events",
            "SELECT id FROM events",
            "SELECT name, day FROM events WHERE id > 5",
            "SELECT st.x FROM events WHERE day = 3",
            "SELECT seen FROM orders")) {
      assertThat(size(lake.skim(), query))
          .as(query)
          .isBetween(size(lake.truth(), query) - 2, size(lake.truth(), query) + 2);
    }
  }

  private static long size(SparkSession session, String query) {
    return session.sql(query).queryExecution().optimizedPlan().stats().sizeInBytes().longValue();
  }

  private Run assertSamePlan(String query) {
    Run skim = null;
    for (boolean adaptive : new boolean[] {true, false}) {
      lake.set(AdaptiveOrNot.SETTING, adaptive);
      Run parquet = Lake.run(lake.truth().sql(query));
      skim = Lake.run(lake.skim().sql(query));
      String plans = skim.explain() + "\n" + parquet.explain();

      assertThat(skim.rows().stream().sorted().toList())
          .isEqualTo(parquet.rows().stream().sorted().toList());
      assertThat(work(skim)).as(() -> plans).isEqualTo(work(parquet));
      // A scan that has waited for a join to become a broadcast is not shuffled.
      int shuffles = parquet.nodes("Exchange").size();
      assertThat(skim.nodes("Exchange"))
          .as(() -> plans)
          .hasSizeBetween(adaptive ? shuffles - 1 : shuffles, shuffles);
      assertThat(skim.files(EVENTS)).as(() -> plans).isLessThanOrEqualTo(parquet.files(EVENTS));
    }
    return skim;
  }

  /** The joins, and the broadcasts and subqueries that are run and not reused. */
  private static List<String> work(Run run) {
    List<String> work = new ArrayList<>();
    for (SparkPlan node : Plans.all(run.plan())) {
      if (node instanceof HashJoin join) {
        work.add(node.nodeName() + " " + join.buildSide());
      } else if (node instanceof BaseJoinExec
          || node instanceof BroadcastExchangeExec
          || node instanceof SubqueryExec) {
        work.add(node.nodeName());
      }
    }
    work.sort(null);
    return work;
  }
}
