package io.skim.spark.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both decoders are given arbitrary rows, in every type and encoding that Spark writes. */
@Tag("every-line")
class RowSkippingTest {
  private static final int ROWS = 1_500;

  @ParameterizedTest(name = "{0}, dictionary {1}, legacy {2}")
  @CsvSource({"v1, true, false", "v1, false, true", "v2, false, false", "v2, true, true"})
  void decodesTheSameValuesFromAnyRangesOfRows(String version, String dictionary, boolean legacy) {
    Lake lake =
        new Lake()
            .set("spark.sql.codegen.wholeStage", false)
            .set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
            .set("spark.sql.parquet.writeLegacyFormat", legacy)
            .set("spark.sql.parquet.outputTimestampType", legacy ? "INT96" : "TIMESTAMP_MILLIS")
            .set("spark.sql.parquet.datetimeRebaseModeInWrite", legacy ? "LEGACY" : "CORRECTED")
            .set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
    Map<String, String> options =
        Map.of(
            "parquet.writer.version", version,
            "parquet.enable.dictionary", dictionary,
            "parquet.page.size.row.check.min", "50",
            "parquet.page.row.count.limit", "50",
            "parquet.dictionary.page.size", "400");
    Path table =
        lake.write("SELECT " + columns() + " FROM range(0, " + ROWS + ", 1, 1)", ROWS, options);
    List<String> truth = Lake.run(lake.truth().read().parquet(table.toString())).rows();

    Random random = new Random(version.hashCode());
    for (int round = 0; round < 8; round++) {
      lake.set("spark.sql.parquet.columnarReaderBatchSize", List.of(1, 16, 4_096).get(round % 3));
      boolean own = round % 4 < 3;
      lake.set("spark.skim.decoder.enabled", own);
      List<Integer> rows =
          random
              .ints(round < 4 ? 6 : 60, 0, ROWS - 9)
              .flatMap(start -> IntStream.range(start, start + 1 + start % 9))
              .sorted()
              .distinct()
              .boxed()
              .toList();
      String listed = rows.stream().map(String::valueOf).collect(Collectors.joining(", "));

      Run run =
          Lake.run(
              lake.skim()
                  .read()
                  .format("skim")
                  .load(table.toString())
                  .where("_metadata.row_index IN (" + listed + ")"));

      assertThat(run.rows()).isEqualTo(rows.stream().map(truth::get).toList());
      assertThat(run.metric("numOutputRows")).isEqualTo(rows.size());
      assertThat(run.metric("valuesDecoded") > 0).isEqualTo(own);
    }
  }

  /**
   * Each kind with no NULL, with scattered NULLs and runs of them, and inside a list and a struct.
   */
  private static String columns() {
    List<String> items =
        new ArrayList<>(
            List.of("id", "string(id DIV 9) outgrows_dictionary", "map(id, string(id)) m"));
    for (ColumnKind kind : ColumnKind.ALL) {
      String value =
          "array(%s)[int(id * 7 DIV 5 %% %d)]"
              .formatted(String.join(", ", kind.values()), kind.values().size());
      String nullable = "if(id % 3 = 0 OR id % 200 > 130, NULL, " + value + ")";
      items.add("coalesce(%s, %s) %s".formatted(value, kind.values().get(0), kind.name()));
      items.add(
          "if(id %% 11 = 0, NULL, named_struct('v', %1$s, 'vs', array_repeat(%1$s, int(id %% 4)))) nested_%2$s"
              .formatted(nullable, kind.name()));
    }
    return String.join(", ", items);
  }
}
