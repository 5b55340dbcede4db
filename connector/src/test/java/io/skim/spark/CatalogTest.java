package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.skim.spark.internal.table.catalog.Entry;
import io.skim.spark.internal.table.catalog.Warehouse;
import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** SkimCatalog, through SQL. */
class CatalogTest {
  private final Path warehouse = Lake.directory().resolve("warehouse");
  private final Lake lake = driver();
  private final Sql sql = new Sql(lake);

  private Lake driver() {
    return new Lake()
        .set("spark.sql.catalog.lake", SkimCatalog.class.getName())
        .set("spark.sql.catalog.lake.warehouse", warehouse);
  }

  private void createSales(Path location) {
    sql.rows("CREATE NAMESPACE lake.shop");
    sql.rows("CREATE TABLE lake.shop.sales USING skim LOCATION '%s'", location);
  }

  @Test
  @Tag("every-line")
  void keepsATableThroughEveryChangeAndLeavesItsData() throws IOException {
    List<Path> data = Sql.files(EVENTS);
    createSales(EVENTS);
    sql.rows("ALTER TABLE lake.shop.sales SET TBLPROPERTIES ('team' = \"it's us\", 'old' = 'x')");
    sql.rows("ALTER TABLE lake.shop.sales UNSET TBLPROPERTIES ('old')");
    sql.rows("ALTER TABLE lake.shop.sales RENAME TO lake.shop.Sold");

    Sql other = new Sql(driver());
    assertThat(other.rows("SHOW NAMESPACES IN lake")).containsExactly("['default']", "['shop']");
    assertThat(other.rows("SHOW TABLES IN lake.shop")).containsExactly("['shop', 'sold', false]");
    assertThat(other.rows("SHOW TBLPROPERTIES lake.shop.sold"))
        .containsExactly("['team', 'it's us']");
    assertThat(other.rows("DESCRIBE EXTENDED lake.shop.sold").toString())
        .contains("'user_id', 'bigint'", EVENTS.toString());
    other.rows("SELECT name FROM lake.shop.sold WHERE id = 1");
    Run lookup = other.run("SELECT name FROM lake.shop.SOLD WHERE id = 1234");
    assertThat(lookup.rows()).containsExactly("['n01234']");
    assertThat(lookup.files(EVENTS)).isEqualTo(1);

    assertThatThrownBy(() -> sql.rows("DROP NAMESPACE lake.shop"))
        .hasMessageContaining("SCHEMA_NOT_EMPTY");
    sql.rows("DROP TABLE lake.shop.sold PURGE");
    assertThatThrownBy(() -> other.rows("SELECT * FROM lake.shop.sold"))
        .hasMessageContaining("TABLE_OR_VIEW_NOT_FOUND");
    sql.rows("DROP NAMESPACE lake.shop");
    assertThat(Sql.files(warehouse)).isEmpty();
    assertThat(Sql.files(EVENTS)).isEqualTo(data);
  }

  @Test
  @Tag("every-line")
  void hasADefaultNamespaceUnlessOneIsStored() {
    sql.rows("CREATE TABLE lake.default.t USING skim LOCATION '%s'", Tables.DAYS);
    sql.rows("CREATE NAMESPACE IF NOT EXISTS lake.default");
    sql.rows("USE lake");
    assertThat(sql.rows("SELECT * FROM t UNION ALL SELECT * FROM DEFAULT.t")).hasSize(20);
    assertThat(sql.rows("SELECT path FROM lake.default.t.files")).hasSize(1);
    assertThat(sql.rows("SHOW TABLES IN default")).containsExactly("['default', 't', false]");
    assertThatThrownBy(() -> sql.rows("DROP NAMESPACE lake.default CASCADE"))
        .hasMessageContaining("it is the catalog");

    sql.rows("CREATE NAMESPACE lake.default");
    sql.rows("CREATE TABLE lake.default.t USING skim LOCATION '%s'", EVENTS);
    assertThat(sql.rows("SELECT (SELECT count(*) FROM t), count(*) FROM default.t"))
        .containsExactly("[10, 4000]");
    assertThatThrownBy(() -> sql.rows("CREATE NAMESPACE lake.default"))
        .hasMessageContaining("already exists");
    sql.rows("DROP NAMESPACE lake.default CASCADE");
    assertThat(sql.rows("SELECT count(*) FROM t")).containsExactly("[10]");
  }

  @Test
  void readsWithADeclaredSchemaAndOptions() {
    sql.rows(
        "CREATE TABLE lake.t (id BIGINT, later STRING, day STRING) USING skim PARTITIONED BY (day)"
            + " OPTIONS (statisticsEnabled false) LOCATION '%s'",
        EVENTS);
    Run run = new Sql(driver()).run("SELECT * FROM lake.t WHERE id = 1234");
    assertThat(run.rows()).containsExactly("[1234, null, '3']");
    assertThat(run.files(EVENTS)).isEqualTo(Tables.EVENT_FILES);
    Dataset<Row> overridden = lake.skim().read().option("statisticsEnabled", true).table("lake.t");
    overridden.where("id = 1").collectAsList();
    assertThat(Lake.run(overridden.where("id = 1234")).files(EVENTS)).isEqualTo(1);
  }

  @Test
  void seesNewFilesAfterEachRefreshEvenIfCached() {
    Path path = lake.write("SELECT id FROM range(5)", 10);
    createSales(path);
    for (int round = 1; round <= 3; round++) {
      assertThat(sql.rows("SELECT count(*) FROM lake.shop.sales"))
          .containsExactly("[" + 5 * round + "]");
      lake.truth().range(5).coalesce(1).write().mode("append").parquet(path.toString());
      sql.rows("REFRESH TABLE lake.shop.sales");
      if (round == 1) {
        sql.rows("CACHE TABLE lake.shop.sales");
      }
    }
    assertThat(sql.rows("SELECT count(*) FROM lake.shop.sales")).containsExactly("[20]");
    sql.rows("UNCACHE TABLE lake.shop.sales");
  }

  @Test
  void keepsEveryNameInsideTheWarehouse() throws IOException {
    List<String> names = List.of("..", "../../out", "/abs", "a:b", "a b%41+", "é");
    sql.rows("CREATE NAMESPACE lake.`..`");
    for (String name : names) {
      sql.rows("CREATE TABLE lake.`..`.`%s` USING skim LOCATION '%s'", name, Tables.DAYS);
    }
    assertThat(sql.rows("SHOW TABLES IN lake.`..`"))
        .map(row -> row.split("'")[3])
        .containsExactlyInAnyOrderElementsOf(names);
    assertThat(Sql.files(warehouse.getParent()))
        .hasSize(names.size() + 1)
        .allMatch(file -> file.startsWith(warehouse));
    sql.rows("DROP NAMESPACE lake.`..` CASCADE");
    assertThat(Sql.files(warehouse)).isEmpty();
  }

  @Test
  void letsOneOfSeveralDriversTakeANameAndLosesNoOther() throws Exception {
    int drivers = 4;
    int rounds = 20;
    CyclicBarrier together = new CyclicBarrier(drivers);
    ExecutorService threads = Executors.newFixedThreadPool(drivers);
    List<Callable<Integer>> rivals = new ArrayList<>();
    for (int driver = 0; driver < drivers; driver++) {
      Warehouse own = new Warehouse(warehouse.toString(), new Configuration());
      String prefix = "own" + driver;
      rivals.add(
          () -> {
            int won = 0;
            for (int round = 0; round < rounds; round++) {
              together.await();
              won +=
                  own.create(
                          Warehouse.Kind.TABLE, List.of("shared" + round), Entry.of(null, Map.of()))
                      ? 1
                      : 0;
              own.create(
                  Warehouse.Kind.TABLE, List.of(prefix + "_" + round), Entry.of(null, Map.of()));
            }
            return won;
          });
    }
    int won = 0;
    for (Future<Integer> rival : threads.invokeAll(rivals)) {
      won += rival.get();
    }
    threads.shutdown();
    assertThat(won).isEqualTo(rounds);
    assertThat(sql.rows("SHOW TABLES IN lake")).hasSize(rounds * (drivers + 1));
  }

  @Test
  @Tag("every-line")
  void refusesWhatItCannotKeepAndStoresNothing() throws IOException {
    createSales(Tables.DAYS);
    List<Path> before = Sql.files(warehouse);
    String at = " LOCATION '" + Tables.DAYS + "'";
    Map.of(
            "CREATE TABLE lake.shop.sales USING skim" + at,
            "ALREADY_EXISTS",
            "CREATE TABLE lake.nowhere.t USING skim" + at,
            "SCHEMA_NOT_FOUND",
            "CREATE TABLE lake.shop.t (a INT) USING skim",
            "without a LOCATION",
            "CREATE TABLE lake.shop.t USING csv" + at,
            "only Parquet",
            "CREATE OR REPLACE TABLE lake.shop.sales USING skim LOCATION '/no/such/place'",
            "PATH_NOT_FOUND",
            "REPLACE TABLE lake.shop.sales USING skim OPTIONS (fs.s3a.secret.key 'x')" + at,
            "looks like a credential",
            "CREATE OR REPLACE TABLE lake.shop.sales" + at + " AS SELECT * FROM lake.shop.sales",
            "UNSUPPORTED_OVERWRITE",
            "ALTER TABLE lake.shop.sales SET TBLPROPERTIES ('option.topNEnabled' = 'maybe')",
            "option topNEnabled",
            "ALTER TABLE lake.shop.sales SET TBLPROPERTIES ('option.fs.azure.sas.c.a' = 'x')",
            "looks like a credential",
            "ALTER TABLE lake.shop.sales DROP COLUMN day",
            "Cannot change the columns")
        .forEach(
            (statement, cause) ->
                assertThatThrownBy(() -> sql.rows(statement))
                    .as(statement)
                    .hasMessageContaining(cause));
    assertThat(Sql.files(warehouse)).isEqualTo(before);
    assertThat(sql.rows("SELECT count(*) FROM lake.shop.sales")).containsExactly("[10]");
  }

  @Test
  @Tag("every-line")
  void replacesAnEntryAndRemovesItsIndex() throws IOException {
    sql.rows("CREATE OR REPLACE TABLE lake.t USING skim LOCATION '%s'", Tables.DAYS);
    sql.rows("ANALYZE TABLE lake.t COMPUTE STATISTICS");
    sql.rows("CREATE OR REPLACE TABLE lake.t USING skim LOCATION '%s'", EVENTS);

    assertThat(sql.rows("SELECT count(*) FROM lake.t")).containsExactly("[4000]");
    assertThat(Sql.files(warehouse)).containsExactly(warehouse.resolve("t.table.json"));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void leavesAnIndexOnlyIfItsTableOutlivesTheAnalyze(boolean dropped) throws IOException {
    createSales(Disk.copyOf(Tables.DAYS));
    SkimCatalog other = new SkimCatalog();
    other.initialize(
        "lake", new CaseInsensitiveStringMap(Map.of("warehouse", warehouse.toString())));
    Identifier sales = Identifier.of(new String[] {"shop"}, "sales");
    CountingFileSystem.setHook(
        path -> {
          if (path.getName().endsWith(".parquet") && TaskContext.get() != null) {
            CountingFileSystem.setHook(next -> {});
            assertThatCode(
                    () -> {
                      if (dropped) {
                        other.dropTable(sales);
                      } else {
                        other.renameTable(sales, Identifier.of(sales.namespace(), "sold"));
                      }
                    })
                .doesNotThrowAnyException();
          }
        });
    Throwable failure =
        catchThrowable(
            () -> sql.rows("ANALYZE TABLE lake.shop.sales COMPUTE STATISTICS FOR COLUMNS day"));
    CountingFileSystem.setHook(path -> {});

    if (dropped) {
      assertThat(failure).hasMessageContaining("dropped meanwhile");
      assertThat(Sql.files(warehouse)).containsExactly(warehouse.resolve("shop.namespace.json"));
    } else {
      assertThat(failure).isNull();
      assertThat(sql.rows("SELECT indexed FROM lake.shop.sold.files")).containsExactly("[true]");
    }
  }

  @Test
  void opensAndAltersAnEntryThatWasStoredWithACredential() {
    new Warehouse(warehouse.toString(), new Configuration())
        .create(
            Warehouse.Kind.TABLE,
            List.of("t"),
            Entry.of(
                null, Map.of("location", Tables.DAYS.toString(), "option.fs.azure.sas.c.a", "x")));
    sql.rows("ALTER TABLE lake.t SET TBLPROPERTIES ('team' = 'x')");
    sql.rows("ALTER TABLE lake.t RENAME TO lake.u");

    assertThat(sql.rows("SELECT * FROM lake.u")).hasSize(10);
  }

  @Test
  void dropsATableThatCanNoLongerBeLoaded() throws IOException {
    Path path = lake.write("SELECT 1 a", 1);
    createSales(path);
    sql.rows("CREATE TABLE lake.shop.next USING skim LOCATION '%s'", path);
    Files.move(path, path.resolveSibling(path.getFileName() + "-moved"));
    Path entry = warehouse.resolve("shop.ns/next.table.json");
    Files.writeString(
        entry, Files.readString(entry).replace("\"formatVersion\" : 1", "\"formatVersion\" : 2"));
    Sql other = new Sql(driver());
    assertThatThrownBy(() -> other.rows("SELECT * FROM lake.shop.next"))
        .hasMessageContainingAll(entry.toString(), "newer skim");
    other.rows("DROP TABLE lake.shop.sales");
    other.rows("DROP TABLE lake.shop.next");
    assertThat(other.rows("SHOW TABLES IN lake.shop")).isEmpty();
  }

  @Test
  void describesFilesPartitionsAndColumns() {
    createSales(EVENTS);
    lake.truth()
        .read()
        .parquet(EVENTS.toString())
        .select("*", "_metadata")
        .createOrReplaceTempView("e");
    assertThat(
            sql.rows(
                "SELECT partition.day, row_count, size, bounds.id.min, bounds.ts.max, bounds.maybe.null_count, bounds.amount.max"
                    + " FROM lake.shop.sales.files"))
        .containsExactlyInAnyOrderElementsOf(
            Lake.run(
                    lake.truth()
                        .sql(
                            "SELECT day, count(*), max(_metadata.file_size), min(id), max(ts), count_if(maybe IS NULL), max(amount)"
                                + " FROM e GROUP BY day, _metadata.file_path"))
                .rows());
    assertThat(
            sql.rows(
                "SELECT partition.day, file_count, row_count FROM lake.shop.sales.partitions WHERE partition.day = 3"))
        .containsExactly("[3, 4, 400]");
    assertThat(
            sql.rows(
                "SELECT name, can_prune, with_statistics, overlap, advice LIKE '%FOR COLUMNS user_id%'"
                    + " FROM lake.shop.sales.columns WHERE name IN ('st.x', 'user_id', 'day', 'xs')"))
        .containsExactly(
            "['user_id', false, 1.0, 1.0, true]",
            "['st.x', true, 1.0, 0.0, null]",
            "['xs', false, 0.0, null, false]",
            "['day', true, 1.0, null, null]");
    Lake.forgetFooters();
    Run sizes = sql.run("SELECT count(path) FROM lake.shop.sales.files WHERE size > 0");
    assertThat(sizes.rows()).containsExactly("[40]");
    assertThat(sizes.files(EVENTS)).isZero();
  }
}
