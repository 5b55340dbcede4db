package io.skim.spark.internal.facts.cache;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class FactCacheTest {
  private static final Storage STORAGE = Storage.of(new Configuration(false), null);

  private final SQLConf session = new SQLConf();
  private FactCache cache;

  @BeforeEach
  void startEmpty() {
    FactCache.forget(subject -> true);
    session.setConfString("spark.skim.footerCache.maxBytes", "100k");
    cache = FactCache.of(STORAGE, session, CaseInsensitiveStringMap.empty());
  }

  @AfterEach
  void restoreTheSize() {
    FactCache.of(STORAGE, new SQLConf(), CaseInsensitiveStringMap.empty());
  }

  private static void fill(FactCache into, String table, int files) {
    IntStream.range(0, files).forEach(file -> into.put(table + file, "footer", file, 750));
  }

  private long held(String table, int files) {
    return IntStream.range(0, files)
        .filter(file -> cache.get(table + file, "footer") != null)
        .count();
  }

  @Test
  void holdsFootersAndPartsOfIndexesUnderOneBudget() throws IOException {
    fill(cache, "t", 500);
    assertThat(held("t", 500)).isBetween(90L, 102L);

    cache.load("index", "part", () -> "loaded", part -> 50_000);

    assertThat(cache.load("index", "part", () -> "loaded again", part -> 50_000))
        .isEqualTo("loaded");
    assertThat(held("t", 500)).isBetween(40L, 52L);
    assertThat(FactCache.weight()).isLessThanOrEqualTo(100 << 10);
  }

  @Test
  void keepsANewTableFromItsFirstReadingWhenFull() {
    fill(cache, "old", 100);
    for (int query = 0; query < 5; query++) {
      assertThat(held("old", 100)).isEqualTo(100);
    }

    fill(cache, "new", 60);

    assertThat(held("new", 60)).isEqualTo(60);
  }

  @Test
  void keepsWhatIsStillInUse() {
    fill(cache, "used", 20);
    for (int table = 0; table < 10; table++) {
      fill(cache, "passing" + table + "/", 30);

      assertThat(held("used", 20)).isEqualTo(20);
    }
  }

  @Test
  void losesNothingToAnEntryThatCannotFit() {
    fill(cache, "t", 10);

    cache.put("huge", "footer", 0, 200_000);

    assertThat(held("t", 10)).isEqualTo(10);
  }

  @ParameterizedTest
  @CsvSource({"0, 0", "1k, 1", "5k, 5"})
  void theReadOptionLimitsOnlyItsOwnRead(String option, long kept) {
    fill(cache, "others", 50);

    fill(
        FactCache.of(
            STORAGE, session, new CaseInsensitiveStringMap(Map.of("footercachemaxbytes", option))),
        "own",
        20);

    assertThat(held("own", 20)).isEqualTo(kept);
    assertThat(held("others", 50)).isEqualTo(50);
  }

  @Test
  void servesOnlyItsOwnScopeAndForgetsInAll() {
    FactCache other = new FactCache("another user", Long.MAX_VALUE);
    fill(cache, "t", 2);
    assertThat(other.<Integer>get("t0", "footer")).isNull();
    fill(other, "t", 2);

    FactCache.forget("t0"::equals);

    assertThat(held("t", 2)).isOne();
    assertThat(other.<Integer>get("t0", "footer")).isNull();
    assertThat(other.<Integer>get("t1", "footer")).isOne();
  }
}
