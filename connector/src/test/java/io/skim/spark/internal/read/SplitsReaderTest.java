package io.skim.spark.internal.read;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.testing.Filters;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Reads files as a task does, with no session. Spark's own expressions give the true rows. */
class SplitsReaderTest {
  private static final int ROWS = 20_000;
  private static final int GROUP_ROWS = 5_000;
  private static final ReadSchema SCHEMA =
      new ReadSchema(
          StructType.fromDDL(
              "id BIGINT, scattered BIGINT, even BIGINT, msg STRING, payload STRING"),
          new StructType(),
          null);
  private static FileVersion file;

  private final Task task = new Task();
  private final Map<String, String> options = task.options;

  /** Row group 2 alone has a timeout, in one row. {@code even} has a bloom filter. */
  private static InternalRow row(long id) {
    String msg = id == 12_345 ? "m: timeout!" : id % 2 == 0 ? "a: fine" : "z: fine";
    return new GenericInternalRow(
        new Object[] {
          id,
          id * 7_919 % 20_011,
          2 * (id * 7_919 % 20_011),
          UTF8String.fromString(msg),
          UTF8String.fromString(("payload " + id).repeat(4))
        });
  }

  @BeforeAll
  static void write(@TempDir Path directory) throws IOException {
    MessageType schema =
        MessageTypeParser.parseMessageType(
            "message m { optional int64 id; optional int64 scattered; optional int64 even; optional binary msg (STRING); optional binary payload (STRING); }");
    org.apache.hadoop.fs.Path path = new org.apache.hadoop.fs.Path(directory.resolve("a").toUri());
    Configuration conf = new Task().configuration();
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(path)
            .withConf(conf)
            .withType(schema)
            .withPageRowCountLimit(500)
            .withRowGroupSize(1L)
            .withMinRowCountForPageSizeCheck(GROUP_ROWS)
            .withMaxRowCountForPageSizeCheck(GROUP_ROWS)
            .withBloomFilterEnabled("even", true)
            .build()) {
      for (long id = 0; id < ROWS; id++) {
        InternalRow row = row(id);
        writer.write(
            new SimpleGroup(schema)
                .append("id", id)
                .append("scattered", row.getLong(1))
                .append("even", row.getLong(2))
                .append("msg", row.getString(3))
                .append("payload", row.getString(4)));
      }
    }
    file = new Task().version(directory.resolve("a"));
  }

  /** Reads the file some times over, asserts the rows that pass, and gives the task's metrics. */
  private Map<String, Long> check(String sql, int times) throws IOException {
    List<Expression> filters = Filters.of(sql, SCHEMA);
    java.util.function.Predicate<InternalRow> passes =
        row -> filters.stream().allMatch(filter -> Boolean.TRUE.equals(filter.eval(row)));
    List<InternalRow> read = new ArrayList<>();
    Map<String, Long> metrics =
        task.read(Collections.nCopies(times, file), SCHEMA, filters, row -> read.add(row.copy()));
    assertThat(read.stream().filter(passes).toList())
        .isEqualTo(
            LongStream.range(0, (long) times * ROWS)
                .mapToObj(id -> row(id % ROWS))
                .filter(passes)
                .toList());
    return metrics;
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          1 | msg LIKE '%timeout%'
          1 | msg LIKE '%out!'
          1 | msg LIKE 'm%!'
          1 | msg NOT LIKE '%fine'
          0 | msg LIKE '%never%'
          1 | msg LIKE '%never%' OR msg LIKE '%time%'
          2 | msg LIKE '%timeout%' OR id < 5000
          4 | msg LIKE '%fine%'
          4 | msg NOT LIKE '%timeout%'
          0 | msg = 'n' OR msg IS NULL
          """)
  void skipsRowGroupsWhoseDictionariesFailTheFilter(int groups, String filter) throws IOException {
    options.put("lateMaterializationEnabled", "false");
    options.put("pageIndexEnabled", "false");

    assertThat(check(filter, 1)).containsEntry("numOutputRows", (long) groups * GROUP_ROWS);
  }

  @Test
  void asksABloomFilterForEveryValueOfALongList() throws IOException {
    options.put("lateMaterializationEnabled", "false");
    String odd =
        LongStream.range(0, 1_500)
            .mapToObj(i -> (20 * i + 1) + "L")
            .collect(Collectors.joining(", "));

    assertThat(check("even IN (" + odd + ")", 1)).containsEntry("numOutputRows", 0L);
    assertThat(check("even IN (" + odd + ", 15838L)", 1))
        .containsEntry("numOutputRows", (long) GROUP_ROWS);
  }

  @Test
  void decodesTheOtherColumnsOnlyForRowsThatMatch() throws IOException {
    String filter = "scattered IN (10000, 10001, 10002)";
    assertThat(check(filter, 1)).containsEntry("numOutputRows", 3L);

    options.put("lateMaterializationEnabled", "false");

    assertThat(check(filter, 1).get("numOutputRows")).isGreaterThan(ROWS / 2);
  }

  @Test
  void dropsAFilterThatSparkAppliesAgainWhereMostRowsPass() throws IOException {
    // One row in ten fails. The filter is judged after 32,768 rows, and rests for the other files.
    assertThat(check("id % 10 <> 0", 8).get("rowsSkippedLate")).isBetween(3_200L, 3_700L);
  }
}
