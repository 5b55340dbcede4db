package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static io.skim.spark.testing.Tables.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A dimension's keys go into the broadcast of another, whose keys then prune the large table. */
class SnowflakeJoinKeysTest {
  private static final String PAIR = "WITH pair AS (SELECT day64 FROM days WHERE pair = 1) ";
  private static final String CHAIN =
      "SELECT id FROM events JOIN orders ON id = event_id JOIN pair ON batch = day64";

  private final Lake lake =
      Tables.lake()
          .set("spark.skim.joinKeys.shuffles.minScanBytes", "1m")
          .set("spark.sql.codegen.wholeStage", false)
          .set("spark.sql.codegen.factoryMode", "NO_CODEGEN");

  @Test
  @Tag("every-line")
  void prunesThroughADimensionThatHasNoFilterOfItsOwn() {
    Run run = lake.warm(PAIR + CHAIN);

    assertThat(run.rows()).hasSize(20);
    assertThat(run.files(EVENTS)).as(run::explain).isEqualTo(2);
    assertThat(run.opened(ORDERS)).hasSize(1);
    assertThat(run.opened(Tables.DAYS)).hasSize(1);
  }

  @Test
  void prunesThroughTwoDimensions() {
    Run run =
        lake.warm(
            """
            SELECT id FROM events JOIN orders ON id = event_id JOIN days a ON batch = a.day
            JOIN days b ON a.pair = b.day WHERE b.day64 = 4
            """);

    assertThat(run.rows()).hasSize(20);
    assertThat(run.files(EVENTS)).as(run::explain).isEqualTo(2);
    assertThat(run.opened(ORDERS)).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "events JOIN orders ON id = event_id LEFT JOIN pair ON batch = day64",
        "events JOIN orders ON id = event_id FULL JOIN pair ON batch = day64",
        "events LEFT JOIN orders ON id = event_id JOIN pair ON nvl(batch, 2) = day64",
        "events JOIN orders ON id = event_id JOIN (SELECT day64 FROM days) ON batch = day64"
      })
  void holdsNoBroadcastBackWhereThatIsWrongOrCannotPay(String from) {
    Run run = lake.warm(PAIR + "SELECT count(*), sum(n) FROM " + from);

    assertThat(run.explain()).doesNotContain("SkimAwaitKeys");
    assertThat(run.files(EVENTS)).isEqualTo(EVENT_FILES);
  }

  @Test
  void holdsNoBroadcastBackForASmallScan() {
    Run run = lake.set("spark.skim.joinKeys.shuffles.minScanBytes", "1g").warm(PAIR + CHAIN);

    assertThat(run.explain()).doesNotContain("SkimAwaitKeys");
  }

  @Test
  void leavesABroadcastThatAnotherPartOfTheQueryShares() {
    Run run =
        lake.warm(
            PAIR
                + CHAIN
                + " UNION ALL SELECT n FROM events JOIN orders ON user_id = event_id"
                + " WHERE batch IS NOT NULL AND batch > n");

    assertThat(run.explain()).contains("may reuse this scan's broadcast");
    assertThat(run.opened(ORDERS)).hasSize(1);
  }

  @Test
  void leavesABroadcastThatSparkPrunesPartitionsBy() {
    Run run =
        lake.warm(
            PAIR
                + """
                SELECT id FROM events JOIN (SELECT * FROM orders WHERE batch < 4) ON day = batch
                JOIN pair ON event_id DIV 100 = day64
                """);

    assertThat(run.explain()).contains("SubqueryBroadcast").doesNotContain("SkimAwaitKeys");
    assertThat(run.files(EVENTS)).isEqualTo(16);
  }
}
