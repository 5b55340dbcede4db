package io.skim.internal.footer;

import static io.skim.internal.footer.Footers.withBounds;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.ColumnRequest.Step;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.ConvertedType;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.KeyValue;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.internal.column.columnindex.OffsetIndexBuilder;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.parquet.schema.PrimitiveType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each row gives a chunk's statistics, and the min, max and NULL count that they prove. */
class TrustRulesTest {
  private static final String JAVA = "parquet-mr version 1.13.1 (build db4183)";
  private static final String ARROW = "parquet-cpp-arrow version 25.0.0";
  private static final String FASTPARQUET = "fastparquet-python version 2025.12.0 (build 0)";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          parquet-mr version 1.10.0 (build a)    | binary c                | bytes        | a b       | ~a ~b 2
          parquet-mr version 1.9.0 (build a)     | binary c                | bytes        | a b       | ? ? 2
          parquet-mr                             | binary c                | bytes        | a b       | ? ? 2
          parquet-mr compatible Other version 0.2 | binary c               | bytes        | a b       | ~a ~b 2
          ''                                     | binary c                | bytes        | a b       | ? ? 2
          parquet-cpp-arrow version 11.0.0       | binary c                | bytes        | a b       | ~a ~b 2
          parquet-cpp-arrow version 10.0.1       | binary c                | bytes        | a b       | ? ? ?
          parquet-cpp version 1.5.1-SNAPSHOT     | binary c                | bytes        | a b       | ? ? ?
          parquet-cpp version 1.5.1-SNAPSHOT     | int32 c                 | integer 32   | 1 2       | 1 2 2
          parquet-mr version 1.8.1 (build a)     | int32 c                 | integer 32   | 1 2       | ~1 ~2 2
          unheard of                             | int32 c                 | integer 32   | 1 2       | ~1 ~2 2
          Polars                                 | int32 c                 | integer 32   | 1 2       | ~1 ~2 ?
          Polars (python) version 1.40.0         | binary c                | bytes        | a a       | ~a ~a ?
          Arrow2 - Native Rust implementation    | int32 c                 | integer 32   | 1 2       | ? ? ?
          parquet-rs version 50.0.0              | int32 c (UINT_32)       | integer 64   | 1 -1      | 1 4294967295 2
          Polars                                 | int32 c (UINT_32)       | integer 64   | 1 2       | ? ? ?
          parquet-mr version 1.9.0 (build a)     | int32 c (UINT_32)       | integer 64   | 1 2       | ? ? 2
          parquet-cpp-arrow version 4.0.0        | fixed c (DECIMAL(4,0))  | decimal 4    | 0xffff 0x0002 | -1 2 2
          parquet-rs version 50.0.0              | fixed c (DECIMAL(4,0))  | decimal 4    | 0xffff 0x0002 | -1 2 2
          parquet-cpp version 1.5.1-SNAPSHOT     | fixed c (DECIMAL(4,0))  | decimal 4    | 0x0001 0x0002 | ? ? 2
          unheard of                             | fixed c (DECIMAL(4,0))  | decimal 4    | 0x0001 0x0002 | ? ? 2
          parquet-rs version 59.0.0              | binary c (DECIMAL(4,0)) | decimal 4    | 0x01 0x02 | ? ? 2
          parquet-mr version 1.13.1 (build a)    | binary c (DECIMAL(4,0)) | decimal 4    | 0xff 0x0100 | -1 256 2
          parquet-cpp-arrow version 25.0.0       | double c                | double       | 1 2       | 1.0 ? 2
          parquet-cpp version 1.3.2              | double c                | double       | 1 2       | ? ? 2
          unheard of                             | double c                | double       | 1 2       | ? ? 2
          parquet-rs version 5.1.0               | binary c                | bytes        | a b       | ? ? ?
          parquet-rs version 6.0.0               | binary c                | bytes        | a b       | ~a ~b 2
          DuckDB                                 | int32 c                 | integer 32   | 1 2       | ~1 ~2 ?
          DuckDB version v1.1.3 (build a)        | int32 c                 | integer 32   | 1 2       | ~1 ~2 2
          DuckDB version v1.5.1 (build a)        | binary c                | bytes        | a b       | ~a ~b 2
          parquet-go                             | int32 c                 | integer 32   | 1 2       | ~1 ~2 ?
          parquet-go version latest              | int32 c                 | integer 32   | 1 2       | ~1 ~2 2
          parquet-go version 18.4.0              | binary c                | bytes        | a b       | ? ? 2
          parquet-go version 19.0.0              | binary c                | bytes        | a b       | ~a ~b 2
          github.com/segmentio/parquet-go        | binary c                | bytes        | a b       | ? ? 2
          github.com/segmentio/parquet-go        | int32 c                 | integer 32   | 1 2       | ~1 ~2 2
          github.com/parquet-go/parquet-go version 0.20.1(build ) | binary c | bytes      | a b       | ? ? 2
          github.com/parquet-go/parquet-go version 0.25.1(build ) | binary c | bytes      | a b       | ~a ~b 2
          hyparquet                              | binary c                | bytes        | a b       | ? ? 2
          hyparquet                              | int32 c (DECIMAL(4,0))  | decimal 4    | 1 2       | ? ? 2
          hyparquet                              | int32 c                 | integer 32   | 1 2       | ~1 ~2 2
          flow-php parquet version 0.30.0        | binary c                | bytes        | a b       | ? ? 2
          # A long max may have been cut short, so it is rounded up.
          unheard of                             | binary c                | bytes        | 0 1234567890123456  | ~0 ~1234567890123457 2
          unheard of                             | binary c                | bytes        | 0 123456789012345   | ~0 ~123456789012345 2
          unheard of                             | binary c                | bytes        | 0 0x31ffffffffffffffffffffffffffffff | ~0 ~2 2
          unheard of                             | binary c                | bytes        | 0 0xffffffffffffffffffffffffffffffff | ~0 ? 2
          parquet-mr version 1.13.1 (build a)    | binary c                | bytes        | 0 1234567890123456  | ~0 ~1234567890123456 2
          """)
  void believesAWriterOnlyWhereItIsRight(
      String writer, String field, String type, String bounds, String proved) throws IOException {
    assertThat(summary(file(writer, field, bounds), type)).isEqualTo(proved);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boolean c                          | boolean         | 0x00 0x01  | 0 1 2
          boolean c                          | boolean         | 0x00 0x02  | ? ? 2
          int32 c                            | integer 64      | -5 7       | -5 7 2
          int32 c                            | integer 8       | -128 127   | -128 127 2
          int32 c                            | integer 8       | 0 128      | ? ? 2
          int32 c                            | double          | -5 7       | -5.0 7.0 2
          int32 c                            | integer 32      | 0x01 0x02  | ? ? 2
          int32 c (UINT_32)                  | integer 32      | 1 -1       | ? ? 2
          int64 c (UINT_64)                  | decimal 20      | 1 -1       | 1 18446744073709551615 2
          int64 c (UINT_64)                  | integer 64      | 1 2        | ? ? ?
          int64 c                            | integer 32      | 1 2        | ? ? ?
          int64 c                            | bytes           | 1 2        | ? ? ?
          float c                            | double          | 0.1 1      | 0.10000000149011612 ? 2
          double c                           | float           | 1 2        | ? ? ?
          int32 c (DECIMAL(5,2))             | decimal 12 4    | -150 250   | -15000 25000 2
          int32 c (DECIMAL(5,2))             | decimal 30 3    | -150 250   | -1500 2500 2
          int32 c (DECIMAL(5,2))             | decimal 5 1     | -150 250   | ? ? ?
          int32 c (DECIMAL(5,2))             | decimal 5 2     | 0 100000   | ? ? 2
          int32 c (DATE)                     | local_timestamp | -1 1       | -86400000000 86400000000 2
          int64 c (TIMESTAMP(MILLIS,true))   | timestamp       | -1 2       | -1000 2000 2
          int64 c (TIMESTAMP(MILLIS,true))   | timestamp       | 0 9223372036854776 | ? ? 2
          int64 c (TIMESTAMP(NANOS,true))    | timestamp       | 1 2        | ? ? ?
          int64 c (TIMESTAMP(NANOS,true))    | integer 64      | 1 2        | 1 2 2
          int64 c (TIME(MICROS,false))       | time            | 1 2        | 1000 2000 2
          int96 c                            | timestamp       | 0x000000000000000000000000 0x000000000000000000000001 | ? ? 2
          binary c (STRING)                  | collated        | B a        | ? ? 2
          binary c (STRING)                  | bytes           | a a        | a a 2
          binary c (STRING)                  | bytes           | z é        | ~z ~é 2
          binary c (STRING)                  | bytes           | 0x 0x      | ? ? 2
          binary c (STRING)                  | bytes           | b a        | ? ? ?
          int32 c                            | integer 32      | 2 1        | ? ? ?
          double c                           | double          | 1 NaN      | ? ? 2
          double c                           | double          | NaN 1      | ? ? 2
          double c                           | double          | -0.0 1     | ~0.0 ? 2
          """)
  void readsBoundsAsTheQueryReadsValues(String field, String type, String bounds, String proved)
      throws IOException {
    assertThat(summary(file(ARROW, field, bounds), type)).isEqualTo(proved);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int32 c                | integer 32 | 1 2           | 1 2 2
          int32 c (UINT_32)      | integer 64 | 1 2           | ? ? 2
          binary c               | bytes      | a b           | ? ? 2
          fixed c (DECIMAL(4,0)) | decimal 4  | 0x0001 0x0002 | ? ? 2
          """)
  void trustsOnlySignedNumbersInDeprecatedFieldsOrWithNoOrder(
      String field, String type, String bounds, String proved) throws IOException {
    FileMetaData unordered = file(JAVA, field, bounds);
    unordered.unsetColumn_orders();

    assertThat(summary(unordered, type)).isEqualTo(proved);
    assertThat(summary(deprecated(file(JAVA, field, bounds)), type)).isEqualTo(proved);
  }

  @Test
  void ignoresDeprecatedFloatBounds() throws IOException {
    assertThat(summary(deprecated(file(JAVA, "double c", "1 2")), "double")).isEqualTo("? ? 2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          parquet-mr version 1.17.0 (build a)        | org.apache.spark.version=4.2.0 | 1.0 2.0 2
          parquet-mr version 1.17.0 (build a)        | other=1                        | 1.0 ? 2
          parquet-mr version 1.18.0 (build a)        | org.apache.spark.version=4.4.0 | 1.0 ? 2
          parquet-mr version 1.12.3-vendor (build a) | org.apache.spark.version=3.4.0 | 1.0 ? 2
          parquet-rs version 55.0.0                  | org.apache.spark.version=3.5.0 | 1.0 ? 2
          parquet-mr version 1.17.0 (build a)        | org.apache.spark.version=4.2.0,original.created.by=parquet-rs version 55.0.0 | 1.0 ? 2
          parquet-mr version 1.17.0 (build a)        | original.created.by=Polars     | ? ? ?
          """)
  void rulesOutNaNByTheMaxOnlyWhereSparkDroveParquetJava(
      String writer, String properties, String proved) throws IOException {
    assertThat(summary(with(file(writer, "double c", "1 2"), properties), "double"))
        .isEqualTo(proved);
  }

  /** These fields are newer than parquet-java's structures, so they are given as Thrift bytes. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # is_max_value_exact, is_min_value_exact
          binary c | bytes      | a b | 1111 | 1c | a b 2
          binary c | bytes      | a b | 1211 | 1c | a ~b 2
          binary c | bytes      | a b | 22   | 1c | ~a ~b 2
          int32 c  | integer 32 | 1 2 | 1112 | 1c | ~1 2 2
          # nan_count 0 and 1, in the type's order and in IEEE 754 total order
          double c | double     | 1 2 | 3600 | 1c | ~1.0 ~2.0 2
          double c | double     | 1 2 | 3600 | 2c | ~1.0 ~2.0 2
          double c | double     | 1 2 | 3602 | 2c | ~1.0 ? 2
          # Orders that are not the type's
          int32 c  | integer 32 | 1 2 | ''   | 2c | ? ? 2
          double c | double     | 1 2 | 3600 | 9c | ? ? 2
          """)
  void obeysExactnessNaNCountsAndColumnOrders(
      String field, String type, String bounds, String afterMin, String order, String proved)
      throws IOException {
    assertThat(withNewerFields(file("unheard of", field, bounds), afterMin, order, type))
        .isEqualTo(proved);
  }

  @ParameterizedTest
  @CsvSource({
    "1.5.1, binary c, bytes,      a z, ~a ~z 2",
    "1.5.1, int32 c,  integer 32, 1 2, 1 2 2",
    "1.5.6, binary c, bytes,      a zzzzzzzzzzzzzzzz, a zzzzzzzzzzzzzzzz 2"
  })
  void doubtsTheExactTextBoundsOfOlderDuckDb(
      String version, String field, String type, String bounds, String proved) throws IOException {
    FileMetaData file = file("DuckDB version v" + version + " (build a)", field, bounds);

    assertThat(withNewerFields(file, "1111", "1c", type)).isEqualTo(proved);
  }

  @Test
  void ignoresFastparquetsBoundsOnlyOfCategories() throws IOException {
    FileMetaData file = deprecated(file(FASTPARQUET, "int32 c", "1 2"));
    assertThat(summary(file, "integer 32")).isEqualTo("~1 ~2 2");

    Footers.chunk(file, 0, 0).setDictionary_page_offset(4);
    assertThat(summary(file, "integer 32")).isEqualTo("? ? 2");
  }

  /** Pages are of five rows, each given as its min, max and NULL count, or as "-" for all NULL. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          int32 c  | 1 9 2   | UNORDERED  | 1 4 2, 5 9 0   | ~1 ~4 2, ~5 ~9 0
          int32 c  | 1 9 5   | ASCENDING  | -, 1 9 0       | ? ? 5, ~1 ~9 0
          int32 c  | ''      | DESCENDING | 5 9 0, 1 4 2   | ~5 ~9 0, ~1 ~4 2
          # The pages do not reach the chunk's bounds, or pass them.
          int32 c  | 1 9 2   | UNORDERED  | 1 4 2, 5 8 0   | ignored
          int32 c  | 1 9 2   | UNORDERED  | 2 4 2, 5 9 0   | ignored
          int32 c  | 1 9 2   | UNORDERED  | 1 4 2, 5 10 0  | ignored
          int32 c  | 1 9 2   | UNORDERED  | 0 4 2, 5 9 0   | ignored
          int32 c  | 1 9 -1  | UNORDERED  | -, -           | ignored
          # They break their own order.
          int32 c  | ''      | ASCENDING  | 5 9 0, 1 9 2   | ignored
          int32 c  | ''      | ASCENDING  | 1 9 0, 2 4 2   | ignored
          binary c | ''      | DESCENDING | a b 0, c d 2   | ignored
          # Their NULL counts are not the chunk's.
          int32 c  | 1 9 2   | UNORDERED  | 1 4 1, 5 9 0   | ignored
          int32 c  | 1 9 2   | UNORDERED  | 1 4 3, 5 9 -1  | ignored
          int32 c  | 1 9 2   | UNORDERED  | 1 4 1, 5 9 -1  | ~1 ~4 1, ~5 ~9 ?
          # Text is truncated soundly, in the pages or in the chunk.
          binary c | aa dd 0 | ASCENDING  | a b 0, c e 0   | ~a ~b 0, ~c ~e 0
          binary c | a e 0   | ASCENDING  | aa b 0, c dd 0 | ~aa ~b 0, ~c ~dd 0
          # A max is cut short, or misses a value that surely is there, or is left empty.
          binary c | aa dd 0 | ASCENDING  | a b 0, c d 0   | ignored
          binary c | dd dd 0 | UNORDERED  | a b 0, b c 0   | ignored
          binary c | aa dd 0 | UNORDERED  | a b 0, c 0x 0  | ~a ~b 0, ? ? 0
          """)
  void checksAColumnIndexAgainstItselfAndItsChunk(
      String field, String chunk, BoundaryOrder order, String pages, String proved)
      throws IOException {
    assertThat(pages(ARROW, field, chunk, order, pages)).isEqualTo(proved);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          github.com/segmentio/parquet-go     | ~0 ~2 0, ~1 ~1234567890123457 0
          unheard of                          | ~0 ~1 0, ~1 ~1234567890123457 0
          parquet-mr version 1.13.1 (build a) | ~0 ~1 0, ~1 ~1234567890123456 0
          """)
  void roundsUpAPagesMaxThatMayHaveBeenCutShort(String writer, String proved) throws IOException {
    assertThat(
            pages(writer, "binary c", "", BoundaryOrder.ASCENDING, "0 1 0, 1 1234567890123456 0"))
        .isEqualTo(proved);
  }

  @ParameterizedTest
  @CsvSource({
    "parquet-cpp-arrow version 25.0.0, int32 c,  1 9, 1 5 9,   true,  true",
    "parquet-cpp-arrow version 25.0.0, int32 c,  1 9, 5 9,     false, false",
    "parquet-cpp-arrow version 25.0.0, int32 c,  1 9, 1 5,     false, false",
    "parquet-cpp-arrow version 25.0.0, int32 c,  1 9, 0 1 9,   true,  true",
    "parquet-cpp-arrow version 25.0.0, binary c, a c, aa bb,   true,  true",
    "parquet-go version 18.4.0,        binary c, a c, b,       false, false",
    "unheard of,                       int32 c,  1 9, 5 9,     true,  true",
    "unheard of,                       int32 c,  1 9, 5,       false, false",
    "unheard of,                       int32 c,  1 9, 0 1 9,   true,  false",
    "unheard of,                       int32 c,  1 9, 1 9 10,  true,  false"
  })
  void checksBloomFiltersAndDictionariesAgainstTheBounds(
      String writer, String field, String bounds, String values, boolean bloom, boolean dictionary)
      throws IOException {
    FileMetaData file = file(writer, field, bounds);
    Type stored = Footers.chunk(file, 0, 0).getType();
    List<byte[]> held =
        Stream.of(values.split(" ")).map(value -> Footers.plain(stored, value)).toList();
    ColumnSummarizer column = new ColumnSummarizer(ColumnRequest.of("c", ownType(field)));

    assertThat(
            column.agreesWithBloomFilter(
                parse(file), 0, value -> held.stream().anyMatch(e -> Arrays.equals(e, value))))
        .isEqualTo(bloom);
    assertThat(column.agreesWithDictionary(parse(file), 0, held)).isEqualTo(dictionary);
  }

  @ParameterizedTest
  @CsvSource({
    "parquet-mr version 1.13.1 (build a), true",
    "parquet-rs version 50.0.0,           true",
    "parquet-rs version 30.0.0,           false",
    "parquet-go version 18.4.0,           false"
  })
  void knowsWhichWritersStartPagesAtRows(String writer, boolean starts) throws IOException {
    assertThat(parse(file(writer, "int32 c", "1 2")).writer().startsPagesAtRows())
        .isEqualTo(starts);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          org.apache.spark.version=3.0.0                                  | false | -141428 | -141428 0 2
          org.apache.spark.version=2.4.8                                  | true  | -141428 | ? ? 2
          org.apache.spark.version=2.4.8                                  | true  | -141427 | -141427 0 2
          org.apache.spark.version=3.5.0,org.apache.spark.legacyDateTime= | true  | -141428 | ? ? 2
          other=1                                                         | true  | -141428 | -141428 0 2
          other=1                                                         | false | -141428 | ? ? 2
          """)
  void ignoresOldDatesThatMayBeRebased(String properties, boolean modern, int min, String proved)
      throws IOException {
    FileMetaData file = with(file(JAVA, "int32 c (DATE)", min + " 0"), properties);
    ColumnRequest column =
        new ColumnRequest(
            List.of(new Step("c", Step.NO_ID)), Footers.type("date"), true, true, modern);

    assertThat(Footers.summary(parse(file), column)).isEqualTo(proved);
  }

  @ParameterizedTest
  @CsvSource({
    "optional,  9, 10, 1 2 9",
    "optional, -1, 10, 1 2 ?",
    "optional, 10, 10, ? ? ?",
    "optional, 11, 10, ? ? ?",
    "optional,  0,  9, ? ? ?",
    "required, -1, 10, 1 2 0",
    "required,  1, 10, ? ? ?"
  })
  void ignoresCountsThatCannotBe(String repetition, long nulls, long values, String proved)
      throws IOException {
    FileMetaData file = withBounds(Footers.thrift(JAVA, repetition + " int32 c;", 1), "1 2");
    Footers.chunk(file, 0, 0).setNum_values(values).getStatistics().setNull_count(nulls);

    assertThat(summary(file, "integer 32")).isEqualTo(proved);
  }

  @Test
  void takesAnAbsentStatisticAsUnknown() throws IOException {
    FileMetaData file = file(JAVA, "int32 c", "1 2");
    Statistics statistics = Footers.chunk(file, 0, 0).getStatistics();
    statistics.unsetNull_count();
    statistics.unsetMax_value();

    assertThat(summary(file, "integer 32")).isEqualTo("1 ? ?");
    // The unknown max may wrap to below the min.
    assertThat(summary(file, "integer 8")).isEqualTo("? ? ?");
  }

  @Test
  void ignoresAColumnWhoseAnnotationsDisagree() throws IOException {
    FileMetaData file = file(JAVA, "int32 c (INTEGER(32,true))", "1 2");
    file.getSchema().get(1).setConverted_type(ConvertedType.UINT_32);

    assertThat(summary(file, "integer 64")).isEqualTo("? ? ?");
  }

  @Test
  void ignoresAChunkThatNamesAnotherColumn() throws IOException {
    FileMetaData file = file(JAVA, "int32 c", "1 2");
    Footers.chunk(file, 0, 0).setPath_in_schema(List.of("d"));

    assertThat(summary(file, "integer 32")).isEqualTo("? ? ?");
  }

  /** The summary, after Thrift bytes are put behind the min and in place of the column order. */
  private static String withNewerFields(
      FileMetaData file, String afterMin, String order, String type) throws IOException {
    byte[] min = Footers.chunk(file, 0, 0).getStatistics().getMin_value();
    HexFormat hex = HexFormat.of();
    String minField = "18" + hex.toHexDigits((byte) min.length) + hex.formatHex(min);
    String edited =
        hex.formatHex(Footers.bytes(file))
            .replace(minField + "00", minField + afterMin + "00")
            .replaceFirst("1c000000$", order + "000000");
    Footer footer = Footers.parse(hex.parseHex(edited), Footers.EVERYTHING);
    return Footers.summary(footer, ColumnRequest.of("c", Footers.type(type)));
  }

  /** What a column index proves of each page, under the chunk's min, max and NULL count if any. */
  private static String pages(
      String writer, String field, String chunk, BoundaryOrder order, String pages)
      throws IOException {
    FileMetaData file = Footers.thrift(writer, "optional " + field + ";", 1);
    if (!chunk.isEmpty()) {
      withBounds(file, chunk);
      Footers.chunk(file, 0, 0).getStatistics().setNull_count(Long.parseLong(chunk.split(" ")[2]));
    }
    Type stored = Footers.chunk(file, 0, 0).getType();
    ColumnIndex index = new ColumnIndex().setBoundary_order(order);
    OffsetIndexBuilder offsets = OffsetIndexBuilder.getBuilder();
    for (String page : pages.split(", ")) {
      String[] parts = page.replaceFirst("^-$", "0x 0x 5").split(" ");
      index.addToNull_pages(page.equals("-"));
      index.addToMin_values(ByteBuffer.wrap(Footers.plain(stored, parts[0])));
      index.addToMax_values(ByteBuffer.wrap(Footers.plain(stored, parts[1])));
      index.addToNull_counts(Long.parseLong(parts[2]));
      offsets.add(10, 5);
    }
    PrimitiveType type =
        MessageTypeParser.parseMessageType("message m { optional " + field + "; }")
            .getType(0)
            .asPrimitiveType();
    Summaries proved =
        new ColumnSummarizer(ColumnRequest.of("c", ownType(field)))
            .pages(
                parse(file),
                0,
                ParquetMetadataConverter.fromParquetColumnIndex(type, index),
                offsets.build());
    return proved == null
        ? "ignored"
        : IntStream.range(0, proved.size())
            .mapToObj(page -> Footers.describe(proved, page, ownType(field)))
            .collect(Collectors.joining(", "));
  }

  private static ValueType ownType(String field) {
    return Footers.type(field.startsWith("binary") ? "bytes" : "integer 32");
  }

  private static FileMetaData file(String writer, String field, String bounds) {
    String declared = "optional " + field.replace("fixed", "fixed_len_byte_array(2)") + ";";
    return withBounds(Footers.thrift(writer, declared, 1), bounds);
  }

  private static FileMetaData deprecated(FileMetaData file) {
    Statistics modern = Footers.chunk(file, 0, 0).getStatistics();
    Footers.chunk(file, 0, 0)
        .setStatistics(
            new Statistics()
                .setMin(modern.getMin_value())
                .setMax(modern.getMax_value())
                .setNull_count(modern.getNull_count()));
    return file;
  }

  private static FileMetaData with(FileMetaData file, String properties) {
    for (String property : properties.split(",")) {
      String[] parts = property.split("=", 2);
      file.addToKey_value_metadata(new KeyValue(parts[0]).setValue(parts[1]));
    }
    return file;
  }

  private static Footer parse(FileMetaData file) throws IOException {
    return Footers.parse(Footers.bytes(file), Footers.EVERYTHING);
  }

  private static String summary(FileMetaData file, String type) throws IOException {
    return Footers.summary(parse(file), ColumnRequest.of("c", Footers.type(type)));
  }
}
