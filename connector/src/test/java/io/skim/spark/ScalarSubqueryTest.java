package io.skim.spark;

import static io.skim.spark.testing.AdaptiveOrNot.check;
import static io.skim.spark.testing.AdaptiveOrNot.opens;
import static io.skim.spark.testing.Tables.DAYS;
import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.testing.AdaptiveOrNot;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Tables;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Filters whose values come from subqueries. {@code {x}} stands for a subquery that gives x. */
class ScalarSubqueryTest {
  private static final AtomicInteger CALLS = new AtomicInteger();

  private final Lake lake = Tables.lake();

  private static String where(String filter) {
    return "SELECT id FROM events WHERE "
        + filter.replaceAll("\\{(.*?)}", "(SELECT $1 FROM days WHERE day64 = 9)");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
           4 | day = {day}
           1 | id = {1234}
           1 | st.x >= {3950}
           2 | id BETWEEN {150} AND {250}
           2 | id IN ({5}, {3999}, NULL)
           5 | day < {1} OR NOT (id < {3900} OR name IS NULL)
           1 | name <=> concat('n0', {1234})
           2 | id BETWEEN (SELECT min(day64) FROM days) AND (SELECT max(day64) * 20 FROM days)
           0 | id > {CAST(NULL AS BIGINT)}
           0 | NOT (day = {CAST(NULL AS INT)})
           1 | id > {CAST(NULL AS BIGINT)} OR id = 7
           0 | id = (SELECT day64 FROM days WHERE pair = 77)
           0 | id NOT IN ({CAST(NULL AS BIGINT)}, 7)
           0 | id > 5 AND {day} < 9
          """)
  void prunesByTheValueOfASubquery(int files, String filter) {
    opens(lake, files, where(filter));
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
           1 | n = {1234L}
           0 | amount > {CAST(96.250001 AS DECIMAL(20, 6))}
           1 | f = {1234D}
           1 | dt = {TIMESTAMP '2024-01-12 00:00:00'}
           0 | dt = {TIMESTAMP '2024-01-12 00:00:01'}
           40 | CAST(score AS INT) = {51}
           4 | string(day) = {'3'}
           8 | dayofweek(date_add(DATE '2024-01-01', day)) = {2}
          """)
  void prunesThroughCastsThatKeepOrder(int files, String filter) {
    opens(lake, files, where(filter));
  }

  @Test
  @Tag("every-line")
  void prunesThroughCastsIntervalsAndMergedSubqueries() {
    opens(lake, 4, "SELECT id FROM events WHERE day = (SELECT max(day64) FROM days)");
    opens(
        lake,
        1,
        """
        SELECT id FROM events WHERE ts >= (SELECT max(seen) FROM orders) - INTERVAL '1' MINUTE
          AND n > (SELECT min(event_id) FROM orders)
        """);
  }

  @Test
  void prunesPartitionsByAUserFunction() {
    for (SparkSession session : List.of(lake.truth(), lake.skim())) {
      session.udf().register("twice", (UDF1<Integer, Integer>) x -> 2 * x, DataTypes.IntegerType);
    }

    opens(lake, 4, where("twice(day) = {6}"));
  }

  @ParameterizedTest(name = "reuse {0}")
  @ValueSource(booleans = {true, false})
  void runsTheSubqueryOnce(boolean reuse) {
    UDF1<Long, Long> counted = day -> 1234L + 100 * CALLS.getAndIncrement();
    lake.set("spark.sql.execution.reuseSubquery", reuse);
    lake.skim().udf().register("counted", counted, DataTypes.LongType);

    for (boolean adaptive : new boolean[] {true, false}) {
      CALLS.set(0);
      lake.set(AdaptiveOrNot.SETTING, adaptive);

      assertThat(Lake.run(lake.skim().sql(where("id = {counted(day64)}"))).rows())
          .containsExactly("[1234]");
      assertThat(CALLS).hasValue(1);
    }
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          ore than one row | id = (SELECT day64 FROM days)
          ore than one row | day = (SELECT day FROM days)
          DIVIDE_BY_ZERO   | id = {1 DIV (day - 9)}
          overflow         | id > {9223372036854775807} + 1 AND n < 0
          overflow         | day > {2147483647} + 1
          """)
  void failsAsSparkDoes(String error, String filter) {
    lake.set("spark.sql.ansi.enabled", true);

    assertThatThrownBy(() -> lake.truth().sql(where(filter)).collectAsList())
        .hasStackTraceContaining(error);
    for (boolean adaptive : new boolean[] {true, false}) {
      lake.set(AdaptiveOrNot.SETTING, adaptive);
      assertThatThrownBy(() -> lake.skim().sql(where(filter)).collectAsList())
          .hasStackTraceContaining(error);
    }
  }

  @Test
  void raisesNoErrorInABoundThatNoRowReaches() {
    lake.set("spark.sql.ansi.enabled", true);

    check(
        lake,
        where("day = 0 AND (id >= 0 OR id > {9223372036854775807} + 1)"),
        run -> assertThat(run.rows()).hasSize(400));
    opens(lake, 1, where("(n < 0 AND 1 DIV (day - {day}) > 0) OR id = 5"));
  }

  @Test
  void prunesForBothConsumersOfOneSubquery() {
    check(
        lake,
        where("id = {day64}") + " UNION ALL " + where("day = {day64}"),
        run -> {
          assertThat(run.files(EVENTS)).isEqualTo(5);
          assertThat(run.opened(DAYS)).hasSize(1);
        });
  }

  @Test
  void keepsTheFiltersOfTwoUsesApart() {
    opens(
        lake,
        2,
        """
        WITH e AS (SELECT id, name FROM events DISTRIBUTE BY name)
        SELECT * FROM e WHERE id = (SELECT max(day64) FROM days)
        UNION ALL SELECT * FROM e WHERE id = (SELECT max(event_id) FROM orders)
        """);
  }

  @ParameterizedTest(name = "AQE {0}")
  @ValueSource(booleans = {true, false})
  void keepsNoFilterForALaterRunOrInACache(boolean adaptive) {
    lake.set(AdaptiveOrNot.SETTING, adaptive);
    Dataset<Row> some = lake.skim().sql("SELECT id FROM events WHERE id < 300");
    some.createOrReplaceTempView("some");
    String query = "SELECT * FROM some WHERE id = (SELECT max(day64) + %d FROM days)";
    Dataset<Row> first = lake.skim().sql(query.formatted(0));

    assertThat(Lake.run(first).rows()).containsExactly("[9]");
    assertThat(Lake.run(first).rows()).containsExactly("[9]");
    some.cache();
    try {
      assertThat(Lake.run(lake.skim().sql(query.formatted(100))).rows()).containsExactly("[109]");
      assertThat(Lake.run(lake.skim().table("some")).rows()).hasSize(300);
    } finally {
      some.unpersist();
    }
  }
}
