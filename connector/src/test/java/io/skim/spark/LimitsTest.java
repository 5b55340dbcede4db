package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static io.skim.spark.testing.Tables.EVENT_FILES;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import org.apache.spark.sql.Column;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LimitsTest {
  private final Lake lake = Tables.lake();

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void plansOnlyTheFilesThatALimitNeeds(boolean rules) {
    lake.set("spark.skim.rules.enabled", rules);

    Run one = lake.cold("SELECT * FROM events LIMIT 20");
    Run three = lake.cold("SELECT id FROM events LIMIT 250");

    assertThat(one.files(EVENTS)).isEqualTo(1);
    assertThat(three.files(EVENTS)).isEqualTo(3);
    assertThat(three.metric("filesKept")).isEqualTo(3);
  }

  @Test
  void showAndIsEmptyFetchOneFooter() {
    Lake.forgetFooters();
    CountingFileSystem.drain();

    assertThat(lake.skim().table("events").isEmpty()).isFalse();
    lake.skim().table("events").where("id >= 0").select("id").show(1);

    assertThat(CountingFileSystem.drain().stream().map(CountingFileSystem.Open::path).distinct())
        .hasSize(1);
  }

  @Test
  void givesEveryRowOfAQueryWithNoColumns() {
    Lake.forgetFooters();

    assertThat(
            lake.check("no columns", spark -> spark.table("events").select(new Column[0])).rows())
        .hasSize(4_000);
    assertThat(lake.skim().table("events").where("id < 0").isEmpty()).isTrue();
    assertThat(lake.skim().table("events").where("id = 3999").isEmpty()).isFalse();
  }

  @Test
  void givesEveryPassingRowWhenTheyAreFewerThanTheLimit() {
    assertThat(lake.cold("SELECT id FROM events WHERE user_id < 30 LIMIT 100").rows())
        .hasSizeBetween(20, 30);
    assertThat(lake.cold("SELECT id FROM events LIMIT 5000").rows()).hasSize(4_000);
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
           1 | ORDER BY ts DESC LIMIT 10
           1 | ORDER BY name DESC LIMIT 100
           1 | ORDER BY st.x LIMIT 3
           2 | ORDER BY id DESC LIMIT 10 OFFSET 95
           1 | ORDER BY maybe ASC NULLS LAST LIMIT 5
          40 | ORDER BY maybe DESC NULLS FIRST, id LIMIT 5
           4 | ORDER BY day DESC, user_id LIMIT 5
           1 | WHERE user_id > (SELECT max(event_id) / 2 FROM orders) ORDER BY id LIMIT 20
           5 | WHERE user_id % 10 = 0 ORDER BY id LIMIT 20
          """)
  void readsOnlyFilesThatCanHoldTheTopRows(int mostFiles, String clauses) {
    String query = "SELECT id FROM events " + clauses;

    Run run = lake.warm(query);

    assertThat(run.rows()).isEqualTo(Lake.run(lake.truth().sql(query)).rows());
    assertThat(run.files(EVENTS)).as(run.explain()).isBetween(1L, (long) mostFiles);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aJoinAboveALimitSeesTheSameRows(boolean rules) {
    lake.set("spark.skim.rules.enabled", rules);
    String top = "(SELECT id, day FROM events ORDER BY id LIMIT 500)";

    Run days =
        lake.warm(
            "SELECT /*+ BROADCAST(days) */ count(*) FROM "
                + top
                + " JOIN days USING (day) WHERE day64 IN (1, 5)");
    Run scalar = lake.warm("SELECT id FROM " + top + " WHERE day = (SELECT max(day) FROM days)");

    assertThat(days.rows()).containsExactly("[100]");
    assertThat(days.files(EVENTS)).isEqualTo(5);
    assertThat(scalar.rows()).isEmpty();
  }

  @Test
  void readsEveryFileWithTopNSwitchedOff() {
    Run run =
        lake.set("spark.skim.topN.enabled", false)
            .warm("SELECT id FROM events ORDER BY id LIMIT 1");

    assertThat(run.files(EVENTS)).isEqualTo(EVENT_FILES);
  }
}
