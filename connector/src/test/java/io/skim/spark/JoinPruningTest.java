package io.skim.spark;

import static io.skim.spark.testing.AdaptiveOrNot.check;
import static io.skim.spark.testing.AdaptiveOrNot.opens;
import static io.skim.spark.testing.Tables.DAYS;
import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skim.spark.testing.AdaptiveOrNot;
import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.functions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Join keys reach the scan. The view {@code few} has ten orders, whose events are in one file. */
class JoinPruningTest {
  private static final String BROADCAST_ONLY =
      "spark.sql.optimizer.dynamicPartitionPruning.reuseBroadcastOnly";
  private static final String FEW = "WITH few AS (SELECT * FROM orders WHERE batch = 7) ";
  private static final String BY_ID = FEW + "SELECT id FROM events JOIN few ON id = event_id";

  private static final String KEYS = "RuntimeFilters: [dynamicpruningexpression(";

  private final Lake lake = Tables.lake();

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
           1 | id FROM events JOIN few ON id = event_id
           1 | id FROM few JOIN events ON event_id = id
           1 | id FROM events JOIN few ON n = event_id
           1 | id FROM events JOIN few ON st.x = event_id
           1 | id FROM events JOIN few ON f = double(event_id)
           1 | id FROM events JOIN few ON n = CAST(event_id AS DECIMAL(22, 1))
           1 | id FROM events JOIN few ON name = format_string('n%05d', event_id)
           1 | id FROM events JOIN few ON dt = date_trunc('day', seen) + INTERVAL '70' DAY
           4 | id FROM events e JOIN days d ON e.day = d.day64 WHERE d.day = 3
           1 | id FROM events JOIN orders ON id = event_id JOIN days d USING (day) WHERE batch IN (7, 30) AND pair = 0
           1 | id FROM events JOIN orders ON n = int(event_id) AND day = 8 - batch WHERE batch IN (7, 30)
           1 | id FROM events JOIN orders ON 8 - batch = day AND event_id = id WHERE batch IN (7, 30)
           0 | id FROM events JOIN orders ON id = event_id WHERE batch % 50 = 45
           0 | id FROM events e JOIN days d ON e.day = d.day WHERE pair % 50 = 45
          40 | id FROM events JOIN few ON st = named_struct('x', event_id, 'y', '1')
          40 | id FROM events JOIN few ON xs = array(event_id - 700)
           1 | id FROM (SELECT /*+ REPARTITION(3) */ id FROM events) JOIN few ON id = event_id
           1 | k, s FROM (SELECT id k, sum(amount) s FROM events GROUP BY id) JOIN few ON k = event_id
           1 | r FROM (SELECT id, rank() OVER (PARTITION BY id ORDER BY ts) r FROM events) JOIN few ON id = event_id
           2 | k FROM (SELECT id k FROM events WHERE day < 3 UNION ALL SELECT st.x FROM events WHERE n > 3900 OR n = 1) JOIN orders ON k = event_id WHERE batch IN (7, 39)
           1 | id FROM events JOIN (SELECT max(event_id) k FROM few GROUP BY event_id % 3) ON id = k
           1 | id FROM events LEFT SEMI JOIN few ON id = event_id
           1 | id FROM events WHERE id IN (SELECT event_id FROM few)
          40 | id FROM events LEFT ANTI JOIN few ON id = event_id
          40 | id FROM events WHERE id NOT IN (SELECT event_id FROM few)
          40 | id, batch FROM events LEFT JOIN few ON id = event_id
          40 | id, batch FROM events FULL JOIN few ON id = event_id
           1 | id FROM events JOIN few ON id <=> event_id + 1 WHERE id > 100
          40 | id FROM events JOIN few ON maybe <=> nullif(event_id + 1, 701)
           1 | id FROM events JOIN few ON maybe = nullif(event_id + 1, 701)
          """)
  void prunesByTheKeysOfTheOneBroadcast(int files, String query) {
    check(
        lake,
        FEW + "SELECT " + query,
        run -> {
          assertThat(run.files(EVENTS)).as("files").isEqualTo(files);
          assertReadsEachDimensionOnce(run);
        });
  }

  /** In each, dropping the rows with other keys before the operator would change its output. */
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT id k, 0 v FROM events ORDER BY user_id LIMIT 900
          SELECT id k, rank() OVER (PARTITION BY day ORDER BY ts) v FROM events
          SELECT max(id) - 9 k, count(*) v FROM events GROUP BY dt
          SELECT coalesce(id, 700) k, o.batch v FROM orders o LEFT JOIN events ON id = o.event_id * 11
          SELECT id k, count(*) v FROM events GROUP BY ROLLUP (id)
          """)
  void passesNoOperatorThatNeedsTheOtherRows(String input) {
    check(
        lake,
        FEW + "SELECT /*+ BROADCAST(few) */ k, v FROM (" + input + ") JOIN few ON k <=> event_id",
        run -> assertThat(run.rows()).isNotEmpty());
  }

  @Test
  @Tag("every-line")
  void prunesByPartitionAndDataKeysOfTwoBroadcasts() {
    check(
        lake,
        """
        SELECT id FROM orders JOIN events e ON n = event_id JOIN days d ON e.day = d.day64
        WHERE batch IN (7, 30) AND pair = 0
        """,
        run -> {
          assertThat(run.files(EVENTS)).as("files").isOne();
          assertReadsEachDimensionOnce(run);
        });
  }

  @ParameterizedTest(name = "{2} with reuseBroadcastOnly {0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          true  | 40 | id = event_id
          false |  1 | id = event_id
          true  | 40 | day = batch + event_id DIV 1000
          false |  4 | day = batch + event_id DIV 1000
          """)
  void prunesASortMergeJoinWithoutAdaptingOnlyIfTheKeysMayBeReadAgain(
      boolean only, int files, String on) {
    lake.set(AdaptiveOrNot.SETTING, false).set(BROADCAST_ONLY, only);

    Run run = lake.warm(FEW + "SELECT /*+ MERGE(few) */ id FROM events JOIN few ON " + on);

    assertThat(run.nodes("SortMergeJoin")).hasSize(1);
    assertThat(run.files(EVENTS)).as("files").isEqualTo(files);
    assertThat(run.opened(ORDERS)).hasSize(only ? 1 : 2);
  }

  @Test
  void prunesTheOptionalSideOfAnOuterJoinIfTheKeysMayBeReadAgain() {
    lake.set(BROADCAST_ONLY, false);

    opens(lake, 1, FEW + "SELECT id, batch FROM events RIGHT JOIN few ON id = event_id * 2 % 100");
    opens(lake, 1, FEW + "SELECT id, batch FROM few LEFT JOIN events ON id = event_id");
  }

  @Test
  void neverComputesABroadcastTwiceWithExchangeReuseOff() {
    check(
        lake.set("spark.sql.exchange.reuse", false),
        BY_ID,
        JoinPruningTest::assertReadsEachDimensionOnce);
  }

  @Test
  void sharesOneBroadcastWithAScalarSubquery() {
    check(
        lake,
        FEW
            + """
            SELECT id, (SELECT sum(amount) FROM events JOIN few ON id = event_id)
            FROM events JOIN few ON id = event_id
            """,
        run -> {
          assertThat(run.files(EVENTS)).as("files").isOne();
          assertReadsEachDimensionOnce(run);
        });
  }

  @Test
  void prunesBelowAJoinThatNeedsOrder() {
    check(
        lake,
        FEW
            + """
            SELECT /*+ MERGE(o) */ id, o.seen FROM events JOIN few ON id = few.event_id
            JOIN orders o ON o.event_id = id ORDER BY id
            """,
        run -> {
          assertThat(run.nodes("SortMergeJoin")).hasSize(1);
          assertThat(run.rows()).isSorted();
          assertThat(run.files(EVENTS)).as("files").isOne();
        });
  }

  @Test
  void prunesOthersAsADimensionThatIsFilteredOnlyOnItsPartitionColumn() {
    Path pairs = lake.write("SELECT day, pair FROM days", 100, "pair");
    lake.view("pairs", pairs);
    lake.skim().read().parquet(EVENTS.toString()).createOrReplaceTempView("plain");
    lake.truth().table("events").createOrReplaceTempView("plain");

    opens(lake, 8, "SELECT id FROM plain JOIN pairs USING (day) WHERE pair = 2");
    opens(lake, 8, "SELECT id FROM pairs JOIN events USING (day) WHERE pair = 2 AND n > 5");
  }

  @Test
  void prunesTheFactTableEvenIfTheDimensionIsPartitionedByTheKey() {
    lake.view("parts", lake.write("SELECT day, pair FROM days WHERE day < 4", 100, "day"));

    opens(
        lake,
        8,
        "SELECT /*+ BROADCAST(parts) */ id FROM parts JOIN events USING (day) WHERE pair = 1 AND n > 5");
  }

  @Test
  void prunesAQueryThatIsWrittenOrCached() {
    lake.warm(BY_ID);
    for (boolean adaptive : new boolean[] {true, false}) {
      Dataset<Row> joined = lake.set(AdaptiveOrNot.SETTING, adaptive).skim().sql(BY_ID);
      Path copy = Lake.directory();
      CountingFileSystem.drain();
      joined.write().mode("append").parquet(copy.toString());

      assertThat(CountingFileSystem.drain())
          .filteredOn(open -> Path.of(open.path()).startsWith(EVENTS))
          .hasSize(1);
      assertThat(Lake.run(lake.skim().read().parquet(copy.toString())).rows()).hasSize(10);
      joined.cache();
      try {
        assertThat(lake.check(BY_ID).files(EVENTS)).isOne();
      } finally {
        joined.unpersist();
      }
    }
  }

  @Test
  void findsZeroesAndNanAmongFloatKeys() {
    String floats = "SELECT double(v) v FROM VALUES ('-0.0'), ('1'), ('2'), ('NaN') t(v)";
    Path path = lake.write(floats, 1);

    check(
        lake.view("floats", path),
        """
        SELECT /*+ BROADCAST(d) */ v FROM floats
        JOIN (SELECT if(day = 0, 0D, double('NaN')) k FROM days WHERE pair = 0) d ON v = k
        """,
        run -> {
          assertThat(run.rows()).hasSize(2);
          assertThat(run.explain()).contains(KEYS);
        });
  }

  @Test
  void leavesWhatIsObservedOfTheSmallSideAlone() {
    for (boolean adaptive : new boolean[] {true, false}) {
      lake.set(AdaptiveOrNot.SETTING, adaptive);
      Dataset<Row> days = lake.skim().table("days").observe("seen", functions.expr("count(*) c"));
      Dataset<Row> joined = lake.skim().table("events").join(days, functions.expr("id = day64"));

      assertThat(joined.collectAsList()).hasSize(10);
      assertThat(joined.queryExecution().observedMetrics().apply("seen").getLong(0)).isEqualTo(10);
    }
  }

  @Test
  void prunesInEachStepOfARecursiveQuery() {
    assumeTrue(Lake.isAtLeast("4.1"), "Recursive queries came with Spark 4.1");

    check(
        lake,
        """
        WITH RECURSIVE r(k) AS (
          SELECT 5L UNION ALL
          SELECT /*+ BROADCAST(r) */ id + 1000 FROM events JOIN r ON id = k WHERE day < 5)
        SELECT * FROM r
        """,
        run -> assertThat(run.rows()).hasSize(3));
  }

  @Test
  void prunesByAMillionKeysAndNeverPrintsThem() {
    String query =
        """
        SELECT /*+ BROADCAST(k) */ count(*) FROM events
        JOIN (SELECT 3800 + 3 * i k FROM range(1000), LATERAL explode(sequence(id, 999999, 1000)) t(i)) k
        ON n = k
        """;
    lake.set(AdaptiveOrNot.SETTING, false).check("SELECT id FROM events WHERE n = 0");

    Run run = lake.check(query);

    assertThat(run.nodes("SubqueryBroadcast").get(0).longMetric("numOutputRows").value())
        .isEqualTo(1_000_000);
    assertThat(run.files(EVENTS)).isEqualTo(2);
    assertThat(run.explain()).hasSizeLessThan(20_000);
  }

  @Test
  void takesTheKeysOfALargeTableOnlyIfItIsFiltered() {
    lake.view("large", lake.write("SELECT id k, md5(string(id)) text FROM range(50000)", 50_000));
    String join = "SELECT /*+ BROADCAST(large) */ sum(n) FROM events JOIN large ON id = k";

    check(lake, join, run -> assertThat(run.explain()).doesNotContain(KEYS));
    assertThat(lake.warm(join + " WHERE text = md5('7')").files(EVENTS)).isOne();
  }

  @Test
  void makesOneSmallFileWaitOnlyForKeysThatAreFiltered() {
    lake.view("keys", lake.write("SELECT id k, md5(string(id)) text FROM range(500)", 500));
    lake.view("one", lake.write("SELECT id FROM range(1000)", 1000));
    Path two = lake.write("SELECT id FROM range(1000)", 500);
    lake.view("two", two);
    String join = "SELECT /*+ BROADCAST(keys) */ sum(id) FROM %s JOIN keys ON id = k";

    check(lake, join.formatted("one"), run -> assertThat(run.explain()).doesNotContain(KEYS));
    check(
        lake,
        join.formatted("one") + " WHERE text > '7'",
        run -> assertThat(run.explain()).contains(KEYS));
    assertThat(lake.warm(join.formatted("two")).files(two)).isOne();
  }

  @Test
  void bringsRunTimeFiltersToRowGroupsAndPages() {
    Path path =
        lake.write(
            "SELECT id, string(id) text FROM range(0, 8000, 1, 1)",
            8_000,
            Map.of("parquet.block.size", "32768", "parquet.page.row.count.limit", "100"));
    lake.view("paged", path);

    for (String query :
        new String[] {
          FEW + "SELECT text FROM paged JOIN few ON id = event_id",
          "SELECT text FROM paged WHERE id = (SELECT max(event_id) FROM orders)"
        }) {
      check(
          lake,
          query,
          run -> {
            long groups = run.metric("rowGroupsTotal") - run.metric("rowGroupsKept");
            assertThat(groups + run.metric("rowGroupsSkipped")).as("groups skipped").isPositive();
            assertThat(run.metric("rowsSkippedByIndex")).as("rows skipped").isGreaterThan(500);
          });
    }
  }

  @Test
  void leavesDataColumnsAloneWhenSwitchedOff() {
    opens(lake.set("spark.skim.joinKeys.enabled", false), Tables.EVENT_FILES, BY_ID);
  }

  private static void assertReadsEachDimensionOnce(Run run) {
    assertThat(run.opened(ORDERS)).as("reads of orders").hasSizeLessThan(2);
    assertThat(run.opened(DAYS)).as("reads of days").hasSizeLessThan(2);
  }
}
