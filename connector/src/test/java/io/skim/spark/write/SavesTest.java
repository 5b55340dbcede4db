package io.skim.spark.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.spark.sql.DataFrameWriter;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Writes to a path. */
class SavesTest extends Writing {
  private static final String TIMESTAMP_TYPE = "spark.sql.parquet.outputTimestampType";

  private Dataset<Row> load(String format, Path from) {
    return lake.skim().read().format(format).load(from.toString());
  }

  /** What each of a row of saves raises and leaves. */
  private List<String> history(String format) {
    Path to = fresh();
    List<String> history = new ArrayList<>();
    Consumer<DataFrameWriter<Row>> save =
        writer -> {
          Throwable failure =
              catchThrowable(() -> writer.format(format).partitionBy("p").save(to.toString()));
          history.add(failure == null ? "" : failure.getClass().getName());
          files(to).stream()
              .map(file -> to.relativize(file).toString().replaceAll("-[-0-9a-f]{30,}", ""))
              .sorted()
              .forEach(history::add);
        };
    save.accept(writer(0, 4).mode("ignore").option("compression", "gzip"));
    save.accept(writer(4, 6));
    save.accept(writer(4, 6).mode("ignore"));
    save.accept(writer(4, 8).mode("append").option("maxRecordsPerFile", 1));
    history.addAll(stored(to));
    Dataset<Row> failing = rows(0, 4).where("assert_true(id < 3) IS NULL");
    save.accept(failing.write().mode("append"));
    save.accept(failing.write().mode("overwrite").option("partitionOverwriteMode", "dynamic"));
    save.accept(writer(9, 10).mode("overwrite").option("partitionOverwriteMode", "dynamic"));
    history.addAll(stored(to));
    save.accept(failing.write().mode("overwrite"));
    save.accept(writer(10, 11).mode("overwrite"));
    history.addAll(stored(to));
    return history;
  }

  @Test
  @Tag("every-line")
  void leavesWhatParquetLeavesInEveryModeAndAfterAFailure() {
    assertThat(history("skim")).contains("[10, 0]").isEqualTo(history("parquet"));
  }

  @Test
  @Tag("every-line")
  void writesTimestampsWithBoundsUnlessToldOtherwise() throws IOException {
    lake.skim().conf().unset(TIMESTAMP_TYPE);
    assertThat(timestampType("skim")).contains("int64", "MICROS");
    assertThat(timestampType("parquet")).contains("int96");
    lake.set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
    assertThat(timestampType("skim")).contains("int96");
    lake.set("spark.sql.parquet.datetimeRebaseModeInWrite", "legacy");
    assertThat(timestampType("skim")).contains("MICROS");
    lake.set(TIMESTAMP_TYPE, "INT96");
    assertThat(timestampType("skim")).contains("int96");
  }

  private String timestampType(String format) throws IOException {
    Path to = Lake.directory().resolve("t");
    lake.skim().sql("SELECT timestamp_micros(1) ts").write().format(format).save(to.toString());
    var file = new org.apache.hadoop.fs.Path(Disk.files(to).get(0).toUri());
    try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(file, new Configuration()))) {
      return reader.getFileMetaData().getSchema().toString();
    }
  }

  @Test
  @Tag("every-line")
  void showsEachWriteUnderEveryName() {
    writer(0, 2).partitionBy("p").save(path.toString());
    sql.rows("CREATE TABLE t USING skim LOCATION " + quoted(path));
    sql.rows("CREATE TABLE lake.t USING skim LOCATION " + quoted(path));
    load("skim", path).createOrReplaceTempView("v");
    String direct = "skim.`" + path + "`";
    List<String> names = List.of("t", "lake.t", "v", direct);
    List<Runnable> writes = new ArrayList<>();
    names.forEach(name -> writes.add(() -> sql.rows("INSERT INTO " + name + " VALUES (7, 2)")));
    writes.add(() -> writer(2, 3).mode("append").partitionBy("p").save(path.toString()));
    writes.add(() -> rows(3, 4).drop("p").write().format("skim").save(path + "/p=9"));
    String counts =
        String.join(
            " UNION ALL ", names.stream().map(name -> "SELECT count(*) FROM " + name).toList());
    int rows = 2;
    for (Runnable write : writes) {
      write.run();
      assertThat(sql.rows(counts)).hasSize(names.size()).containsOnly("[" + ++rows + "]");
    }
    assertThat(all("t")).isEqualTo(stored(path));
  }

  @Test
  void addsNewFilesToAnIndexAndStandsIfThatFails() throws IOException {
    Path indexes = Lake.directory();
    Path data = Lake.directory().resolve("t");
    lake.set("spark.skim.indexLocation", indexes);
    Dataset<Row> scattered = lake.skim().sql("SELECT id * 2 id FROM range(100)");
    scattered.write().format("skim").save(data.toString());
    assertThat(files(indexes)).isEmpty();
    sql.rows("CREATE TABLE lake.t USING skim LOCATION '%s'", data);
    sql.rows("ANALYZE TABLE lake.t COMPUTE STATISTICS FOR COLUMNS id");

    sql.rows("INSERT INTO lake.t VALUES (1), (199)");
    scattered.write().format("skim").mode("append").save(data.toString());
    assertThat(sql.rows("SELECT indexed FROM lake.t.files")).hasSize(3).containsOnly("[true]");
    Run lookup = sql.run("SELECT * FROM lake.t WHERE id = 199");
    assertThat(lookup.rows()).containsExactly("[199]");
    assertThat(lookup.opens().stream().filter(CountingFileSystem.Open::inTask))
        .filteredOn(open -> open.path().endsWith(".parquet"))
        .hasSize(1);

    CountingFileSystem.setHook(
        file -> {
          if (file.getName().endsWith(".parquet")) {
            throw new IllegalStateException("planted");
          }
        });
    try {
      assertThat(
              Sql.warnings(
                  () -> scattered.write().format("skim").mode("append").save(data.toString())))
          .anyMatch(warning -> warning.contains("lacks the new files"));
    } finally {
      CountingFileSystem.setHook(file -> {});
    }
    assertThat(sql.rows("SELECT * FROM lake.t WHERE id = 4")).hasSize(3);
  }

  @Test
  @Tag("every-line")
  void refusesToOverwriteWhatItsQueryReads() {
    writer(0, 4).partitionBy("p").save(path.toString());
    for (String reader : List.of("skim", "parquet")) {
      Dataset<Row> table = load(reader, path);
      table.createOrReplaceTempView("v");
      for (Dataset<Row> query :
          List.of(table.repartition(1), lake.skim().sql("SELECT (SELECT max(id) FROM v) id"))) {
        assertRefused(
            path,
            "UNSUPPORTED_OVERWRITE",
            () -> query.write().format("skim").mode("overwrite").save(path.toString()));
      }
      DataFrameWriter<Row> odd =
          table.where("p = 1").drop("p").write().format("skim").mode("overwrite");
      assertRefused(path, "UNSUPPORTED_OVERWRITE", () -> odd.save(path + "/p=1"));
      odd.save(path + "/p=0");
    }
    load("skim", path)
        .where("p = 1")
        .selectExpr("id * 10 id", "p")
        .write()
        .format("skim")
        .mode("overwrite")
        .option("partitionOverwriteMode", "dynamic")
        .partitionBy("p")
        .save(path.toString());
    Dataset<Row> cached = load("skim", path).where("id > 1").cache();
    cached.count();
    cached.write().format("skim").mode("overwrite").partitionBy("p").save(path.toString());
    cached.unpersist();

    assertThat(stored(path)).containsExactly("[10, 1]", "[3, 0]", "[30, 1]");
  }

  @Test
  void neverWritesToATableThatHasALog() throws IOException {
    List<List<String>> formats =
        List.of(
            List.of("Delta", "_delta_log/0.json", "p=1"),
            List.of("Iceberg", "metadata/v1.metadata.json", "data/p=1"),
            List.of("Hudi", ".hoodie/hoodie.properties", "2024/01"));
    for (List<String> format : formats) {
      Path root = Lake.directory().resolve("t");
      Path log = root.resolve(format.get(1));
      Files.createDirectories(log.getParent());
      Files.createFile(log);
      String name = format.get(0);
      for (String mode : List.of("append", "overwrite")) {
        for (Path to : List.of(root, root.resolve(format.get(2)))) {
          assertRefused(
              root,
              name,
              () -> writer(0, 1).mode(mode).option("layout", "hive").save(to.toString()));
        }
      }
      assertRefused(
          root, name, () -> writer(0, 1).mode("overwrite").save(root.getParent().toString()));
      assertRefused(root, name, "INSERT OVERWRITE DIRECTORY '" + root + "' USING skim SELECT 1 a");
    }
    assertThatThrownBy(() -> writer(0, 1).option("indexEnabled", "maybe").save(path.toString()))
        .hasMessageContaining("option indexEnabled");
    assertThat(path).doesNotExist();
  }
}
