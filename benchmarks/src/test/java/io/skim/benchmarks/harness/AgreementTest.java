package io.skim.benchmarks.harness;

import static io.skim.benchmarks.harness.Agreement.SAME_ROWS;
import static io.skim.benchmarks.harness.Agreement.SAME_ROWS_IN_ORDER;
import static io.skim.benchmarks.harness.Agreement.SAME_ROW_COUNT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;

class AgreementTest {
  @Test
  void ignoresOrderUnlessAsked() {
    assertThat(SAME_ROWS.difference(column(1, 2), column(2, 1))).isEmpty();
    assertThat(SAME_ROWS_IN_ORDER.difference(column(1, 2), column(2, 1)))
        .contains("[1] against [2]");
  }

  @Test
  void countsDuplicates() {
    assertThat(SAME_ROWS.difference(column(1, 1, 2), column(1, 2, 2))).isPresent();
  }

  @Test
  void letsALimitReturnAnyRowsButNotFewer() {
    assertThat(SAME_ROW_COUNT.difference(column(1, 2), column(3, 4))).isEmpty();
    assertThat(SAME_ROW_COUNT.difference(column(1, 2), column(1))).contains("2 rows against 1");
  }

  @Test
  void tellsNullFromItsName() {
    assertThat(SAME_ROWS.difference(column((Object) null), column("null"))).isPresent();
  }

  @Test
  void forgivesTheRoundingOfSumsAndNoMore() {
    assertThat(SAME_ROWS.difference(column(0.1 + 0.2, Double.NaN), column(Double.NaN, 0.3)))
        .isEmpty();
    assertThat(SAME_ROWS.difference(column(0.3), column(0.300001))).isPresent();
    assertThat(SAME_ROWS.difference(column(1e300), column(Double.POSITIVE_INFINITY))).isPresent();
    assertThat(SAME_ROWS.difference(column(1.0), column(Double.NaN))).isPresent();
  }

  @Test
  void comparesNestedValuesByContent() {
    assertThat(SAME_ROWS.difference(nested(1), nested(1))).isEmpty();
    assertThat(SAME_ROWS.difference(nested(1), nested(2))).isPresent();
  }

  @Test
  void roundsAQuotientOfDuckDbToTheScaleOfSparksDecimal() {
    List<Row> third = column(null, new BigDecimal("0.333333"));

    SAME_ROWS.require("q", Reader.SPARK, third, Reader.DUCKDB, column(1 / 3.0, null));

    assertThatThrownBy(
            () ->
                SAME_ROWS.require("q", Reader.SPARK, third, Reader.DUCKDB, column(0.333334, null)))
        .hasMessageContaining("Spark and DuckDB disagree");
    assertThatThrownBy(
            () -> SAME_ROWS.require("q", Reader.SPARK, third, Reader.SKIM, column(1 / 3.0, null)))
        .hasMessageContaining("Spark and skim disagree");
  }

  @Test
  void excusesOnlyDuckDbFromAFunctionOfSparks() {
    Agreement agreement = Agreement.SAME_ROWS_WITHIN_SPARK;

    agreement.require("q", Reader.SPARK, column(1), Reader.DUCKDB, column(2));

    assertThatThrownBy(
            () -> agreement.require("q", Reader.SPARK, column(1), Reader.SKIM, column(2)))
        .hasMessageContaining("[1] against [2]");
  }

  private static List<Row> nested(int value) {
    Object map = new scala.collection.immutable.Map.Map1<>("key", new byte[] {(byte) value});
    return column(RowFactory.create(map));
  }

  private static List<Row> column(Object... values) {
    return Arrays.stream(values).map(value -> RowFactory.create(value)).toList();
  }
}
