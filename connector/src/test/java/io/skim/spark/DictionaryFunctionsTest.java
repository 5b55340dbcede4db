package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Unsorted;
import org.apache.spark.sql.api.java.UDF1;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.util.LongAccumulator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions of one column are computed once for each dictionary entry. */
class DictionaryFunctionsTest {
  private final Lake lake = Unsorted.lake().set("spark.sql.ansi.enabled", true);

  @ParameterizedTest
  @Tag("every-line")
  @ValueSource(
      strings = {
        "SELECT id, upper(substr(%s, 1, 10)) FROM t",
        "SELECT id + length(%s) FROM t WHERE extras['m'] > 7",
        "SELECT kind, percentile(length(%s), 0.5) FROM t GROUP BY kind",
        "SELECT upper(%s), count(*) FROM t GROUP BY 1"
      })
  void computesEachEntryOnceAndLeavesPlainPagesRight(String query) {
    assertThat(lake.check(query.formatted("url")).metric("entriesComputed"))
        .isEqualTo(Unsorted.URL_ENTRIES);
    assertThat(lake.check(query.formatted("grows")).metric("entriesComputed")).isPositive();
    lake.set("spark.skim.dictionaryFunctions.enabled", false);
    assertThat(lake.check(query.formatted("url")).metric("entriesComputed")).isZero();
  }

  @Test
  void sparkTakesTheReadyValueAndDoesNotComputeItAgain() {
    LongAccumulator calls = lake.skim().sparkContext().longAccumulator();
    UDF1<String, Integer> counted =
        kind -> {
          calls.add(1);
          return kind.hashCode();
        };
    lake.skim().udf().register("counted", counted, DataTypes.IntegerType);
    assertThat(lake.skim().sql("SELECT id, counted(kind) FROM t").collectAsList())
        .hasSize(Unsorted.ROWS)
        .allMatch(row -> row.getInt(1) == ("k" + row.getLong(0) * 3 % 5).hashCode());
    assertThat(calls.value()).isEqualTo(2 * 5);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT CASE WHEN id % 7 <> 6 THEN CAST(digits AS INT) END FROM t",
        "SELECT CAST(digits AS INT) FROM t WHERE extras['m'] % 7 <> 6",
        "SELECT CAST(digits AS INT) FROM t WHERE day = 0 LIMIT 3",
        "SELECT /*+ BROADCAST(k) */ n FROM (SELECT id % 7 m, CAST(digits AS INT) n FROM t)"
            + " JOIN (SELECT id k FROM range(5)) k ON m = k",
        "SELECT sum(if(id % 7 = 6, 0, CAST(digits AS INT))) FROM t"
      })
  void raisesNoErrorForARowThatSparkWouldNotHaveGivenTheFunction(String query) {
    assertThat(lake.check(query).metric("entriesComputed")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CAST(digits AS INT)", "sum(CAST(digits AS INT))"})
  void raisesTheErrorOfARowThatGetsThere(String item) {
    Unsorted.assertBothFail(lake, "SELECT " + item + " FROM t", "CAST_INVALID_INPUT");
  }

  @Test
  void leavesSparkAFunctionThatItRunsOnceForSeveralColumns() {
    assertThat(lake.check("SELECT split(url, '/')[2], split(url, '/')[3] FROM t").explain())
        .doesNotContain("DictionaryFunctions");
  }
}
