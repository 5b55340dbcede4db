package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static io.skim.spark.testing.Tables.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import org.apache.spark.MapOutputTrackerMaster;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Under adaptive execution, keys reach a scan through joins that are not planned as broadcasts. */
class ShuffleJoinKeysTest {
  private static final String FEW = "WITH few AS (SELECT * FROM orders WHERE batch = 7) ";
  private static final String BY_ID = FEW + "SELECT id FROM events JOIN few ON id = event_id";
  private static final String BY_LIST = "SELECT id FROM events JOIN list ON id = value";
  private static final String THRESHOLD = "spark.sql.autoBroadcastJoinThreshold";
  private static final String GIVEN = "gave the keys of a ";

  private static final AtomicInteger RUNS = new AtomicInteger();

  // Generated code takes longer to compile than these queries take to run.
  private final Lake lake =
      Tables.lake()
          .set(THRESHOLD, -1)
          .set("spark.sql.codegen.wholeStage", false)
          .set("spark.sql.codegen.factoryMode", "NO_CODEGEN");

  @BeforeAll
  static void knowFooters() {
    Lake lake = Tables.lake();
    lake.skim().sql("SELECT min(id) FROM events").collectAsList();
    lake.skim().sql("SELECT min(batch) FROM orders").collectAsList();
  }

  @AfterEach
  void removeHook() {
    CountingFileSystem.setHook(path -> {});
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1 | /*+ SHUFFLE_HASH(few) */ id FROM few JOIN events ON event_id = n
          4 | id FROM events JOIN few ON day = batch + event_id DIV 1000
          1 | id FROM events JOIN few ON name = format_string('n%05d', event_id) AND day = event_id DIV 400
          1 | id FROM events e WHERE EXISTS (SELECT 1 FROM few WHERE event_id = e.id)
          1 | batch FROM few WHERE event_id IN (SELECT id FROM events)
          1 | id, batch FROM few LEFT JOIN events ON id = event_id + 1
          1 | id FROM events JOIN (SELECT event_id FROM few GROUP BY 1) ON id = event_id
          1 | k, s FROM (SELECT id k, sum(amount) s FROM events GROUP BY id) JOIN few ON k = event_id
          """)
  void prunesByAShuffleThatRunsOnce(int files, String query) {
    Run run = lake.check(FEW + "SELECT " + query);

    assertThat(run.explain()).contains(GIVEN + "shuffle");
    assertThat(run.files(EVENTS)).as(run::explain).isEqualTo(files);
    assertThat(run.opened(ORDERS)).hasSize(1);
  }

  @Test
  @Tag("every-line")
  void prunesASortMergeJoinAndOneThatBecomesABroadcast() {
    lake.set("spark.sql.codegen.wholeStage", true);
    Run merged = lake.check(BY_ID);
    Run late = lake.set("spark.sql.adaptive.autoBroadcastJoinThreshold", "1k").check(BY_ID);

    assertThat(merged.nodes("SortMergeJoin")).hasSize(1);
    assertThat(merged.nodes("Exchange")).hasSize(2);
    assertThat(late.nodes("BroadcastHashJoin")).hasSize(1);
    assertThat(late.nodes("Exchange")).as("the scan is not shuffled").hasSize(1);
    for (Run run : List.of(merged, late)) {
      assertThat(run.files(EVENTS)).as(run::explain).isOne();
      assertThat(run.opened(ORDERS)).hasSize(1);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "events JOIN more USING (id) JOIN few ON id = event_id",
        "events JOIN few ON id = event_id JOIN more USING (id)",
        "more JOIN (SELECT id FROM events JOIN few ON id = event_id) USING (id)"
      })
  void prunesTwoFactTablesByOneDimension(String from) {
    Path more = Disk.files(EVENTS).get(0).getParent().resolveSibling("day=1");
    lake.view("more", more).set("spark.skim.joinKeys.shuffles.minScanBytes", 0);

    Run run = lake.warm(FEW + "SELECT id FROM " + from);

    assertThat(run.opened(EVENTS)).as(run::explain).hasSize(2);
    assertThat(run.opened(ORDERS)).hasSize(1);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          it is an anti join               | events LEFT ANTI JOIN few ON id = event_id
          it keeps the rows that have no   | events LEFT JOIN few ON id = event_id
          its key cannot be followed down  | events JOIN few ON id % 1000 = event_id
          the other side has no filter     | events JOIN (SELECT id k FROM range(25000)) ON id = k
          the other side is not much       | events JOIN (SELECT id k FROM range(60000) WHERE id > 5) ON id = k
          the other side may give other    | events JOIN (SELECT event_id FROM few LIMIT 20) ON id = event_id
          the other side may give other    | events JOIN (SELECT first(event_id) k FROM few GROUP BY seen) ON id = k
          the other side may give other    | events JOIN (SELECT * FROM few WHERE rand() < 2 + batch) ON id = event_id
          """)
  void saysWhyItNeitherWaitsNorPrunes(String reason, String from) {
    Run run = lake.check(FEW + "SELECT sum(n), count(*) FROM " + from);

    assertThat(run.explain()).contains("gives no keys: " + reason).doesNotContain("SkimAwaitKeys");
    assertThat(run.files(EVENTS)).isEqualTo(EVENT_FILES);
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource({
    "spark.skim.joinKeys.shuffles.enabled, false",
    "spark.skim.joinKeys.shuffles.minScanBytes, 1g",
    "spark.sql.exchange.reuse, false",
    "spark.sql.files.ignoreMissingFiles, true"
  })
  void doesNotWaitUnder(String setting, String value) {
    lake.set(setting, value).view("orders", ORDERS);

    Run run = lake.warm(BY_ID);

    assertThat(run.explain()).contains("gives no keys").doesNotContain("SkimAwaitKeys");
    assertThat(run.opened(ORDERS)).hasSize(1);
  }

  @Test
  void waitsForASideOfItsOwnSizeOnlyIfThatLooksNarrowAndEveryCoreHasWork() {
    lake.view("t", lake.write("SELECT id, id * 7919 % 20011 k FROM range(0, 20000, 1, 1)", 10_000))
        .set("spark.skim.joinKeys.shuffles.minScanBytes", 0);
    String query = "SELECT sum(a.k) FROM t a JOIN t b ON a.id = b.k WHERE b.id %s";
    Run idle = lake.check(query.formatted("IN (7, 8)"));
    lake.set("spark.sql.files.openCostInBytes", 1);
    Run wide = lake.check(query.formatted("> 7"));
    Run narrow = lake.check(query.formatted("IN (7, 8)"));

    assertThat(List.of(idle, wide)).noneMatch(run -> run.explain().contains("SkimAwaitKeys"));
    assertThat(narrow.explain()).contains(GIVEN + "shuffle");
    assertThat(narrow.metric("numOutputRows")).as(narrow::explain).isEqualTo(4);
  }

  @Test
  void gathersNoKeysFromABroadcastWithAQuarterOfTheScansRows() {
    String query =
        "SELECT /*+ BROADCAST(r) */ count(*) FROM events"
            + " JOIN (SELECT id k FROM range(80004) WHERE id %% %d = 0) r ON id = k";

    assertThat(lake.check(query.formatted(5)).explain()).contains(GIVEN + "broadcast");
    assertThat(lake.check(query.formatted(4)).explain())
        .contains("gives no keys: the other side is not much smaller");
  }

  @Test
  void explainsTheWaitWithoutRunningAnything() {
    CountingFileSystem.drain();

    String plan = lake.skim().sql("EXPLAIN FORMATTED " + BY_ID).first().getString(0);

    assertThat(plan).contains("SkimAwaitKeys", "the join on id = event_id may give keys");
    assertThat(CountingFileSystem.drain()).isEmpty();
  }

  @Test
  void prunesByALocalList() {
    List<Long> ids = List.of(5L, 3999L, 77L);
    list(session -> session.createDataset(ids, Encoders.LONG()));

    assertThat(lake.check(BY_LIST).files(EVENTS)).isEqualTo(2);
  }

  @Test
  void takesTheKeysOfAnRddOnlyFromABroadcast() {
    list(
        session ->
            session.createDataset(
                JavaSparkContext.fromSparkContext(session.sparkContext())
                    .parallelize(List.of(5L, 77L), 2)
                    .rdd(),
                Encoders.LONG()));

    assertThat(lake.check(BY_LIST).files(EVENTS)).isEqualTo(EVENT_FILES);
    // With so many empty partitions, Spark by itself would not broadcast.
    Run run = lake.set(THRESHOLD, "8k").set("spark.sql.shuffle.partitions", 20).check(BY_LIST);

    assertThat(run.explain()).contains(GIVEN + "broadcast");
    assertThat(run.files(EVENTS)).isOne();
  }

  @Test
  void takesTheKeysOfADatabaseOnlyFromABroadcast() {
    list(
        session ->
            session
                .read()
                .format("jdbc")
                .option("url", "jdbc:h2:mem:")
                .option("query", "SELECT X * 7 AS \"value\" FROM SYSTEM_RANGE(1, 5)")
                .load()
                .as(Encoders.LONG()));

    assertThat(lake.check(BY_LIST).files(EVENTS)).isEqualTo(EVENT_FILES);
    Run run = lake.set(THRESHOLD, "8k").check(BY_LIST);

    assertThat(run.rows()).hasSize(5);
    assertThat(run.explain()).contains(GIVEN + "broadcast");
    assertThat(run.files(EVENTS)).isOne();
  }

  private void list(Function<SparkSession, Dataset<Long>> ids) {
    ids.apply(lake.truth()).createOrReplaceTempView("list");
    ids.apply(lake.skim()).createOrReplaceTempView("list");
  }

  @Test
  void givesUpKeysThatFailOnRowsWhichTheJoinNeverSees() {
    // Event 710 is in the broadcast of few, but not in the join's output.
    Run run =
        lake.set("spark.sql.ansi.enabled", true)
            .set("spark.sql.constraintPropagation.enabled", false)
            .check(
                FEW
                    + """
                    SELECT id FROM events JOIN (
                      SELECT /*+ BROADCAST(few) */ event_id FROM range(720, 60000) JOIN few ON id = event_id
                    ) ON id = 7000 DIV (event_id - 710)
                    """);

    assertThat(run.explain()).contains("computing them raised an error");
    assertThat(run.rows()).hasSize(8);
  }

  @Test
  void splitsASkewedJoinThatItHasPruned() {
    lake.set("spark.sql.shuffle.partitions", 5)
        .set("spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", 100)
        .set("spark.sql.adaptive.advisoryPartitionSizeInBytes", 100);

    Run run = lake.check(FEW + "SELECT id FROM events JOIN few ON day = batch AND event_id < 720");

    assertThat(run.explain()).contains("SortMergeJoin(skew=true)");
    assertThat(run.files(EVENTS)).isEqualTo(4);
  }

  @Test
  void sharesOneShuffleAmongCopiesOfAPrunedJoin() {
    Run run =
        lake.check(
            FEW
                + """
                , j AS (SELECT user_id, sum(n) s FROM events JOIN few ON id = event_id GROUP BY 1)
                SELECT * FROM j UNION ALL SELECT * FROM j
                """);

    assertThat(run.opened(EVENTS)).as(run::explain).hasSize(1);
    assertThat(run.opened(ORDERS)).hasSize(1);
  }

  @Test
  void givesTheSameRowsIfTheShuffleOfTheKeysIsLost() {
    loseShufflesOnceTheScanStarts();

    Run run = Lake.run(lake.skim().sql(BY_ID));

    assertThat(run.opened(ORDERS)).as("computed again").hasSize(2);
    assertThat(run.files(EVENTS)).isOne();
    assertThat(run.rows())
        .hasSize(10)
        .containsExactlyInAnyOrderElementsOf(lake.check(BY_ID).rows());
  }

  @Test
  void meetsTheNewKeysOfASideThatChangesWhenItsShuffleIsLost() {
    RUNS.set(0);
    Dataset<Long> changing =
        lake.skim()
            .createDataset(
                JavaSparkContext.fromSparkContext(lake.skim().sparkContext())
                    .parallelize(List.of(0), 1)
                    .map(unused -> 1_000L * RUNS.incrementAndGet())
                    .rdd(),
                Encoders.LONG());
    changing.createOrReplaceTempView("list");
    // The scan waits, as the side might be broadcast, and finds that it is not.
    lake.set(THRESHOLD, 1);
    loseShufflesOnceTheScanStarts();

    Run run = Lake.run(lake.skim().sql(BY_LIST));

    assertThat(RUNS).hasValue(2);
    assertThat(run.rows()).containsExactly("[2000]");
  }

  /** Has Spark forget its shuffles' files, as it does those of a lost executor. */
  private void loseShufflesOnceTheScanStarts() {
    AtomicBoolean lost = new AtomicBoolean();
    MapOutputTrackerMaster tracker = (MapOutputTrackerMaster) SparkEnv.get().mapOutputTracker();
    CountingFileSystem.setHook(
        path -> {
          if (Path.of(path.toUri().getPath()).startsWith(EVENTS)
              && TaskContext.get() != null
              && !lost.getAndSet(true)) {
            tracker.removeOutputsOnExecutor(SparkEnv.get().executorId());
          }
        });
  }

  @Test
  @Timeout(60)
  void endsAWaitingQueryThatIsCancelled() {
    SparkContext context = lake.skim().sparkContext();
    Dataset<Row> query = lake.skim().sql(BY_ID);
    CountingFileSystem.setHook(
        path -> {
          TaskContext task = TaskContext.get();
          if (task != null && Path.of(path.toUri().getPath()).startsWith(ORDERS)) {
            context.cancelJobGroup("waiting");
            while (!task.isInterrupted()) {
              Thread.onSpinWait();
            }
          }
        });
    CountingFileSystem.drain();
    context.setJobGroup("waiting", "", false);
    try {
      assertThatThrownBy(query::collectAsList).hasStackTraceContaining("cancelled");
    } finally {
      context.clearJobGroup();
    }

    assertThat(CountingFileSystem.drain())
        .noneMatch(open -> Path.of(open.path()).startsWith(EVENTS));
  }

  @Test
  void takesManyKeysAsRangesAndABloomFilter() {
    lake.set("spark.skim.joinKeys.maxRanges", 3);

    Run run = lake.warm(BY_ID.replace("batch = 7", "batch IN (7, 20, 33)"));

    assertThat(run.explain()).contains("within 3 ranges and a bloom filter");
    assertThat(run.files(EVENTS)).as(run::explain).isEqualTo(3);
  }

  @ParameterizedTest(name = "{0}")
  @ValueSource(
      strings = {
        "user_id = event_id",
        "name = format_string('n%05d', event_id)",
        "f = float(event_id)"
      })
  void dropsRowsByTheBloomFilterWhereRangesSkipNothing(String on) {
    lake.set("spark.skim.joinKeys.maxRanges", 1)
        .set("spark.sql.codegen.factoryMode", "CODEGEN_ONLY");

    Run run = lake.check("SELECT n FROM events JOIN orders ON " + on + " WHERE batch IN (0, 39)");

    assertThat(run.rows()).hasSize(20);
    assertThat(run.metric("rowsSkippedByKeys")).as(run::explain).isGreaterThan(3_800);
  }
}
