package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.security.PrivilegedAction;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Who shares fetched footers, and who does not. */
class FooterSharingTest {
  private static final String COUNT = "SELECT count(*) FROM events";

  private final Lake lake = new Lake().view("events", EVENTS);
  private final Callable<Long> count = () -> lake.skim().table("events").count();

  @BeforeEach
  void startCold() {
    Lake.forgetFooters();
    CountingFileSystem.drain();
  }

  @AfterEach
  void removeTheHook() {
    CountingFileSystem.setHook(path -> {});
  }

  @Test
  void fiftyQueriesAtOnceFetchEachFooterOnceOnOnePool() throws Exception {
    Set<String> threads = ConcurrentHashMap.newKeySet();
    CountingFileSystem.setHook(path -> threads.add(Thread.currentThread().getName()));
    ExecutorService clients = Executors.newFixedThreadPool(50);
    try {
      for (Future<Long> result : clients.invokeAll(Collections.nCopies(50, count))) {
        assertThat(result.get()).isEqualTo(4_000);
      }
    } finally {
      clients.shutdown();
    }

    assertThat(CountingFileSystem.drain()).hasSize(EVENT_FILES);
    assertThat(threads.stream().filter(name -> name.startsWith("skim-io")))
        .isNotEmpty()
        .hasSizeLessThanOrEqualTo(IoPool.THREADS);
  }

  @Test
  void cancellingAQueryStopsItsFetchesAndFailsNoOther() throws Exception {
    CompletableFuture<Void> started = new CompletableFuture<>();
    CompletableFuture<Void> released = new CompletableFuture<>();
    CountingFileSystem.setHook(
        path -> {
          started.complete(null);
          released.join();
        });
    FutureTask<Long> cancelled = new FutureTask<>(count);
    Thread client = new Thread(cancelled);
    client.start();
    started.get(1, TimeUnit.MINUTES);
    FutureTask<Long> other =
        new FutureTask<>(() -> lake.skim().table("events").where("day = 0").count());
    new Thread(other).start();

    client.interrupt();
    try {
      assertThatThrownBy(() -> cancelled.get(1, TimeUnit.MINUTES))
          .hasRootCauseInstanceOf(InterruptedException.class);
    } finally {
      released.complete(null);
    }

    assertThat(other.get(1, TimeUnit.MINUTES)).isEqualTo(400);
    // The other's 4 files, and the cancelled query's that were under way: at most its sample.
    assertThat(CountingFileSystem.drain())
        .hasSizeBetween(4, 4 + Math.min(16, Runtime.getRuntime().availableProcessors()));
  }

  @Test
  void aSecondLoadOfTheSameFilesFetchesNothing() {
    lake.check(COUNT);

    assertThat(lake.view("events", EVENTS).check("SELECT max(ts) FROM events").opens()).isEmpty();
  }

  @Test
  void anotherUserFetchesForThemselves() {
    lake.check(COUNT);

    Run other =
        UserGroupInformation.createRemoteUser("other")
            .doAs((PrivilegedAction<Run>) () -> Lake.run(lake.skim().sql(COUNT)));

    assertThat(other.files(EVENTS)).isEqualTo(EVENT_FILES);
  }

  @Test
  void otherCredentialsFetchForThemselves() {
    lake.view("events", reader -> reader.option("fs.s3a.access.key", "one"), EVENTS.toString())
        .check(COUNT);

    lake.view("events", reader -> reader.option("fs.s3a.access.key", "two"), EVENTS.toString());
    assertThat(lake.check(COUNT).files(EVENTS)).isEqualTo(EVENT_FILES);
    assertThat(lake.set("fs.azure.account.oauth2.client.id", "three").check(COUNT).files(EVENTS))
        .isEqualTo(EVENT_FILES);
  }

  @Test
  void theCacheStaysWithinItsBytes() {
    lake.set("spark.skim.footerCache.maxBytes", "8k");

    Run run = lake.warm("SELECT count(*), max(id) FROM events");

    assertThat(FactCache.weight()).isBetween(1L, 8L << 10);
    assertThat(run.files(EVENTS)).isBetween(1L, EVENT_FILES - 1L);
    assertThat(lake.set("spark.skim.footerCache.maxBytes", 0).warm(COUNT).files(EVENTS))
        .isEqualTo(EVENT_FILES);
  }
}
