package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.it.testing.Build;
import io.skim.it.testing.Events;
import io.skim.it.testing.Minio;
import io.skim.it.testing.S3Proxy;
import io.skim.it.testing.S3Proxy.Fate;
import io.skim.it.testing.S3Proxy.Request;
import io.skim.it.testing.Shell;
import io.skim.it.testing.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The jar on s3a, with every request counted or broken on its way to a real server. */
@Tag("s3")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class S3IT {
  private static final int FILES = 6;

  /** Enough that a file's data does not come with its footer. */
  private static final int ROWS = 10_000;

  private static final String LAST_FILE = "day=2/part-00005.parquet";
  private static final String COUNT = "SELECT count(*) FROM t";
  private static final String SUM = "SELECT count(noise), sum(id) FROM t";
  private static final String SUM_OF_ALL = "60000|1799970000";

  private Map<String, byte[]> files;
  private String largeForSkim;
  private String largeForSpark;
  private Minio minio;
  private S3Proxy proxy;
  private Shell shell;
  private int tables;

  @BeforeAll
  void start() throws IOException, InterruptedException {
    Path directory = Build.freshDirectory("S3IT");
    minio = new Minio(directory);
    proxy = new S3Proxy(minio.port());
    shell =
        new Submission(directory)
            .option("--jars", Build.JAR)
            .option("--master", "local[2,2]")
            .hadoop(Minio.settings(proxy.port()))
            .hadoop(
                Map.of(
                    "fs.s3a.attempts.maximum", "1",
                    "fs.s3a.retry.limit", "1",
                    "fs.s3a.retry.interval", "1ms",
                    "fs.s3a.retry.throttle.limit", "1",
                    "fs.s3a.retry.throttle.interval", "1ms"))
            .start();
    files = Events.table(3, 2, ROWS);
    // A copy for each reader, since Hadoop 3.5 would serve one from what the other has fetched.
    Map<String, byte[]> large = Map.of("part.parquet", Events.file(0, 1_000_000));
    largeForSkim = minio.put("large-skim", large);
    largeForSpark = minio.put("large-spark", large);
  }

  @AfterEach
  void mendTheNetwork() {
    proxy.decide(request -> Fate.SERVED);
  }

  @AfterAll
  void stop() throws Exception {
    for (AutoCloseable started : new AutoCloseable[] {shell, proxy, minio}) {
      if (started != null) {
        started.close();
      }
    }
  }

  @Test
  void spendsOneGetOnAColdFooterAndNothingOnAKnownFileThatItSkips() {
    loadNewTable(Map.of());

    assertThat(shell.sql(COUNT)).containsExactly("60000");
    // The footer that gave the schema may be known already.
    assertThat(proxy.drain())
        .hasSizeBetween(FILES - 1, FILES)
        .doesNotHaveDuplicates()
        .allMatch(Request::getsObject);

    assertThat(shell.sql(COUNT)).containsExactly("60000");
    assertThat(proxy.drain()).isEmpty();

    assertThat(shell.sql("SELECT id, day FROM t WHERE id = 50001")).containsExactly("50001|2");
    assertThat(proxy.drain())
        .hasSizeBetween(1, 2)
        .allMatch(request -> request.getsObject() && request.target().endsWith("00005.parquet"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*) FROM %s",
        "SELECT sum(id), sum(noise), sum(amount), sum(more_noise) FROM %s",
        "SELECT sum(id), sum(amount) FROM %s",
        "SELECT * FROM %s WHERE id = 765432"
      })
  void readsALargeObjectInNoMoreRequestsThanSpark(String query) {
    shell.load("plain", "parquet", largeForSpark);
    shell.load("t", "skim", largeForSkim);

    proxy.drain();
    List<String> rows = shell.sql(query.formatted("t"));
    List<Request> ours = proxy.drain();
    shell.sql(query.formatted("plain"));
    List<Request> sparks = proxy.drain();

    assertThat(rows).isEqualTo(shell.truth(query.formatted("plain")));
    assertThat(ours).allMatch(Request::getsObject).hasSizeLessThanOrEqualTo(sparks.size());
  }

  @Test
  void listsATreeInOneRequestAndHidesWhatSparkHides() throws IOException {
    Map<String, byte[]> tree = new HashMap<>(Events.table(12, 1, 1));
    for (String name :
        List.of("_temporary/0/a.parquet", "day=1/.b.parquet", "day=1/.c/d.parquet")) {
      tree.put(name, Events.file(100, 1));
    }
    tree.put("day=1/a b+c%20.parquet", Events.file(200, 1));
    String root = minio.put("_odd name", tree);

    proxy.drain();
    shell.load("t", "skim", root);
    assertThat(proxy.drain())
        .filteredOn(request -> request.isListing() && !request.target().contains("max-keys=2"))
        .hasSize(1);

    shell.load("plain", "parquet", root);
    assertThat(shell.sql("SELECT * FROM t"))
        .hasSize(13)
        .isEqualTo(shell.truth("SELECT * FROM plain"));
  }

  @ParameterizedTest(name = "with change detection {0}")
  @ValueSource(strings = {"server", "none"})
  void refusesAnObjectReplacedSinceTheListing(String mode) throws IOException {
    String root =
        loadNewTable(
            Map.of("fs.s3a.change.detection.mode", mode, "fs.s3a.impl.disable.cache", "true"));
    byte[] other = Events.file(70_000, ROWS);
    minio.put(root.substring(Minio.BUCKET.length() + 1), Map.of(LAST_FILE, other));

    for (String query : List.of("SELECT max(id) FROM t", SUM)) {
      assertThatThrownBy(() -> shell.sql(query))
          .hasMessageContainingAll(LAST_FILE, "changed since it was listed");
    }
    shell.sql("REFRESH TABLE t");
    assertThat(shell.sql("SELECT max(id) FROM t")).containsExactly("79999");
  }

  @Test
  void neverTakesAnObjectReplacedBetweenTwoGetsForCorrupt() throws IOException {
    String root = loadNewTable(Map.of("ignoreCorruptFiles", "true"));
    Map<String, byte[]> other = Map.of(LAST_FILE, Events.file(70_000, ROWS));
    AtomicInteger gets = new AtomicInteger();
    proxy.decide(
        request -> {
          if (isOfLastFile(request) && gets.incrementAndGet() == 2) {
            minio.put(root.substring(Minio.BUCKET.length() + 1), other);
          }
          return Fate.SERVED;
        });

    assertThatThrownBy(() -> shell.sql(SUM))
        .hasMessageContainingAll(LAST_FILE, "changed since it was listed");
  }

  @ParameterizedTest
  @EnumSource(names = {"UNQUOTED", "MISTAGGED"})
  void readsAStoreThatListsOtherEtagsThanItServes(Fate fault) {
    proxy.decide(request -> request.isListing() ? fault : Fate.SERVED);
    loadNewTable(Map.of());

    assertThat(shell.sql(SUM)).containsExactly(SUM_OF_ALL);
    // The AWS SDK of Spark 3.5 takes the quotes off every ETag, so there those do not differ.
    assertThat(proxy.drain().stream().anyMatch(request -> request.method().equals("HEAD")))
        .as("a HEAD to check the object")
        .isEqualTo(fault == Fate.MISTAGGED || !Build.LINE.equals("3.5"));
  }

  @Test
  void namesAnObjectDeletedSinceTheListing() throws IOException {
    minio.delete(loadNewTable(Map.of()) + "/" + LAST_FILE);

    assertThatThrownBy(() -> shell.sql(COUNT)).hasMessageContainingAll(LAST_FILE, "does not exist");
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSED", "DROPPED", "CUT"})
  void retriesAPassingFault(Fate fault) {
    for (Map.Entry<String, String> query : Map.of(COUNT, "60000", SUM, SUM_OF_ALL).entrySet()) {
      loadNewTable(Map.of());
      Set<Request> broken = ConcurrentHashMap.newKeySet();
      proxy.decide(request -> isOfLastFile(request) && broken.add(request) ? fault : Fate.SERVED);

      assertThat(shell.sql(query.getKey())).containsExactly(query.getValue());
      assertThat(broken).isNotEmpty();
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"REFUSED", "DROPPED", "EMPTIED"})
  void reportsALastingFaultAndRemembersNothingOfIt(Fate fault) {
    loadNewTable(Map.of());
    proxy.decide(request -> isOfLastFile(request) ? fault : Fate.SERVED);

    assertThatThrownBy(() -> shell.sql(COUNT)).hasMessageContainingAll("Cannot read", LAST_FILE);

    mendTheNetwork();
    assertThat(shell.sql(COUNT)).containsExactly("60000");
  }

  @Test
  void reportsAListingThatIsRefused() {
    loadNewTable(Map.of());
    proxy.decide(request -> request.isListing() ? Fate.REFUSED : Fate.SERVED);

    assertThatThrownBy(
            () -> {
              shell.sql("REFRESH TABLE t");
              shell.sql(COUNT);
            })
        .hasMessageContaining("503");
  }

  private static boolean isOfLastFile(Request request) {
    return request.getsObject() && request.target().endsWith("00005.parquet");
  }

  /** Makes the view t of objects that nothing has seen, and returns their root. */
  private String loadNewTable(Map<String, String> options) {
    String root = minio.put("table" + tables++, files);
    shell.load("t", "skim", root, options);
    proxy.drain();
    return root;
  }
}
