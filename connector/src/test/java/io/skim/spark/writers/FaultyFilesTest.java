package io.skim.spark.writers;

import static io.skim.spark.writers.HandmadeFile.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.skim.spark.testing.Lake;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.parquet.format.BoundaryOrder;
import org.apache.parquet.format.ColumnIndex;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.spark.sql.DataFrameReader;
import org.junit.jupiter.api.Test;

/** One small table for each way in which statistics have misled a reader, with the true rows. */
class FaultyFilesTest {
  private static final String ARROW = "parquet-cpp-arrow version 25.0.0";
  private static final String INT = "optional int32 v;";
  private static final String TEXT = "optional binary v (STRING);";
  private static final String DOUBLE = "optional double v;";
  private static final String DECIMAL = "optional fixed_len_byte_array(2) v (DECIMAL(4,0));";

  private final Lake lake = Interpreted.lake();
  private final Path table = Lake.directory();
  private final DataFrameReader reader = lake.skim().read().format("skim");

  @Test
  void takesNoBoundsFromChunksOfNulls() throws IOException {
    HandmadeFile.of(INT, "-", "-").save(table.resolve("a"));
    HandmadeFile.of(INT, "7", "-").save(table.resolve("b"));

    expect("SELECT count(*), count(v), min(v), max(v) FROM t", "[4, 1, 7, 7]");
    expect("SELECT count(*) FROM t WHERE v = 7", "[1]");
  }

  @Test
  void doesNotJudgeCollatedTextByItsBytes() throws IOException {
    assumeTrue(Lake.isAtLeast("4.0"), "collations came with Spark 4.0");
    HandmadeFile.of(TEXT, "MELON", "ZEBRA").save(table.resolve("a"));
    reader.schema("v STRING COLLATE UTF8_LCASE");

    expect("SELECT v FROM t WHERE v = 'melon'", "['MELON']");
  }

  @Test
  void ignoresDecimalBoundsInSignedByteOrder() throws IOException {
    String[] rows = {"0x0001", "0x0002", "0x0080", "0x0100"};
    HandmadeFile.of(DECIMAL, rows)
        .writtenBy("parquet-cpp version 1.5.1-SNAPSHOT")
        .bounds(0, bytes("0x0080"), bytes("0x0100"))
        .save(table.resolve("a"));
    HandmadeFile.of(DECIMAL, rows)
        .writtenBy("parquet-mr version 1.8.1 (build a)")
        .statistics(0, Statistics::clear)
        .statistics(0, old -> old.setMin(bytes("0x0080")).setMax(bytes("0x0100")))
        .save(table.resolve("b"));

    expect("SELECT v FROM t WHERE v = 2", "[2]", "[2]");
    expect("SELECT min(v) FROM t", "[1]");
  }

  @Test
  void tellsADottedNameFromANestedField() throws IOException {
    String fields = "optional int32 a.b; optional group a { optional int32 b; }";
    // The values repeat, so that both columns have dictionaries.
    String[] rows = numbers(60).map(i -> i % 3 + " { " + (100 + i % 3)).toArray(String[]::new);
    HandmadeFile.of(fields, rows).save(table.resolve("a"));

    expect("SELECT count(*), max(a.b) FROM t WHERE `a.b` = 1", "[20, 101]");
    expect("SELECT max(`a.b`), max(a.b) FROM t", "[2, 102]");
  }

  @Test
  void passesOverEmptyFilesAndRowGroups() throws IOException {
    HandmadeFile.of(INT).save(table.resolve("p=0/a"));
    HandmadeFile.of(INT, "1", "2").save(table.resolve("p=1/a"));
    HandmadeFile.of(INT, "99")
        .footer(
            file -> {
              RowGroup group = file.setNum_rows(0).getRow_groups().get(0).setNum_rows(0);
              group.getColumns().get(0).getMeta_data().setNum_values(0);
            })
        .save(table.resolve("p=2/a"));

    expect("SELECT p, count(*), max(v) FROM t GROUP BY p", "[1, 2, 2]");
    expect("SELECT min(p), max(p), max(v) FROM t", "[1, 1, 2]");
  }

  @Test
  void countsByRowGroupsAndNotByTheFilesTotal() throws IOException {
    HandmadeFile.of(INT, "1", "2").footer(file -> file.setNum_rows(0)).save(table.resolve("a"));
    HandmadeFile.of(INT, "3").footer(file -> file.setNum_rows(50)).save(table.resolve("b"));

    expect("SELECT count(*) FROM t", "[3]");
    expect("SELECT v FROM t LIMIT 3", "[1]", "[2]", "[3]");
  }

  @Test
  void ignoresStatisticsThatContradictThemselves() throws IOException {
    HandmadeFile.of(TEXT, "a", "b", "c").bounds(0, bytes("c"), bytes("a")).save(table.resolve("a"));
    HandmadeFile.of(TEXT, "b", "c")
        .statistics(0, statistics -> statistics.setNull_count(2))
        .save(table.resolve("b"));

    expect("SELECT v FROM t WHERE v = 'b'", "['b']", "['b']");
    expect("SELECT count(v) FROM t", "[5]");
  }

  @Test
  void ignoresTheBoundsOfInt96() throws IOException {
    // Midnight on 1970-01-02, and a microsecond after midnight on the day before.
    String later = "0x00000000000000008d3d2500";
    String earlier = "0xe8030000000000008c3d2500";
    HandmadeFile.of("optional int96 v;", later, earlier)
        .bounds(0, bytes(later), bytes(earlier))
        .save(table.resolve("a"));

    expect("SELECT unix_micros(v) FROM t WHERE v < TIMESTAMP '1970-01-01 12:00:00'", "[1]");
    expect("SELECT max(v) FROM t", "[1970-01-02T00:00:00Z]");
  }

  @Test
  void doesNotTakeJulianDaysAtFaceValue() throws IOException {
    // 1200-03-10 in the Julian calendar is 1200-03-17 in the modern one.
    HandmadeFile.of("optional int32 v (DATE);", "-281161")
        .property("org.apache.spark.version", "2.4.8")
        .save(table.resolve("a"));

    expect("SELECT v FROM t WHERE v = DATE '1200-03-10'", "[1200-03-10]");
    expect("SELECT min(v) FROM t", "[1200-03-10]");
  }

  @Test
  void readsNoMarkerOrTemporaryFile() throws IOException {
    HandmadeFile.of(INT, "1").save(table.resolve("_day=1/000000_0"));
    for (String name : List.of("_temporary/0/a", "_day=1/.a", "_day=1/_a", "_day=1/a._COPYING_")) {
      HandmadeFile.of(INT, "99").save(table.resolve(name));
    }
    Files.createFile(table.resolve("_SUCCESS"));

    expect("SELECT count(*), max(v), max(_day) FROM t", "[1, 1, 1]");
  }

  @Test
  void doesNotTakeAnAbsentNullCountForZero() throws IOException {
    HandmadeFile.paged(2, INT, "1", "-", "3", "4")
        .statistics(0, Statistics::unsetNull_count)
        .index(0, ColumnIndex::unsetNull_counts)
        .save(table.resolve("a"));

    expect("SELECT v FROM t WHERE v IS NULL", "[null]");
    expect("SELECT count(*) FROM t WHERE v >= 0", "[3]");
  }

  @Test
  void readsWhereBoundsAreAbsent() throws IOException {
    HandmadeFile.of(INT, "1", "2").save(table.resolve("a"));
    HandmadeFile.of(INT, "-70").statistics(0, Statistics::clear).save(table.resolve("b"));
    HandmadeFile.of(INT, "3", "900")
        .statistics(0, Statistics::unsetMax_value)
        .save(table.resolve("c"));

    expect("SELECT min(v), max(v) FROM t", "[-70, 900]");
    expect("SELECT v FROM t WHERE v < 0 OR v > 100", "[-70]", "[900]");
  }

  @Test
  void findsNaNOutsideTheBounds() throws IOException {
    // The second file is as parquet-java leaves it when it copies another writer's chunks.
    HandmadeFile.of(DOUBLE, "4", "NaN")
        .writtenBy(ARROW)
        .bounds(0, bytes(4), bytes(4))
        .save(table.resolve("a"));
    HandmadeFile.of(DOUBLE, "4", "NaN").bounds(0, bytes(4), bytes(4)).save(table.resolve("b"));

    expect("SELECT v FROM t WHERE v > 100", "[NaN]", "[NaN]");
    expect("SELECT max(v) FROM t", "[NaN]");
  }

  @Test
  void findsTheValuesThatAnOldWriterLostBehindANaN() throws IOException {
    HandmadeFile.paged(2, DOUBLE, "4", "5", "NaN", "1")
        .writtenBy("parquet-mr version 1.8.1 (build a)")
        .statistics(0, Statistics::clear)
        .statistics(0, old -> old.setMin(bytes(4)).setMax(bytes(5)))
        .save(table.resolve("a"));

    expect("SELECT v FROM t WHERE v < 2", "[1.0]");
  }

  @Test
  void readsAPageThatIsCalledNullButCountsNoNulls() throws IOException {
    HandmadeFile.paged(2, DOUBLE, "1", "2", "6", "NaN")
        .writtenBy(ARROW)
        .bounds(0, bytes(1), bytes(6))
        .index(
            0,
            index ->
                index
                    .setBoundary_order(BoundaryOrder.UNORDERED)
                    .setNull_pages(List.of(false, true))
                    .setNull_counts(List.of(0L, 0L))
                    .setMin_values(buffers(bytes(1), new byte[0]))
                    .setMax_values(buffers(bytes(2), new byte[0])))
        .save(table.resolve("a"));

    expect("SELECT v FROM t WHERE v = 6", "[6.0]");
  }

  @Test
  void ignoresAPageIndexThatIsBlankOrDisagreesWithItsChunk() throws IOException {
    String[] rows = {"a", "b", "c", "-"};
    List<ByteBuffer> blank = buffers(new byte[0], new byte[0]);
    HandmadeFile.paged(2, TEXT, rows)
        .index(0, index -> index.setMin_values(blank).setMax_values(blank))
        .save(table.resolve("a"));
    HandmadeFile.paged(2, TEXT, rows)
        .index(0, index -> index.setNull_counts(List.of(0L, 0L)))
        .save(table.resolve("b"));

    expect("SELECT v FROM t WHERE v = 'b'", "['b']", "['b']");
    expect("SELECT v FROM t WHERE v IS NULL", "[null]", "[null]");
  }

  @Test
  void findsAValueAboveAPagesMaxThatWasCutShort() throws IOException {
    List<ByteBuffer> cut = buffers(bytes("a"), bytes("b"));
    HandmadeFile.paged(2, TEXT, "a1", "a2", "b1", "b2")
        .index(0, index -> index.setMin_values(cut).setMax_values(cut))
        .save(table.resolve("a"));
    HandmadeFile.paged(2, TEXT, "a1", "a2", "b1", "b2")
        .index(0, index -> index.setMin_values(cut).setMax_values(cut))
        .statistics(0, Statistics::clear)
        .writtenBy("github.com/segmentio/parquet-go")
        .save(table.resolve("b"));

    expect("SELECT v FROM t WHERE v = 'a2'", "['a2']", "['a2']");
  }

  @Test
  void ignoresABloomFilterThatDeniesTheChunksOwnMinimum() throws IOException {
    new HandmadeFile(
            INT,
            options -> options.withDictionaryEncoding(false).withBloomFilterNDV("v", 10),
            List.of("1", "2", "3"))
        .emptyBloomFilter(0)
        .save(table.resolve("a"));

    expect("SELECT v FROM t WHERE v = 2", "[2]");
  }

  @Test
  void doesNotTakeTheNullsOfALeafForThoseOfItsParent() throws IOException {
    String fields =
        "optional group st { optional int32 x; }"
            + " optional group xs (LIST) { repeated group list { optional int32 element; } }";
    HandmadeFile.of(fields, "{ - { -", "- { { -", "{ - -").save(table.resolve("a"));

    expect("SELECT count(st), count(st.x), count(xs) FROM t", "[2, 0, 2]");
    expect("SELECT count(*) FROM t WHERE st IS NOT NULL AND xs IS NOT NULL", "[1]");
  }

  @Test
  void ignoresNullCountsFromWritersThatMiscount() throws IOException {
    HandmadeFile.of(TEXT, "a", "-", "b")
        .writtenBy("Polars")
        .statistics(0, statistics -> statistics.setNull_count(2))
        .save(table.resolve("p=1/a"));
    HandmadeFile.of(TEXT, "a", "-", "b")
        .writtenBy("parquet-cpp-arrow version 4.0.1")
        .statistics(0, statistics -> statistics.setNull_count(0))
        .save(table.resolve("p=2/a"));

    expect("SELECT p, count(v) FROM t GROUP BY p", "[1, 2]", "[2, 2]");
  }

  @Test
  void comparesPartitionsByValue() throws IOException {
    for (String month : List.of("01", "1", "9", "10", "__HIVE_DEFAULT_PARTITION__")) {
      HandmadeFile.of(INT, "1").save(table.resolve("month=" + month + "/a"));
    }

    expect("SELECT count(*), count(month), max(month) FROM t", "[5, 4, 10]");
    expect("SELECT month FROM t WHERE month = 1 OR month IS NULL", "[1]", "[1]", "[null]");
  }

  @Test
  void keepsColumnsInStepWhenTheirPagesBreakAtOtherRows() throws IOException {
    unevenPages();

    expect(
        "SELECT v, length(wide) FROM t WHERE v IN (7, 151, 200)",
        "[7, 8]",
        "[151, 2]",
        "[200, null]");
  }

  @Test
  void keepsColumnsInStepInTheRecordReader() throws IOException {
    unevenPages();
    lake.set("spark.sql.parquet.enableVectorizedReader", false);

    expect("SELECT v, length(wide) FROM t WHERE v IN (7, 199)", "[7, 8]", "[199, 50]");
  }

  @Test
  void takesAPartitionColumnFromTheDirectoryAndNotTheFile() throws IOException {
    HandmadeFile.of(INT + " optional int32 p;", "5 77").save(table.resolve("p=1/a"));

    expect("SELECT v FROM t WHERE p = 1 OR v = 6", "[5]");
    expect("SELECT max(p) FROM t", "[1]");
  }

  @Test
  void ordersTextByUnsignedUtf8Bytes() throws IOException {
    HandmadeFile.of(TEXT, "Ｚ", "🙂").save(table.resolve("a"));
    HandmadeFile.of(TEXT, "a", "z", "öl")
        .statistics(0, Statistics::clear)
        .statistics(0, old -> old.setMin(bytes("öl")).setMax(bytes("z")))
        .save(table.resolve("b"));
    HandmadeFile.of(TEXT, "a", "z")
        .writtenBy("parquet-mr version 1.6.0")
        .bounds(0, bytes("m"), bytes("n"))
        .save(table.resolve("c"));

    expect("SELECT v FROM t WHERE v > 'Ｚ' OR v = 'a'", "['🙂']", "['a']", "['a']");
  }

  @Test
  void widensBoundsAsSparkWidensValues() throws IOException {
    assumeTrue(Lake.isAtLeast("4.0"), "type widening came with Spark 4.0");
    String fields =
        "optional int32 n; optional float x; optional int32 d (DECIMAL(5,2)); optional int32 t (DATE);";
    HandmadeFile.of(fields, "7 0.1 250 1").save(table.resolve("a"));
    reader.schema("n BIGINT, x DOUBLE, d DECIMAL(12,4), t TIMESTAMP_NTZ");

    expect(
        "SELECT n FROM t WHERE n < 4294967296 AND x > 0.1D AND d = 2.5"
            + " AND t > TIMESTAMP_NTZ '1970-01-01 06:00:00'",
        "[7]");
    expect("SELECT min(d), max(t) FROM t", "[2.5000, 1970-01-02T00:00]");
  }

  /** Rows 0 to 200, with pages that are cut by size and so are shorter in the wide column. */
  private void unevenPages() throws IOException {
    new HandmadeFile(
            INT + " optional binary wide (STRING);",
            options -> options.withDictionaryEncoding(false).withPageSize(200),
            numbers(201).map(i -> i + " " + (i % 10 == 0 ? "-" : "w".repeat(1 + i % 50))).toList())
        .save(table.resolve("a"));
  }

  private static Stream<Integer> numbers(int count) {
    return IntStream.range(0, count).boxed();
  }

  private static List<ByteBuffer> buffers(byte[]... values) {
    return Stream.of(values).map(ByteBuffer::wrap).toList();
  }

  private void expect(String sql, String... rows) {
    reader.load(table.toString()).createOrReplaceTempView("t");
    assertThat(Lake.run(lake.skim().sql(sql)).rows()).as(sql).containsExactlyInAnyOrder(rows);
  }
}
