package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.parquet.crypto.FileEncryptionProperties;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.types.StructType;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The index that ANALYZE builds. Each query here runs as in a new JVM, with nothing cached. */
class IndexTest {
  private final Path indexes = Lake.directory();
  private final Lake lake =
      new Lake()
          .set("spark.skim.indexLocation", indexes)
          .set("spark.sql.autoBroadcastJoinThreshold", "8k");
  private final Sql sql = new Sql(lake);

  @AfterEach
  void removeHook() {
    CountingFileSystem.setHook(path -> {});
  }

  private String analyze(Path table, String what) {
    return sql.rows("ANALYZE TABLE skim.`%s` COMPUTE STATISTICS FOR %s", table, what).get(0);
  }

  /** Loads the table as {@code t} and checks a query, and gives the data files that both open. */
  private long opens(Path table, String query) {
    Lake.forgetFooters();
    lake.truth().read().parquet(table.toString()).createOrReplaceTempView("t");
    CountingFileSystem.drain();
    lake.skim().read().format("skim").load(table.toString()).createOrReplaceTempView("t");
    List<CountingFileSystem.Open> opens = CountingFileSystem.drain();
    opens.addAll(lake.check(query).opens());
    return opens.stream()
        .map(open -> Path.of(open.path()))
        .filter(path -> path.startsWith(table))
        .distinct()
        .count();
  }

  /** Ten files of 20 rows, in each of which {@code u} spans nearly all its range. */
  private Path scattered() {
    return lake.write("SELECT id, id % 20 * 10 + id DIV 20 u FROM range(0, 200, 1, 1)", 20);
  }

  private void append(Path table, String query) {
    lake.truth().sql(query).coalesce(1).write().mode("append").parquet(table.toString());
  }

  private List<Path> stored(String suffix) throws IOException {
    return Sql.files(indexes).stream().filter(file -> file.toString().endsWith(suffix)).toList();
  }

  @Test
  @Tag("every-line")
  void opensOnlyTheFilesThatHoldAValue() {
    assertThat(analyze(EVENTS, "COLUMNS user_id, `st.x`")).contains("40 of 40 files: 40 read");
    lake.view("orders", Tables.ORDERS);
    assertThat(opens(EVENTS, "SELECT count(*), max(id) FROM t")).isZero();
    assertThat(opens(EVENTS, "SELECT * FROM t WHERE id = 1234")).isEqualTo(1);
    assertThat(opens(EVENTS, "SELECT * FROM t WHERE user_id = 2000")).isEqualTo(1);
    assertThat(opens(EVENTS, "SELECT * FROM t WHERE user_id IN (2000, 1000) OR id = 5"))
        .isEqualTo(3);
    assertThat(opens(EVENTS, "SELECT count(name) FROM t WHERE user_id = 2000 OR user_id % 500 = 3"))
        .isEqualTo(40);
    assertThat(
            opens(
                EVENTS,
                "SELECT name FROM t JOIN orders ON user_id = event_id WHERE batch = 20 AND event_id < 2030"))
        .isBetween(1L, 4L);
    assertThat(sql.rows("SELECT name FROM t.columns WHERE has_bloom_filter"))
        .containsExactly("['user_id']", "['st.x']");

    int onDriver = lake.check("SELECT * FROM t WHERE user_id = 2000").jobs();
    Run onExecutors =
        lake.set("spark.skim.index.maxBloomBytesOnDriver", 0)
            .cold("SELECT * FROM t WHERE user_id = 2000");
    assertThat(onExecutors.files(EVENTS)).isEqualTo(1);
    assertThat(onExecutors.jobs()).isEqualTo(onDriver + 1);
    lake.set("spark.skim.index.enabled", false);
    assertThat(opens(EVENTS, "SELECT count(*) FROM t")).isEqualTo(40);
  }

  @Test
  void findsEveryKindOfValue() {
    Path table =
        lake.write(
            """
            SELECT int(v) i, string(v) s, double(v) * -1 d, float(v) f, cast(v AS DECIMAL(30, 2)) wide, cast(v AS DECIMAL(5, 1)) narrow,
              date_add(DATE '2024-01-01', int(v)) dt, timestamp_seconds(v) ts, binary(string(v)) b, if(v = 7, double('NaN'), v) nan
            FROM (SELECT nullif(id % 20 * 5 + id DIV 20, 51) v FROM range(0, 100, 1, 1))
            """,
            20);
    analyze(table, "COLUMNS I, s, d, f, wide, narrow, dt, ts, b, nan");
    for (String filter :
        List.of(
            "i = 42",
            "s = '42'",
            "d = -42",
            "d = 0",
            "f = 42",
            "wide = 42",
            "narrow = 42",
            "dt = DATE '2024-02-12'",
            "ts = timestamp_seconds(42)",
            "b = binary('42')",
            "nan = double('NaN')",
            "i IS NULL")) {
      assertThat(opens(table, "SELECT * FROM t WHERE " + filter)).as(filter).isEqualTo(1);
    }
    assertThat(opens(table, "SELECT * FROM t WHERE i = 42 OR i IS NULL")).isBetween(2L, 5L);
  }

  @Test
  void measuresTheBoundsOfInt96() {
    lake.set("spark.sql.parquet.outputTimestampType", "INT96")
        .set("spark.sql.parquet.int96RebaseModeInWrite", "LEGACY");
    Path table =
        lake.write(
            "SELECT id, if(id % 7 = 0 OR id >= 90, NULL, timestamp_seconds(id)) ts FROM range(0, 100, 1, 1)",
            10);
    String lookup = "SELECT * FROM t WHERE ts = timestamp_seconds(55)";
    assertThat(opens(table, lookup)).isEqualTo(10);
    assertThat(sql.rows("SELECT advice FROM t.columns WHERE name = 'ts'").get(0))
        .contains("INT96", "ANALYZE");
    sql.rows("ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS");
    assertThat(opens(table, lookup)).isEqualTo(1);
    assertThat(opens(table, "SELECT min(ts), max(ts), count(ts) FROM t")).isZero();

    // What Spark reads for such a time depends on the calendar, so it gets no bounds.
    append(
        table,
        "SELECT id, TIMESTAMP '1000-01-01 00:00:00' + make_dt_interval(int(id)) ts FROM range(2)");
    analyze(table, "ALL COLUMNS");
    assertThat(opens(table, "SELECT min(ts) FROM t")).isEqualTo(1);
  }

  @Test
  void followsTheListingAndRereadsOnlyWhatChanged() throws IOException {
    Path table = scattered();
    analyze(table, "COLUMNS u");
    List<Path> files =
        Sql.files(table).stream().filter(file -> file.toString().endsWith(".parquet")).toList();
    Files.delete(files.get(0));
    Files.write(files.get(1), Files.readAllBytes(files.get(5)));
    append(table, "SELECT 500L id, 105L u");
    assertThat(opens(table, "SELECT * FROM t WHERE u = 105")).isEqualTo(3);
    assertThat(opens(table, "SELECT count(*), sum(1) FROM t")).isEqualTo(2);

    Run again = sql.run("SELECT count_if(indexed) FROM t.files");
    assertThat(again.rows()).containsExactly("[8]");
    assertThat(sql.rows("ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS").get(0))
        .contains("2 read, 8 unchanged");
    assertThat(opens(table, "SELECT * FROM t WHERE u = 107")).isEqualTo(1);
    assertThat(stored(".manifest.json")).hasSize(1);
    assertThat(stored(".files.arrow")).hasSize(1);

    sql.rows("DROP INDEX skim ON skim.`%s`", table);
    assertThat(Sql.files(indexes)).isEmpty();
    assertThat(opens(table, "SELECT count(*) FROM t")).isEqualTo(10);
  }

  /** A table of two files, one of which a later call replaces by another that lists the same. */
  private Runnable replaceable(Path table, long modified) {
    List<Path> alike =
        Disk.files(
            lake.write(
                "SELECT id, id % 10 * 10 + id DIV 10 u FROM range(10, 40, 1, 1)",
                10, Map.of("compression", "none", "parquet.page.write-checksum.enabled", "false")));
    assertThat(alike.get(2).toFile()).hasSize(alike.get(1).toFile().length());
    Disk.setTime(Disk.copy(alike.get(0), table.resolve("a.parquet")), 1);
    Disk.setTime(Disk.copy(alike.get(1), table.resolve("b.parquet")), modified);
    return () -> Disk.setTime(Disk.copy(alike.get(2), table.resolve("b.parquet")), modified);
  }

  @Test
  void checksTheFooterOfAFileWithAWholeSecondBeforeItsEntryCounts() {
    Path table = Lake.directory();
    Runnable replace = replaceable(table, 1_700_000_000_000L);
    analyze(table, "COLUMNS u");
    assertThat(opens(table, "SELECT max(id) FROM t")).isOne();
    assertThat(lake.check("SELECT * FROM t WHERE u = 53").opens())
        .noneMatch(CountingFileSystem.Open::inTask);

    replace.run();

    assertThat(lake.view("t", table).check("SELECT max(id) FROM t").rows()).containsExactly("[39]");
    assertThat(lake.check("SELECT id FROM t WHERE u = 53").rows()).containsExactly("[35]");
    assertThat(sql.rows("SELECT count_if(indexed) FROM t.files")).containsExactly("[1]");
    assertThat(analyze(table, "COLUMNS u")).contains("1 read, 1 unchanged");
  }

  @Test
  void aRefreshCuresWhatATaskNoticesAndAnalyzeMendsTheIndex() {
    Path table = Lake.directory();
    Runnable replace = replaceable(table, 1_700_000_000_001L);
    analyze(table, "COLUMNS u");
    replace.run();
    lake.view("t", table);
    assertThatThrownBy(() -> sql.rows("SELECT * FROM t WHERE id > 25"))
        .hasMessageContaining("REFRESH");

    sql.rows("REFRESH TABLE t");

    assertThat(lake.check("SELECT max(id) FROM t").rows()).containsExactly("[39]");
    assertThat(lake.check("SELECT id FROM t WHERE u = 53").rows()).containsExactly("[35]");
    assertThat(analyze(table, "COLUMNS u")).contains("1 read, 1 unchanged");
    assertThat(lake.view("t", table).check("SELECT max(id) FROM t").opened(table)).isEmpty();
  }

  @Test
  void probesManyKeysExactlyAndGivesUpWhereTheyAreEverywhere() throws IOException {
    // Each file holds every 40th number, so that bounds rule nothing out.
    Path table =
        lake.write("SELECT id % 10000 * 40 + id DIV 10000 u FROM range(0, 400000, 1, 1)", 10_000);
    analyze(table, "COLUMNS u");
    IntFunction<String> query =
        step ->
            IntStream.range(1, 501)
                .mapToObj(key -> String.valueOf(key * step))
                .collect(Collectors.joining(",", "SELECT sum(u) FROM t WHERE u IN (", ")"));

    assertThat(opens(table, query.apply(400))).isOne();

    Run everywhere = lake.cold(query.apply(401));
    assertThat(everywhere.files(table)).isEqualTo(40);
    assertThat(stored(".blooms.arrow")).hasSizeGreaterThan(8);
    assertThat(everywhere.opened(indexes).stream().distinct())
        .filteredOn(file -> file.endsWith(".blooms.arrow"))
        .hasSizeBetween(1, 2);

    for (Path file : stored(".blooms.arrow")) {
      byte[] bytes = Files.readAllBytes(file);
      Arrays.fill(bytes, bytes.length * 6 / 10, bytes.length, (byte) 0);
      Files.write(file, bytes);
    }
    assertThat(opens(table, query.apply(400))).as("with damaged second filters").isGreaterThan(1);
  }

  @Test
  void ignoresAndRepairsAnyDamagedFile() throws IOException {
    Path table = scattered();
    analyze(table, "COLUMNS u");
    String lookup = "SELECT * FROM t WHERE u = 105";
    for (String kind :
        List.of(".manifest.json", ".files.arrow", ".chunks.arrow", ".blooms.arrow", "newer")) {
      for (Path file : stored(kind.equals("newer") ? ".json" : kind)) {
        byte[] bytes = Files.readAllBytes(file);
        if (kind.equals("newer")) {
          Files.writeString(
              file,
              Files.readString(file).replace("\"formatVersion\" : 1", "\"formatVersion\" : 2"));
        } else if (kind.endsWith(".json")) {
          Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
        } else {
          for (int at = 0; at < bytes.length; at += 50) {
            bytes[at] ^= 1;
          }
          Files.write(file, bytes);
        }
      }
      List<String> warnings =
          Sql.warnings(() -> assertThat(opens(table, lookup)).as(kind).isEqualTo(10));
      assertThat(warnings).as(kind).anyMatch(warning -> warning.contains("skim index in"));
      analyze(table, "COLUMNS u");
      assertThat(opens(table, lookup)).as(kind).isEqualTo(1);
    }
  }

  @Test
  void keepsTheOldIndexIfAnalyzeDiesAndLaterRemovesWhatItLeft() throws IOException {
    Path table = scattered();
    analyze(table, "ALL COLUMNS");
    List<Path> old = Sql.files(indexes);
    CountingFileSystem.setHook(
        path -> {
          if (path.getName().contains("-c009")) {
            throw new IOException("the disk is gone");
          }
        });
    assertThatThrownBy(() -> analyze(table, "COLUMNS u"))
        .hasMessageContainingAll("Cannot read", "-c009", "the disk is gone");
    removeHook();
    // As if it had died while writing its manifest, on a store where that shows.
    Files.writeString(
        old.get(0).resolveSibling("0000000002-dead.manifest.json"), "{\"formatVersion\": 1, \"seg");
    assertThat(opens(table, "SELECT count(*) FROM t")).isZero();

    Path left = old.get(0).resolveSibling("dead-0.chunks.arrow");
    Files.setLastModifiedTime(Files.createFile(left), FileTime.fromMillis(0));
    assertThat(analyze(table, "ALL COLUMNS")).contains("0 read, 10 unchanged");
    assertThat(Sql.files(indexes)).doesNotContainAnyElementsOf(old).doesNotContain(left);
    assertThat(stored(".json")).hasSize(1);
  }

  @Test
  void mergesSchemasWithoutOpeningAFile() {
    Path table = scattered();
    append(table, "SELECT 'x' s, 1L id");
    analyze(table, "ALL COLUMNS");
    for (int added = 0; added < 2; added++) {
      StructType expected =
          lake.truth().read().option("mergeSchema", true).parquet(table.toString()).schema();
      CountingFileSystem.drain();
      Dataset<Row> merged =
          lake.skim().read().format("skim").option("mergeSchema", true).load(table.toString());
      assertThat(merged.schema()).isEqualTo(expected);
      assertThat(
              CountingFileSystem.drain().stream()
                  .map(open -> Path.of(open.path()))
                  .filter(path -> path.startsWith(table))
                  .distinct())
          .hasSize(added == 0 ? 0 : 3);
      append(table, "SELECT true later");
    }
  }

  @Test
  @Tag("every-line")
  void isKeptInTheWarehouseForACatalogTableAndWorksForASessionTable() throws IOException {
    Path warehouse = Lake.directory();
    Path table = scattered();
    lake.set("spark.sql.catalog.lake", SkimCatalog.class.getName())
        .set("spark.sql.catalog.lake.warehouse", warehouse);
    for (String name : List.of("lake.indexed", "indexed")) {
      sql.rows("CREATE TABLE %s USING skim LOCATION '%s'", name, table);
      sql.rows("ANALYZE TABLE %s COMPUTE STATISTICS FOR COLUMNS u", name);
      assertThat(Sql.files(name.contains(".") ? warehouse.resolve("indexes") : indexes))
          .isNotEmpty();
      Lake.forgetFooters();
      Run lookup = sql.run("SELECT id FROM %s WHERE u = 105", name);
      assertThat(lookup.rows()).containsExactly("[110]");
      assertThat(lookup.files(table)).isEqualTo(1);
      if (!name.contains(".")) {
        sql.rows("DROP INDEX skim ON %s", name);
      }
      sql.rows("DROP TABLE %s", name);
      assertThat(Sql.files(warehouse)).isEmpty();
      assertThat(Sql.files(indexes)).isEmpty();
    }
  }

  @Test
  void refusesWhatItCannotIndex() throws IOException {
    Map.of("nope", "no such column", "day", "partition column", "xs", "no bloom filters for ARRAY")
        .forEach(
            (column, cause) ->
                assertThatThrownBy(() -> analyze(EVENTS, "COLUMNS " + column))
                    .hasMessageContainingAll(column, cause));
    assertThatThrownBy(() -> sql.rows("DROP INDEX skim ON skim.`%s`", EVENTS))
        .hasMessageContaining("no such index");
    lake.set("spark.skim.indexLocation", EVENTS.resolve("_index"));
    assertThatThrownBy(() -> analyze(EVENTS, "ALL COLUMNS"))
        .hasMessageContaining("inside the table");
    Path link = Files.createSymbolicLink(Lake.directory().resolve("link"), EVENTS);
    assertThatThrownBy(() -> analyze(link, "ALL COLUMNS")).hasMessageContaining("inside the table");
    Path holdingALink = Lake.directory();
    Files.createSymbolicLink(holdingALink.resolve("part=1"), EVENTS);
    assertThatThrownBy(() -> analyze(holdingALink, "ALL COLUMNS"))
        .hasMessageContaining("inside the table");
    lake.set("spark.skim.indexLocation", link.resolve("days"));
    for (Path table : List.of(EVENTS, EVENTS.resolve("day*"), link.resolve("{day=1,d?ys}"))) {
      assertThatThrownBy(() -> analyze(table, "ALL COLUMNS"))
          .hasMessageContaining("inside the table");
    }
    lake.set("spark.skim.indexLocation", "");
    assertThatThrownBy(() -> analyze(EVENTS, "ALL COLUMNS"))
        .hasMessageContaining("set spark.skim.indexLocation");
    assertThat(Sql.files(indexes)).isEmpty();
  }

  @Test
  void storesNothingOfAnEncryptedFile() throws IOException {
    Path table = scattered();
    MessageType schema =
        MessageTypeParser.parseMessageType("message m { optional int64 id; optional int64 u; }");
    for (boolean plainFooter : new boolean[] {false, true}) {
      FileEncryptionProperties.Builder encryption =
          FileEncryptionProperties.builder("0123456789abcdef".getBytes(StandardCharsets.UTF_8));
      try (var writer =
          ExampleParquetWriter.builder(
                  new org.apache.hadoop.fs.Path(
                      table.resolve("secret-" + plainFooter + ".parquet").toUri()))
              .withType(schema)
              .withEncryption((plainFooter ? encryption.withPlaintextFooter() : encryption).build())
              .build()) {
        writer.write(new SimpleGroup(schema).append("id", 1L).append("u", 1L));
      }
    }
    assertThat(analyze(table, "COLUMNS u")).contains("10 of 12 files");
    for (Path file : Sql.files(indexes)) {
      assertThat(new String(Files.readAllBytes(file), StandardCharsets.ISO_8859_1))
          .doesNotContain("secret-");
    }
  }
}
