package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.facts.index.IndexUpkeep;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.testing.CountingFileSystem;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Sql;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An index belongs to a directory, by whichever name it was built or is read. */
class IndexPlacesTest {
  private static final String ROWS =
      "SELECT id, id % 20 * 10 + id DIV 20 u FROM range(0, 100, 1, 1)";
  private static final String LOOKUP = "SELECT id FROM t WHERE u = 102";

  private final Lake lake = new Lake().set("spark.sql.codegen.wholeStage", false);
  private final Sql sql = new Sql(lake);
  private final Path warehouse = Lake.directory();
  private final Path indexes = Lake.directory();
  private final Path table = lake.write(ROWS, 20);

  private void createInCatalog(String name) {
    lake.set("spark.sql.catalog.lake", SkimCatalog.class.getName())
        .set("spark.sql.catalog.lake.warehouse", warehouse);
    sql.rows("CREATE TABLE lake.%s USING skim LOCATION '%s'", name, table);
  }

  private long opensByPath() {
    return lake.view("t", table).cold(LOOKUP).files(table);
  }

  @Test
  void findsACatalogsIndexByEveryNameUntilItsOwnEntryIsDropped() throws IOException {
    createInCatalog("one");
    createInCatalog("other");
    assertThat(lake.view("t", table).check(LOOKUP).explain())
        .contains("Index: none in catalog lake");

    sql.rows("ANALYZE TABLE lake.one COMPUTE STATISTICS FOR COLUMNS u");
    assertThat(lake.check(LOOKUP).files(table)).isOne();
    assertThat(opensByPath()).isOne();
    assertThat(sql.run("SELECT id FROM lake.other WHERE u = 102").files(table)).isOne();
    assertThat(new Lake().view("t", table).check(LOOKUP).explain())
        .contains("Index: none in sight");

    assertThat(sql.rows("ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS").get(0))
        .contains("5 unchanged", warehouse.toString());
    sql.rows("DROP TABLE lake.other");
    assertThat(opensByPath()).isOne();
    sql.rows("DROP TABLE lake.one");
    assertThat(opensByPath()).isEqualTo(5);
    assertThat(Sql.files(warehouse.resolve("indexes"))).isEmpty();
  }

  @Test
  void keepsTwoIndexesOfOneDirectoryAlike() {
    createInCatalog("one");
    lake.set("spark.skim.indexLocation", indexes);
    sql.rows("ANALYZE TABLE skim.`%s` COMPUTE STATISTICS FOR COLUMNS u", table);
    String byName = "SELECT id FROM lake.one WHERE u = 102";
    assertThat(sql.run(byName).files(table)).isOne();

    assertThat(sql.rows("ANALYZE TABLE lake.one COMPUTE STATISTICS FOR COLUMNS id").get(0))
        .contains(indexes + " is up to date too");
    assertThat(sql.run(byName).files(table)).isOne();
    assertThat(sql.rows("DROP INDEX skim ON lake.one").get(0))
        .contains("Queries now use the one in");
    assertThat(sql.rows("SELECT name FROM lake.one.columns WHERE has_bloom_filter")).hasSize(2);
    sql.rows("DROP TABLE lake.one");
    assertThat(opensByPath()).isOne();
  }

  private void addNewFiles(Supplier<HadoopFsRelation> listed) {
    IndexUpkeep.addNewFiles(
        lake.skim(), new org.apache.hadoop.fs.Path(table.toString()), Map.of(), listed);
  }

  @Test
  void addsNewFilesOnlyToAnIndexThatExists() throws IOException {
    Supplier<HadoopFsRelation> failing =
        () -> {
          throw new IllegalStateException("the store is down");
        };
    lake.set("spark.skim.indexLocation", indexes);
    assertThat(Sql.warnings(() -> addNewFiles(failing))).isEmpty();
    assertThat(Sql.files(indexes)).isEmpty();

    sql.rows("ANALYZE TABLE skim.`%s` COMPUTE STATISTICS FOR COLUMNS u", table);
    List<Path> old = Disk.files(table);
    Path added =
        Disk.copy(
            Disk.files(lake.write("SELECT id, id * 189 + 9 u FROM range(0, 2, 1, 1)", 2)).get(0),
            table.resolve("new.parquet"));
    assertThat(Sql.warnings(() -> addNewFiles(failing)))
        .singleElement()
        .asString()
        .contains("the store is down");
    assertThat(opensByPath()).isEqualTo(2);

    HadoopFsRelation listed =
        TableResolver.fromOptions(lake.skim(), Map.of("path", table.toString()), null).relation();
    CountingFileSystem.drain();
    addNewFiles(() -> listed);
    assertThat(CountingFileSystem.drain())
        .map(open -> Path.of(open.path()))
        .contains(added)
        .doesNotContainAnyElementsOf(old);
    assertThat(lake.view("t", table).warm(LOOKUP).files(table)).isOne();
  }

  @Test
  @Tag("every-line")
  void analyzesAndDescribesATableThatReplaceParquetReads() throws IOException {
    Path home = Lake.directory();
    lake.skim().conf().set("spark.skim.replaceParquet", true);
    sql.rows(
        "CREATE TABLE t USING parquet PARTITIONED BY (k) LOCATION '%s' AS SELECT *, u > 9 b, int(id DIV 20) k FROM (%s)",
        home, ROWS);
    try {
      sql.rows("ANALYZE TABLE t COMPUTE STATISTICS NOSCAN");
      sql.rows("ANALYZE TABLE t PARTITION (k = 1) COMPUTE STATISTICS");
      assertThat(sql.rows("ANALYZE TABLE t COMPUTE STATISTICS").get(0))
          .contains("no index", "indexLocation");
      assertThat(sql.rows("DESCRIBE EXTENDED t")).anyMatch(line -> line.contains("100 rows"));

      lake.set("spark.skim.indexLocation", indexes);
      assertThat(sql.rows("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS U, b, k").get(0))
          .contains("Indexed 5 of 5 files");
      assertThat(sql.rows("DESCRIBE EXTENDED t u")).contains("['max', '194']");
      assertThat(lake.cold(LOOKUP).files(home)).isOne();
      assertThat(sql.rows("SELECT count_if(indexed) FROM t.files")).containsExactly("[5]");
      assertThat(sql.rows("SELECT name FROM t.columns WHERE has_bloom_filter"))
          .containsExactly("['u']");
      sql.rows("DROP INDEX skim ON t");
      assertThat(Sql.files(indexes)).isEmpty();

      lake.set("spark.skim.indexLocation", home.resolve("_index"));
      assertThat(sql.rows("ANALYZE TABLE t COMPUTE STATISTICS").get(0))
          .contains("no index", "inside the table");
    } finally {
      sql.rows("DROP TABLE t");
    }
  }
}
