package io.skim.spark.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Writes with clusterBy. */
class ClusteringTest extends Writing {
  /** {@code s} is a skewed string with a long prefix and NULLs, and {@code st.x} is scattered. */
  private Dataset<Row> scattered(int rows) {
    return lake.skim()
        .range(0, rows, 1, 2)
        .selectExpr(
            "id",
            "named_struct('x', hash(id)) st",
            "if(id % 50 = 0, NULL, concat('https://example.com/',"
                + " int(pow(100000, pmod(hash(id, 1), 9973) / 9973)))) s",
            "map(1, id) m",
            "string(if(id % 10 = 0, id % 30, 1)) day");
  }

  private List<Row> perFile(Path table, String aggregates, String order) {
    lake.truth()
        .read()
        .parquet(table.toString())
        .select("*", "_metadata")
        .createOrReplaceTempView("f");
    return lake.truth()
        .sql(
            "SELECT %s FROM f GROUP BY _metadata.file_path ORDER BY %s"
                .formatted(aggregates, order))
        .collectAsList();
  }

  private void assertSameRows(Dataset<Row> written) {
    String digest = "count(*), sum(hash(id, st, s, m[1], string(day)))";
    assertThat(sql.rows("SELECT " + digest + " FROM parquet.`" + path + "`"))
        .isEqualTo(Lake.run(written.selectExpr("struct(" + digest + ") d").select("d.*")).rows());
  }

  @Test
  @Tag("every-line")
  void sortsEachPartitionIntoEvenFilesByOneColumn() {
    scattered(1_000)
        .write()
        .format("skim")
        .partitionBy("day")
        .option("CLUSTERBY", " St.X, ")
        .option("maxRecordsPerFile", 200)
        .save(path.toString());

    assertSameRows(scattered(1_000));
    List<Row> files =
        perFile(
            path,
            "max(day), count(*), min(st.x), max(st.x),"
                + " max_by(st.x, _metadata.row_index), min_by(st.x, _metadata.row_index)",
            "1, 3");
    assertThat(files)
        .map(file -> file.getLong(1))
        .containsExactly(34L, 180L, 180L, 180L, 180L, 180L, 33L, 33L);
    for (int i = 0; i < files.size(); i++) {
      Row file = files.get(i);
      assertThat(List.of(file.get(5), file.get(4))).containsExactly(file.get(2), file.get(3));
      if (i > 0 && files.get(i - 1).get(0).equals(file.get(0))) {
        assertThat(file.getInt(2)).isGreaterThan(files.get(i - 1).getInt(3));
      }
    }
  }

  @Test
  void skipsMostFilesByEitherOfTwoColumns() {
    // All the rows are in one of many partitions, and too many to be sampled whole.
    Dataset<Row> rows = scattered(120_000);
    Dataset<Row> none = rows.where("id < 0").repartition(8);
    rows.coalesce(1)
        .union(none)
        .repartition(64)
        .write()
        .format("skim")
        .option("clusterBy", "s,`st`.x")
        .save(path.toString());

    assertSameRows(rows);
    assertThat(perFile(path, "count(*)", "1"))
        .hasSize(64)
        .allSatisfy(file -> assertThat(file.getLong(0)).isBetween(1_500L, 2_250L));
    lake.view("v", path);
    for (String filter :
        List.of(
            "st.x = hash(77L)",
            "s = 'https://example.com/2'",
            "s LIKE 'https://example.com/777%'")) {
      Run run = lake.warm("SELECT id FROM v WHERE " + filter);
      assertThat(run.rows()).isNotEmpty();
      assertThat(run.files(path)).as(filter).isBetween(1L, 20L);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "lake.t"})
  @Tag("every-line")
  void clustersEachWriteToATableAsItSaysThen(String table) {
    String query = "SELECT /*+ COALESCE(2) */ id a, id % 2 b, -id c FROM range(8)";
    String clause = Lake.isAtLeast("4.0") ? "CLUSTER BY (a)" : "TBLPROPERTIES (clusterBy 'a')";
    sql.rows(
        "CREATE TABLE " + table + " USING skim LOCATION " + quoted(path) + clause + " AS " + query);
    List<String> spans = new ArrayList<>(List.of(spans()));
    List<String> changes = new ArrayList<>();
    if (Lake.isAtLeast("4.0")) {
      changes.addAll(List.of("CLUSTER BY (b)", "CLUSTER BY NONE"));
    } else {
      changes.addAll(
          List.of("SET TBLPROPERTIES (clusterBy 'b')", "UNSET TBLPROPERTIES (clusterBy)"));
    }
    changes.add("SET TBLPROPERTIES (clusterBy 'c')");
    for (String change : changes) {
      sql.rows("ALTER TABLE " + table + " " + change);
      sql.rows("INSERT OVERWRITE " + table + " " + query);
      spans.add(spans());
    }
    assertThat(spans)
        .containsExactly("[[0,3], [4,7]]", "[[0,6], [1,7]]", "[[0,7]]", "[[3,0], [7,4]]");
  }

  /** The first and the last {@code a} of each file. */
  private String spans() {
    return perFile(path, "min_by(a, _metadata.row_index), max_by(a, _metadata.row_index)", "1")
        .toString();
  }

  @Test
  void sizesFilesByBytesAndWritesNoRowsToo() {
    lake.set("spark.sql.files.maxPartitionBytes", 24 * 100);
    writer(0, 300).option("clusterBy", "id, p").save(path.toString());
    assertThat(Disk.files(path)).hasSize(3);

    writer(0, 0).mode("overwrite").option("clusterBy", "id, p").save(path.toString());
    assertThat(stored(path)).isEmpty();
  }

  @Test
  void refusesColumnsThatItCannotClusterByBeforeItDeletes() {
    writer(0, 1).save(path.toString());
    Map.of(
            "idd", "no column idd among [id, st, s, m, day]",
            "st.y", "no column st.y",
            "m", "MAP<INT, BIGINT>, which has no bounds",
            "day", "partition column",
            "id, ID", "names ID twice",
            "a,b,c,d,e", "at most 4")
        .forEach(
            (columns, cause) ->
                assertRefused(
                    path,
                    cause,
                    () ->
                        scattered(1)
                            .write()
                            .format("skim")
                            .mode("overwrite")
                            .partitionBy("day")
                            .option("clusterBy", columns)
                            .save(path.toString())));
    assertThatThrownBy(
            () -> writer(0, 1).bucketBy(2, "p").option("clusterBy", "id").saveAsTable("t"))
        .hasMessageContaining("has buckets");
  }
}
