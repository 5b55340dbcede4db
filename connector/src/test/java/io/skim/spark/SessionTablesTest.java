package io.skim.spark;

import static io.skim.spark.testing.Tables.EVENTS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.table.catalog.SkimRelation;
import io.skim.spark.testing.Disk;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Sql;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Metadata;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** skim tables in Spark's own catalog, and paths as tables. */
class SessionTablesTest {
  private final Lake lake = new Lake().set("spark.sql.autoBroadcastJoinThreshold", "8k");
  private final Sql sql = new Sql(lake);

  @AfterEach
  void dropTables() {
    sql.rows("DROP TABLE IF EXISTS t");
    sql.rows("DROP TABLE IF EXISTS d");
  }

  @Test
  @Tag("every-line")
  void skipsInTablesViewsAndPaths() {
    lake.view("days", Tables.DAYS).view("events", EVENTS);
    sql.rows("CREATE TABLE t USING skim LOCATION '%s'", EVENTS);
    sql.rows("CREATE TEMPORARY VIEW v USING skim OPTIONS (path '%s')", EVENTS);
    Map<String, Integer> queries =
        Map.of(
            "SELECT * FROM %s WHERE id = 1234", 1,
            "SELECT day, count(*), max(ts) FROM %s GROUP BY day", 0,
            "SELECT sum(amount) FROM %s e JOIN days d ON e.day = d.day64 WHERE pair = 2", 8);
    for (String table : List.of("t", "v", "skim.`" + EVENTS + "`")) {
      queries.forEach(
          (query, files) -> {
            List<String> truth =
                Lake.run(lake.truth().sql(query.formatted("parquet.`" + EVENTS + "`"))).rows();
            sql.rows(query, table);
            Run run = sql.run(query, table);
            assertThat(run.rows()).containsExactlyInAnyOrderElementsOf(truth);
            assertThat(run.files(EVENTS)).as(run.explain()).isEqualTo((long) files);
          });
    }
    assertThat(sql.rows("SELECT count(*) FROM t a JOIN t b ON a.id = b.id + 3990"))
        .containsExactly("[10]");
    assertThat(sql.rows("SELECT count(DISTINCT _metadata.file_path) FROM t"))
        .containsExactly("[40]");
    assertThat(sql.rows("DESCRIBE t").toString()).contains("'user_id', 'bigint'");
    assertThat(sql.rows("SELECT (SELECT count(*) FROM t.files), sum(row_count) FROM v.partitions"))
        .containsExactly("[40, 4000]");
    assertThat(
            lake.skim()
                .read()
                .format("skim")
                .option("metadataTable", "files")
                .load(EVENTS.toString())
                .count())
        .isEqualTo(40);
  }

  @Test
  @Tag("every-line")
  void listsOnceAndSeesNewPartitionsAfterRefresh() throws IOException {
    Path path = lake.write("SELECT id, 0 p FROM range(5)", 10, "p");
    sql.rows("CREATE TABLE t (id BIGINT, p INT) USING skim PARTITIONED BY (p) LOCATION '%s'", path);
    Path first = Sql.files(path.resolve("p=0")).get(0);
    for (int p = 1; p <= 3; p++) {
      assertThat(sql.rows("SELECT count(*) FROM t")).containsExactly("[" + 5 * p + "]");
      Files.copy(first, Files.createDirectory(path.resolve("p=" + p)).resolve("a.parquet"));
      assertThat(sql.rows("SELECT count(*) FROM t")).containsExactly("[" + 5 * p + "]");
      sql.rows("REFRESH TABLE t");
      if (p == 2) {
        sql.rows("CACHE TABLE t");
      }
    }
    assertThat(sql.rows("SELECT max(p), count(*) FROM t")).containsExactly("[3, 20]");
    sql.rows("DROP TABLE t");
    Files.delete(first);
    sql.rows("CREATE TABLE t (id BIGINT, p INT) USING skim LOCATION '%s'", path);
    assertThat(sql.rows("SELECT count(*) FROM t")).containsExactly("[15]");
  }

  @Test
  @Tag("every-line")
  void seesWhatSparkWritesToItsLocationAndWhatRefreshByPathAnnounces() {
    Path path = lake.write("SELECT 1 a", 10);
    lake.set("spark.sql.catalog.lake", SkimCatalog.class.getName())
        .set("spark.sql.catalog.lake.warehouse", Lake.directory());
    sql.rows("CREATE TABLE d USING parquet LOCATION '%s'", path);
    sql.rows("CREATE TABLE t USING skim LOCATION '%s/'", path);
    sql.rows("CREATE TABLE lake.t USING skim LOCATION 'file:%s'", path);
    String both = "SELECT a FROM t UNION ALL SELECT a FROM lake.t";
    assertThat(sql.rows(both)).hasSize(2);

    sql.rows("INSERT INTO d VALUES (2)");
    assertThat(sql.rows(both)).hasSize(4);
    Disk.copy(Disk.files(path).get(0), path.resolve("copy.parquet"));
    lake.skim().catalog().refreshByPath(Lake.directory().toString());
    assertThat(sql.rows(both)).as("not listed again").hasSize(4);
    lake.skim().catalog().refreshByPath(path.toString());
    assertThat(sql.rows(both)).hasSize(6);

    sql.rows("CACHE TABLE t");
    lake.truth().sql("SELECT 3 a").write().mode("overwrite").parquet(path.toString());
    assertThat(sql.rows(both)).containsExactly("[3]", "[3]");
    assertThat(lake.skim().catalog().isCached("t")).isTrue();
    lake.skim().catalog().clearCache();
    assertThat(sql.rows(both)).hasSize(2);
    sql.rows("INSERT INTO d VALUES (4)");
    assertThat(sql.rows(both)).hasSize(4);
  }

  @Test
  @Tag("every-line")
  void keepsATableThatCannotBeReplaced() {
    sql.rows("CREATE TABLE d USING parquet AS SELECT 1 a");
    String replace = "CREATE OR REPLACE TABLE d %s USING skim LOCATION '%s'";
    assertThatThrownBy(() -> sql.rows(replace, "", "d"))
        .hasMessageContaining("UNSUPPORTED_OVERWRITE");
    if (Lake.isAtLeast("4.0")) {
      assertThatThrownBy(() -> sql.rows(replace, "", "/no/such/place"))
          .hasMessageContaining("PATH_NOT_FOUND");
    }
    assertThat(sql.rows("SELECT * FROM d")).containsExactly("[1]");
    sql.rows(replace, "", Tables.DAYS);
    assertThat(sql.rows("SELECT * FROM d")).hasSize(10);
  }

  @Test
  @Tag("every-line")
  void analyzesATemporaryView() {
    lake.set("spark.skim.indexLocation", Lake.directory()).view("v", Tables.DAYS);
    // Spark 3.5 refuses the short form before any rule can run.
    for (String how :
        List.of(Lake.isAtLeast("4.0") ? "" : " FOR ALL COLUMNS", " FOR COLUMNS day")) {
      sql.rows("ANALYZE TABLE v COMPUTE STATISTICS" + how);
      assertThat(sql.rows("SELECT indexed FROM v.files")).containsExactly("[true]");
      sql.rows("DROP INDEX skim ON skim.`%s`", Tables.DAYS);
    }
  }

  @Test
  void readsAndRefusesWritesWhereNoRuleReplacesTheRelation() {
    SparkSession session = lake.skim();
    SkimRelation relation =
        new SkimRelation(
            session, TableResolver.fromOptions(session, Map.of("path", EVENTS.toString()), null));
    Attribute name =
        new AttributeReference(
            "name",
            DataTypes.StringType,
            true,
            Metadata.empty(),
            NamedExpression.newExprId(),
            Scala.nil());
    Expression filter = new EqualTo(name, Literal.create("n01234", DataTypes.StringType));
    RDD<?> rows = relation.buildScan(Scala.seq(List.of(name)), Scala.seq(List.of(filter)));
    assertThat(rows.count()).isEqualTo(1);
    assertThat(rows.getNumPartitions()).isEqualTo(1);
    assertThatThrownBy(() -> relation.insert(session.emptyDataFrame(), true))
        .hasMessageContaining("spark.sql.extensions");
  }
}
