package io.skim.spark.writers;

import static org.apache.parquet.column.ParquetProperties.WriterVersion.PARQUET_2_0;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Skips inside one row group, whose own bounds rule nothing out. */
class IndexSkippingTest {
  private static final int ROWS = 400;
  private static final int PAGE_ROWS = 50;
  private static final List<String> COLUMNS = List.of("i", "l", "f", "d", "s", "fixed");
  private static final String FIELDS =
      """
      required int32 id; optional int32 i; optional int64 l; optional float f; optional double d;
      optional binary s (STRING); optional fixed_len_byte_array(2) fixed (DECIMAL(4,0));
      optional boolean b;
      """;

  private static final Lake LAKE =
      Interpreted.lake().set("spark.skim.lateMaterialization.enabled", false);

  /** Every column of a row holds the same number, from 100 up. Some tables have no odd ones. */
  @BeforeAll
  static void writeTables() throws IOException {
    write("sorted", row -> 100 + row, options -> options.withDictionaryEncoding(false));
    // Only version 2 gives dictionaries to fixed-length bytes.
    write(
        "dictionary", row -> 100 + row % 10 * 2, options -> options.withWriterVersion(PARQUET_2_0));
    write(
        "delta",
        row -> 100 + row,
        options ->
            options.withWriterVersion(PARQUET_2_0).withDictionaryEncoding(false).withPageSize(64));
    write(
        "bloom",
        row -> 100 + row % 10 * 2,
        options -> {
          COLUMNS.forEach(column -> options.withBloomFilterNDV(column, 100));
          return options.withDictionaryEncoding(false);
        });
    // The dictionary fills up after the first page, and later pages are plain.
    write(
        "overflowing",
        row -> row < PAGE_ROWS ? 100 + row % 2 * 800 : 100 + row,
        options -> options.withDictionaryPageSize(64));
  }

  private static void write(
      String view, IntUnaryOperator number, UnaryOperator<ExampleParquetWriter.Builder> options)
      throws IOException {
    String format = "%1$d %2$d %2$d %2$d %2$d %2$d 0x%2$04x %3$b";
    List<String> rows =
        IntStream.range(0, ROWS)
            .mapToObj(row -> format.formatted(row, number.applyAsInt(row), row == 120))
            .toList();
    Path table = Lake.directory();
    new HandmadeFile(
            FIELDS, builder -> options.apply(builder.withPageRowCountLimit(PAGE_ROWS)), rows)
        .save(table.resolve("a"));
    LAKE.view(view, table);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"i = 220", "l = 220", "f = 220", "d = 220", "s = '220'", "fixed = 220", "b"})
  void readsOnlyThePageThatMayHoldTheValue(String filter) {
    Run run = run("SELECT id FROM sorted WHERE " + filter);

    assertThat(run.rows()).containsExactly("[120]");
    assertThat(run.metric("rowsSkippedByIndex")).isEqualTo(ROWS - PAGE_ROWS);
  }

  @Test
  void combinesThePagesOfSeveralColumns() {
    Run either = LAKE.check("SELECT * FROM sorted WHERE i = 101 OR s = '499'");
    Run both = run("SELECT id FROM sorted WHERE i < 150 AND l >= 150");

    assertThat(either.metric("rowsSkippedByIndex")).isEqualTo(ROWS - 2 * PAGE_ROWS);
    assertThat(both.rows()).isEmpty();
    assertThat(both.metric("rowGroupsSkipped")).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"dictionary", "bloom"})
  void skipsARowGroupThatLacksTheValue(String view) {
    for (String column : COLUMNS) {
      String value = column.equals("s") ? "'105'" : "105";
      Run run = run("SELECT id FROM " + view + " WHERE " + column + " = " + value);

      assertThat(run.rows()).isEmpty();
      assertThat(run.metric("rowGroupsSkipped")).as(column).isOne();
      assertThat(run.metric("rowsSkippedByIndex")).as(column).isEqualTo(ROWS);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"dictionary", "bloom"})
  void keepsARowGroupThatHoldsTheValue(String view) {
    String filter =
        "i = 104 AND l IN (104, 105) AND f = 104 AND d = 104 AND s = '104' AND fixed = 104";

    assertThat(run("SELECT id FROM " + view + " WHERE " + filter).rows()).hasSize(ROWS / 10);
  }

  @Test
  void skipsPagesOfDeltaEncodedColumns() {
    Run run = LAKE.check("SELECT * FROM delta WHERE d IN (133, 220, 371, 499)");

    assertThat(run.rows()).hasSize(4);
    // A page of 64 bytes holds 8 doubles.
    assertThat(run.metric("rowsSkippedByIndex")).isEqualTo(ROWS - 4 * 8);
  }

  @Test
  void givesSparksDecoderWholePagesOfDeltaEncodedColumns() {
    LAKE.set("spark.skim.decoder.enabled", false);
    try {
      Run run = LAKE.check("SELECT * FROM delta WHERE d IN (133, 220, 371, 499)");
      assertThat(run.metric("numOutputRows")).isEqualTo(4 * 8);
    } finally {
      LAKE.set("spark.skim.decoder.enabled", true);
    }
  }

  @Test
  void doesNotJudgeAChunkByADictionaryThatSomePagesDoNotUse() {
    assertThat(run("SELECT id FROM overflowing WHERE i = 499 AND s = '499'").rows())
        .containsExactly("[399]");
  }

  @ParameterizedTest
  @CsvSource({"pageIndex, sorted, 1", "dictionary, dictionary, 0", "bloomFilter, bloom, 0"})
  void skipsNothingWhenSwitchedOff(String feature, String view, int rows) {
    String key = "spark.skim." + feature + ".enabled";
    LAKE.set(key, false);
    try {
      Run run = run("SELECT id FROM " + view + " WHERE i = 105");

      assertThat(run.rows()).hasSize(rows);
      assertThat(run.metric("numOutputRows")).isEqualTo(ROWS);
      assertThat(run.metric("rowsSkippedByIndex")).isZero();
    } finally {
      LAKE.set(key, true);
    }
  }

  private static Run run(String sql) {
    return Lake.run(LAKE.skim().sql(sql));
  }
}
