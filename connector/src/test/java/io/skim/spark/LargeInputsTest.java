package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.apache.spark.sql.functions.col;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.footer.FileTail;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Types;
import org.apache.spark.sql.Column;
import org.junit.jupiter.api.Test;

/** Inputs at and past the stated limits. Tests run under a heap of 1 GB. */
class LargeInputsTest {
  private final Lake lake = Tables.lake();

  /** Writes one row whose INT columns c0, c1 and so on all hold the value. */
  private void writeRow(Path file, int columns, int value, Map<String, String> metadata)
      throws IOException {
    Types.MessageTypeBuilder fields = Types.buildMessage();
    IntStream.range(0, columns)
        .forEach(i -> fields.optional(PrimitiveTypeName.INT32).named("c" + i));
    MessageType schema = fields.named("row");
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new org.apache.hadoop.fs.Path(file.toString()))
            .withConf(lake.truth().sessionState().newHadoopConf())
            .withType(schema)
            .withDictionaryEncoding(false)
            .withPageSize(1_024)
            .withExtraMetaData(metadata)
            .build()) {
      Group row = new SimpleGroup(schema);
      IntStream.range(0, columns).forEach(i -> row.add(i, value));
      writer.write(row);
    }
  }

  @Test
  void skipsInATableOfTenThousandColumns() throws IOException {
    Path table = Lake.directory();
    for (int file = 0; file < 2; file++) {
      writeRow(table.resolve(file + ".parquet"), 10_000, file, Map.of());
    }
    lake.view("t", table);

    assertThat(lake.check("SELECT count(*), max(c9999) FROM t").rows()).containsExactly("[2, 1]");
    assertThat(lake.check("SELECT c7 FROM t WHERE c5000 = 1").files(table)).isEqualTo(1);
  }

  @Test
  void skipsByAListOfAHundredThousandValues() {
    Object[] values = LongStream.range(0, 100_000).map(i -> 3_950 + 3 * i).boxed().toArray();
    Column listed = col("id").isin(values);
    lake.check("SELECT count(*) FROM events");

    Run run =
        lake.check("a long list", session -> session.table("events").where(listed).select("id"));

    assertThat(run.files(EVENTS)).isEqualTo(1);
    assertThat(run.nodes("SkimScan").get(0).simpleString(25)).contains("id IN (100000 values)");
  }

  @Test
  void skipsByAnOrOfTwoThousandTerms() {
    String terms =
        IntStream.range(0, 2_000)
            .mapToObj(i -> "(id = %d AND n < %d)".formatted(3_990 + i, 4_000 + i))
            .collect(Collectors.joining(" OR "));
    lake.set("spark.sql.codegen.wholeStage", false)
        .set("spark.sql.codegen.factoryMode", "NO_CODEGEN");
    lake.set("spark.sql.subexpressionElimination.enabled", false)
        .check("SELECT count(*) FROM events");

    Run run = lake.check("SELECT id FROM events WHERE " + terms);
    assertThat(run.files(EVENTS)).isEqualTo(1);
    assertThat(run.nodes("Filter")).hasSize(1);
  }

  @Test
  void readsPlainlyAFileWhoseFooterIsTooLarge() throws IOException {
    Path table = Lake.directory();
    writeRow(table.resolve("a.parquet"), 1, 1, Map.of());
    writeRow(
        table.resolve("b.parquet"), 1, 2, Map.of("padding", "x".repeat(FileTail.MAX_FOOTER_BYTES)));

    Run run = lake.view("t", table).check("SELECT count(*), max(c0) FROM t");

    assertThat(run.rows()).containsExactly("[2, 2]");
    assertThat(run.explain()).contains("1 scanned because the footer was not read");
  }
}
