package io.skim.spark.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.testing.Lake;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.streaming.DataStreamWriter;
import org.apache.spark.sql.streaming.Trigger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Streams from and to skim. */
@Tag("every-line")
class StreamsTest extends Writing {
  private final Path source = Lake.directory();
  private final Path checkpoint = Lake.directory();

  private Dataset<Row> stream(String format) {
    return lake.skim().readStream().format(format).schema("id LONG, p INT").load(source.toString());
  }

  private DataStreamWriter<Row> once(Dataset<Row> rows, String format) {
    return rows.writeStream()
        .format(format)
        .partitionBy("p")
        .option("checkpointLocation", checkpoint.toString())
        .trigger(Trigger.AvailableNow());
  }

  @Test
  void carriesOnFromParquetsCheckpoint() throws Exception {
    writer(0, 2).mode("append").partitionBy("p").save(source.toString());
    once(stream("parquet"), "parquet").start(path.toString()).awaitTermination();
    sql.rows("CREATE TABLE lake.t USING skim LOCATION " + quoted(path));
    lake.skim().read().format("skim").load(path.toString()).createOrReplaceTempView("v");

    writer(2, 4).mode("append").partitionBy("p").save(source.toString());
    once(stream("skim").where("_metadata.file_size > 0"), "skim")
        .start(path.toString())
        .awaitTermination();

    assertThat(stored(path)).hasSize(4).isEqualTo(stored(source));
    for (String name : List.of("lake.t", "v")) {
      assertThat(all(name)).isEqualTo(stored(source));
    }
    assertRefused(path, "streaming sink", "INSERT INTO lake.t VALUES (9, 0)");
    assertRefused(path, "streaming sink", "INSERT OVERWRITE lake.t PARTITION (p = 0) VALUES (9)");
    sql.rows("INSERT OVERWRITE lake.t VALUES (9, 0)");
    assertThat(all("lake.t")).containsExactly("[9, 0]");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "lake."})
  void streamsBetweenTables(String catalog) throws Exception {
    writer(0, 2).partitionBy("p").option("path", source.toString()).saveAsTable(catalog + "u");
    once(lake.skim().readStream().table(catalog + "u"), "skim")
        .option("path", path.toString())
        .toTable(catalog + "t")
        .awaitTermination();

    assertThat(all(catalog + "t")).containsExactly("[0, 0]", "[1, 1]");
  }

  @Test
  void refusesASinkBeforeItStartsALog() throws Exception {
    Path delta = Lake.directory();
    Files.createFile(Files.createDirectory(delta.resolve("_delta_log")).resolve("0.json"));

    assertThatThrownBy(() -> once(stream("skim"), "skim").start(delta.toString()))
        .hasMessageContaining("Delta");
    assertThatThrownBy(
            () -> once(stream("skim"), "skim").option("clusterBy", "id").start(path.toString()))
        .hasMessageContaining("foreachBatch");
    assertThat(delta.resolve("_spark_metadata")).doesNotExist();
    assertThat(path).doesNotExist();
  }
}
