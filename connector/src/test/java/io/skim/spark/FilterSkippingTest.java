package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FilterSkippingTest {
  /** Four files, one of which has a timeout. {@code scattered} defeats every bound. */
  private static final Path LOGS =
      new Lake()
          .write(
              "SELECT id * 7919 % 4001 scattered, md5(string(id)) payload, array(id, NULL) xs,"
                  + " if(id = 1234, 'a timeout', 'ok ' || id % 3) msg FROM range(0, 4000, 1, 1)",
              1_000);

  private final Lake lake = Tables.lake();

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
           2 | id < 101
           3 | id IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 2000, 3000, NULL)
           1 | maybe <=> 1234
          39 | maybe IS NOT NULL
           1 | name LIKE 'n012%'
           2 | id < 50 OR name > 'n03950'
           5 | day = 3 OR id = 3000
           1 | st.x BETWEEN 1210 AND 1290
           1 | score > 1990
           1 | dt = DATE '2024-01-15' AND user_id % 2 = 0
           0 | amount > 97.25
          """)
  void skipsFilesWhoseBoundsFailTheFilter(int files, String filter) {
    String query = "SELECT name FROM events WHERE " + filter;

    assertThat(lake.warm(query).files(EVENTS)).isEqualTo(files);
    assertThat(lake.set("spark.skim.rules.enabled", false).check(query).files(EVENTS))
        .isEqualTo(files);
  }

  @ParameterizedTest
  @Tag("every-line")
  @ValueSource(strings = {"binary(string(id))", "string(id)", "decimal(id)", "timestamp(id)"})
  void takesNullOfAnyTypeAmongTheValuesOfAFilter(String value) {
    Path table = lake.write("SELECT %s v FROM range(4)".formatted(value), 2);
    String in = "v IN (%s, NULL)".formatted(value.replace("id", "3"));
    lake.view("t", table);

    for (boolean rules : new boolean[] {true, false}) {
      lake.set("spark.skim.rules.enabled", rules);
      Run run = lake.warm("SELECT * FROM t WHERE " + in);

      assertThat(run.rows()).hasSize(1);
      assertThat(run.files(table)).isOne();
      assertThat(run.explain()).contains("SkimScan");
      assertThat(lake.check("SELECT * FROM t WHERE v IS NULL OR NOT " + in).rows()).isEmpty();
      assertThat(
              lake.check("SELECT * FROM t WHERE v <=> (SELECT max(v) FROM t WHERE v IS NULL)")
                  .rows())
          .isEmpty();
    }
  }

  @Test
  void neverTouchesASkippedFileOnceItsFooterIsKnown() throws IOException {
    Path table = Disk.copyOf(EVENTS);
    String query = "SELECT id, name FROM t WHERE id = 5";
    Run before = lake.view("t", table).check(query);
    for (Path file : Disk.files(table).subList(1, EVENT_FILES)) {
      Files.delete(file);
    }

    Run after = Lake.run(lake.skim().sql(query));

    assertThat(after.rows()).isEqualTo(before.rows()).hasSize(1);
    assertThat(after.nodes("SkimScan").get(0).execute().getNumPartitions()).isEqualTo(1);
  }

  @Test
  void leavesFootersToTasksWhenASampleOfThemPrunesNothing() {
    Run run = lake.cold("SELECT id FROM events WHERE user_id = 2000");

    assertThat(run.metric("footersFetched")).isEqualTo(16);
    assertThat(run.explain()).contains("a sample of 16 saved no work");
    assertThat(lake.check("SELECT id FROM events WHERE user_id = 2001").metric("footersFetched"))
        .isZero();
  }

  @Test
  void skipsInTasksWhenFilesAreTooManyForOnePlan() {
    Run run =
        lake.set("spark.skim.footers.maxPerPlan", 10).cold("SELECT id FROM events WHERE id = 5");

    assertThat(run.metric("footersFetched")).isZero();
    assertThat(run.metric("rowGroupsSkipped")).isEqualTo(EVENT_FILES - 1);
    assertThat(run.explain()).contains("spark.skim.footers.maxPerPlan");
  }

  @Test
  void readsEveryFileWithStatisticsSwitchedOff() {
    lake.set("spark.skim.statistics.enabled", false);
    assertThat(lake.warm("SELECT id FROM events WHERE id = 5").files(EVENTS))
        .isEqualTo(EVENT_FILES);

    lake.view("events", reader -> reader.option("statisticsEnabled", true), EVENTS.toString());
    assertThat(lake.warm("SELECT id FROM events WHERE id = 5").files(EVENTS)).isEqualTo(1);
  }

  @ParameterizedTest
  @Tag("every-line")
  @ValueSource(booleans = {true, false})
  void skipsByDictionariesAndDecodesOtherColumnsLate(boolean rules) {
    lake.set("spark.skim.rules.enabled", rules).view("t", LOGS);

    Run text = lake.check("SELECT * FROM t WHERE msg LIKE '%timeout%'");
    Run late = lake.check("SELECT * FROM t WHERE scattered IN (1000, 1001, 1002)");

    assertThat(text.rows()).hasSize(1);
    assertThat(text.metric("rowGroupsSkipped")).isEqualTo(3);
    assertThat(late.metric("numOutputRows")).isEqualTo(3);
  }
}
