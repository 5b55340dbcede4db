package io.skim.spark.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import io.skim.internal.footer.ScanColumn;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.testing.Filters;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UnskippableTest {
  private static final ReadSchema SCHEMA =
      new ReadSchema(
          StructType.fromDDL("i INT, j INT, s STRING, b BOOLEAN, st STRUCT<x: INT>, xs ARRAY<INT>"),
          StructType.fromDDL("day INT"),
          null);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          i = 1                           |
          1 < i                           |
          st.x IN (1, 2)                  |
          CAST(i AS BIGINT) <=> 1         |
          s LIKE 'a%'                     |
          s IS NULL                       |
          NOT b                           |
          day = 1 OR i = 1                |
          (i = j AND b) OR i = 2          |
          NOT (i = 1 OR i = j)            |
          NOT (i = 1 AND i = j)           | SEVERAL_COLUMNS [i, j]
          i = 1 OR st.x % 2 = 0           | FUNCTION [st.x]
          1 IN (i, 2)                     | FUNCTION [i]
          CAST(i AS STRING) = '1'         | FUNCTION [i]
          s LIKE '%a%'                    | TEXT_MATCH [s]
          xs[0] = 1                       | ELEMENTS [xs]
          xs IS NULL                      | ELEMENTS [xs]
          """)
  void agreesWithTheTranslation(String sql, String expected) {
    Expression filter = Expressions.and(Filters.of(sql, SCHEMA));
    ScanColumns columns = new ScanColumns(SCHEMA, new ScanColumns.Matching(false, false, true));
    Predicate byBounds =
        new Translator(columns, 1)
            .translate(List.of(filter))
            .map(
                leaf ->
                    leaf.match().may().keys().isAll()
                            || columns.get(leaf.column()) instanceof ScanColumn.TextTest
                        ? Constant.OPAQUE
                        : leaf);

    Unskippable found = Unskippable.in(filter, columns);

    assertThat(found == null ? null : found.cause() + " " + found.columns()).isEqualTo(expected);
    assertThat(byBounds.canSkip()).isEqualTo(found == null);
  }
}
