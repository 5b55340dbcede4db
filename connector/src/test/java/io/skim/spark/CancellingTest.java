package io.skim.spark;

import static io.skim.spark.testing.Tables.DAYS;
import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertTimeoutPreemptively;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Lake;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.JobExecutionStatus;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkException;
import org.apache.spark.SparkStatusTracker;
import org.apache.spark.TaskContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerJobStart;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each way to cancel a query stops the driver's reading, which here waits until it is released. */
@Tag("every-line")
class CancellingTest {
  private static final String COUNT = "SELECT count(*) FROM events";

  private final Lake lake = new Lake().view("events", EVENTS);
  private final SparkContext context = lake.skim().sparkContext();
  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private final CompletableFuture<Void> released = new CompletableFuture<>();
  private final AtomicInteger opens = new AtomicInteger();

  private void holdOpensOf(String suffix) {
    Lake.forgetFooters();
    CountingFileSystem.setHook(
        path -> {
          if (path.getName().endsWith(suffix)
              && Thread.currentThread().getName().startsWith("skim-io")) {
            opens.incrementAndGet();
            started.complete(null);
            released.join();
          } else if (TaskContext.get() != null && path.toString().contains(DAYS.toString())) {
            started.join();
          }
        });
  }

  @AfterEach
  void release() {
    CountingFileSystem.setHook(path -> {});
    released.complete(null);
    started.complete(null);
  }

  private void assertCancels(Runnable name, String statement, Runnable cancel) throws Exception {
    FutureTask<List<Row>> query =
        new FutureTask<>(
            () -> {
              name.run();
              return lake.skim().sql(statement).collectAsList();
            });
    new Thread(query).start();
    started.get(1, TimeUnit.MINUTES);

    cancel.run();

    assertThatThrownBy(() -> query.get(1, TimeUnit.MINUTES))
        .hasCauseInstanceOf(SparkException.class)
        .hasMessageContaining("cancelled");
    assertThat(opens.get()).isLessThan(EVENT_FILES);
  }

  private void assertAJobGroupCancels(String statement) throws Exception {
    String group = UUID.randomUUID().toString();
    assertCancels(
        () -> context.setJobGroup(group, "", false),
        statement,
        () -> context.cancelJobGroup(group));
  }

  @Test
  void aJobGroupStopsTheFetchingOfFooters() throws Exception {
    holdOpensOf(".parquet");
    assertAJobGroupCancels(COUNT);
  }

  @Test
  void aTagStopsTheFetchingOfFooters() throws Exception {
    holdOpensOf(".parquet");
    assertCancels(() -> context.addJobTag("mine"), COUNT, () -> context.cancelJobsWithTag("mine"));
  }

  @ParameterizedTest
  @CsvSource({
    ".blooms.arrow, SELECT id FROM events WHERE user_id = 2000",
    ".parquet, ANALYZE TABLE events COMPUTE STATISTICS FOR ALL COLUMNS"
  })
  void aJobGroupStopsABloomProbeAndAnalyze(String held, String statement) throws Exception {
    lake.set("spark.skim.indexLocation", Lake.directory());
    lake.skim().sql("ANALYZE TABLE events COMPUTE STATISTICS FOR COLUMNS user_id");

    holdOpensOf(held);
    assertAJobGroupCancels(statement);
  }

  @Test
  void aJobGroupStopsAListing() throws Exception {
    CountingFileSystem.setListingHook(
        path -> {
          if (path.getName().startsWith("day=")) {
            released.join();
          }
        });
    SparkListener standIn =
        new SparkListener() {
          @Override
          public void onJobStart(SparkListenerJobStart job) {
            started.complete(null);
          }
        };
    context.listenerBus().waitUntilEmpty();
    context.addSparkListener(standIn);
    try {
      assertAJobGroupCancels("SELECT * FROM skim.`" + EVENTS + "`");
    } finally {
      context.removeSparkListener(standIn);
      CountingFileSystem.setListingHook(path -> {});
    }
  }

  @Test
  void aQueryInAJobGroupThatIsNotCancelledLeavesNoJobRunningOrFailed() throws Exception {
    Lake.forgetFooters();
    context.setJobGroup("kept", "", false);
    try {
      assertThat(lake.skim().sql(COUNT).first().getLong(0)).isEqualTo(4_000);
    } finally {
      context.clearJobGroup();
    }

    awaitNoThreadIn("io.skim.spark.internal.storage.Cancellation$IdleWhileExists", "call");
    context.listenerBus().waitUntilEmpty();
    SparkStatusTracker jobs = context.statusTracker();
    assertThat(
            Arrays.stream(jobs.getJobIdsForGroup("kept"))
                .mapToObj(id -> jobs.getJobInfo(id).get().status()))
        .isNotEmpty()
        .doesNotContain(JobExecutionStatus.FAILED);
  }

  @Test
  void anEmptyJoinSideEndsTheFetchingForTheOther() throws Exception {
    assumeTrue(Lake.isAtLeast("4.0"), "Spark 3.5 starts a join's sides one after the other");
    lake.set("spark.sql.autoBroadcastJoinThreshold", -1);
    // A scan that waits for the other side's keys would never start.
    lake.set("spark.skim.joinKeys.shuffles.enabled", false);
    // The hook keeps this side from being read until the other's footers are being fetched.
    lake.skim().read().parquet(DAYS.toString()).createOrReplaceTempView("days");
    holdOpensOf(".parquet");

    assertThat(
            lake.skim()
                .sql(
                    "SELECT name FROM events JOIN days ON id = day64 WHERE n > 500 AND hash(pair) = 1")
                .collectAsList())
        .isEmpty();

    awaitNoThreadIn("io.skim.spark.internal.storage.IoPool", "await");
  }

  private static void awaitNoThreadIn(String type, String method) {
    assertTimeoutPreemptively(
        Duration.ofMinutes(1),
        () -> {
          while (Thread.getAllStackTraces().values().stream()
              .flatMap(Arrays::stream)
              .anyMatch(
                  frame ->
                      frame.getClassName().equals(type) && frame.getMethodName().equals(method))) {
            Thread.sleep(20);
          }
        });
  }
}
