package io.skim.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Bucketed tables, here those that {@code spark.skim.replaceParquet} reads. */
class BucketsTest {
  private static final int BUCKETS = 4;
  private static final Path FACTS = Lake.directory();
  private static final Path KEYS = Lake.directory();

  private final Lake lake =
      new Lake()
          .set("spark.sql.autoBroadcastJoinThreshold", -1)
          .set("spark.sql.codegen.wholeStage", false);

  BucketsTest() {
    lake.skim().conf().set("spark.skim.replaceParquet", true);
  }

  /** The facts are 4 files for each of 4 ranges of {@code id}, and the keys leave buckets empty. */
  @BeforeAll
  static void createTables() {
    SparkSession session = new Lake().truth();
    session
        .sql("SELECT id, nullif(id % 50, 49) k FROM range(0, 400, 1, 4)")
        .write()
        .bucketBy(BUCKETS, "k")
        .option("path", FACTS.toString())
        .saveAsTable("bucketed_facts");
    session
        .sql("SELECT id k, string(id) name FROM range(1, 3, 1, 1)")
        .write()
        .bucketBy(BUCKETS, "k")
        .option("path", KEYS.toString())
        .saveAsTable("bucketed_keys");
  }

  @AfterAll
  static void dropTables() {
    List.of("bucketed_facts", "bucketed_keys")
        .forEach(name -> new Lake().truth().sql("DROP TABLE " + name));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  @Tag("every-line")
  void joinsAndGroupsWithNoShuffleAndSkips(boolean adaptive) {
    lake.set("spark.sql.adaptive.enabled", adaptive);
    for (String query :
        List.of(
            "SELECT id, name FROM bucketed_facts LEFT JOIN bucketed_keys USING (k) WHERE id < 90",
            "SELECT key, sum(id) FROM (SELECT id, k key FROM bucketed_facts) WHERE id < 90 GROUP BY key")) {
      Run run = lake.warm(query);
      assertThat(run.nodes("Exchange")).as(run.explain()).isEmpty();
      assertThat(run.explain()).contains("in buckets: 4 by k").doesNotContain("FileScan");
      assertThat(run.files(FACTS)).isEqualTo(4);
    }
    // The other side is shuffled by Spark's hash, so each task must be the bucket of its number.
    Run oneSided =
        lake.check("SELECT f.id FROM bucketed_facts f JOIN range(0, 50, 1, 1) r ON k = r.id");
    assertThat(oneSided.rows()).hasSize(392);
    assertThat(oneSided.nodes("Exchange")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sizesTasksFreelyWhereBucketsSaveNoShuffle(boolean adaptive) {
    lake.set("spark.sql.adaptive.enabled", adaptive).set("spark.sql.files.maxPartitionBytes", "1m");
    assertThat(lake.skim().table("bucketed_facts").rdd().getNumPartitions()).isEqualTo(16);
    assertThat(lake.check("SELECT id % 3, k, count(*) FROM bucketed_facts GROUP BY 2, 1").explain())
        .contains("in buckets");
    assertThat(lake.check("SELECT id, sum(k) FROM bucketed_facts GROUP BY id").explain())
        .doesNotContain("in buckets");
    lake.set("spark.sql.sources.bucketing.autoBucketedScan.enabled", false);
    assertThat(lake.skim().table("bucketed_facts").rdd().getNumPartitions()).isEqualTo(BUCKETS);
  }

  @Test
  void skipsTheBucketsThatAValueCannotBeIn() {
    lake.set("spark.skim.statistics.enabled", false);
    for (String filter :
        List.of("k = 25", "k IS NULL", "k IN (25, 25 + 0) AND id > 0", "k = 25 OR k <=> 25")) {
      Run run = lake.check("SELECT id FROM bucketed_facts WHERE " + filter);
      assertThat(run.rows()).hasSize(8);
      assertThat(run.files(FACTS)).as(filter).isEqualTo(4);
    }
    assertThat(lake.check("SELECT id FROM bucketed_facts WHERE k = 25 OR id = 1").files(FACTS))
        .isEqualTo(16);
  }

  @Test
  void readsFilesThatAreNoBucketsAsAPlainTable() {
    Path table = Lake.directory();
    List<Path> files = Disk.files(lake.write("SELECT id % 5 k FROM range(0, 10, 1, 1)", 5));
    Disk.copy(files.get(0), table.resolve("data_0.parquet"));
    Disk.copy(files.get(1), table.resolve("data_1.parquet"));
    Sql sql = new Sql(lake);
    sql.rows(
        "CREATE TABLE unfit (k BIGINT) USING parquet CLUSTERED BY (k) INTO 2 BUCKETS LOCATION '%s'",
        table);
    try {
      Run run = sql.run("SELECT k, count(*) FROM unfit WHERE k = 3 GROUP BY k");
      assertThat(run.rows()).containsExactly("[3, 2]");
      assertThat(run.explain()).contains("its buckets are not used");
    } finally {
      sql.rows("DROP TABLE unfit");
    }
  }
}
