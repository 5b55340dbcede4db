package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Tables;
import org.apache.spark.metrics.source.CodegenMetrics;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodeReuseTest {
  private final Lake lake = Tables.lake();

  @ParameterizedTest
  @Tag("every-line")
  @ValueSource(
      strings = {
        "SELECT * FROM events WHERE id = %d",
        "SELECT * FROM events WHERE id %% 5000 = %d",
        "SELECT count(*) FROM events WHERE id BETWEEN %d AND 3750",
        "SELECT id FROM events WHERE id < (SELECT max(day64) FROM days) + %d"
      })
  void compilesNothingForANewConstant(String query) {
    lake.check(query.formatted(151));

    assertThat(classesCompiledFor(query.formatted(267))).isZero();
    assertThat(lake.check(query.formatted(267)).rows()).isNotEmpty();
  }

  @Test
  void compilesAgainWhenSwitchedOff() {
    lake.set("spark.skim.codeReuse.enabled", false)
        .check("SELECT * FROM events WHERE id % 5000 = 1511");

    assertThat(classesCompiledFor("SELECT * FROM events WHERE id % 5000 = 2671")).isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"CODEGEN_ONLY", "NO_CODEGEN"})
  void givesTheSameRowsOutsideWholeStageCode(String mode) {
    lake.set("spark.sql.codegen.wholeStage", false).set("spark.sql.codegen.factoryMode", mode);

    assertThat(
            lake.check("SELECT id FROM events WHERE id = 7 OR id <=> (SELECT max(day) FROM days)")
                .rows())
        .containsExactlyInAnyOrder("[7]", "[9]");
  }

  private long classesCompiledFor(String query) {
    long before = CodegenMetrics.METRIC_COMPILATION_TIME().getCount();
    lake.skim().sql(query).collectAsList();
    return CodegenMetrics.METRIC_COMPILATION_TIME().getCount() - before;
  }
}
