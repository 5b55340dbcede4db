package io.skim.spark.layout;

import static io.skim.spark.layout.StubJar.LAYOUT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import io.skim.spark.testing.Tables;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.LogManager;
import org.apache.logging.log4j.core.Logger;
import org.apache.logging.log4j.core.appender.WriterAppender;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The stub layout's table has five files of 100 ids each, of which its manifest names four. */
class PluginTest {
  private static final List<String> MANIFEST =
      List.of("f0 0 0 99", "f1 0 100 199", "f2 1 200 299", "f3 1 300 399");

  private static List<Path> written;

  private final ClassLoader original = Thread.currentThread().getContextClassLoader();
  private final Lake lake = new Lake();
  private final Path table = Lake.directory();

  @BeforeAll
  static void writeFilesAndSendTheJarToExecutors() throws IOException {
    Lake lake = new Lake();
    String rows =
        "SELECT id, int(id) n, float(id) f, format_string('n%03d', id) name,"
            + " cast(id AS DECIMAL(30, 1)) wide, named_struct('x', id) st FROM range(0, 500, 1, 1)";
    try (Stream<Path> files = Files.list(lake.write(rows, 100))) {
      written = files.filter(file -> file.toString().endsWith(".parquet")).sorted().toList();
    }
    lake.skim().sparkContext().addJar(StubJar.offering().toString());
  }

  @BeforeEach
  void makeTable() throws IOException {
    for (int i = 0; i < written.size(); i++) {
      Files.copy(written.get(i), table.resolve("f" + i));
    }
    Files.write(table.resolve("_manifest"), MANIFEST);
    lake.truth()
        .read()
        .parquet(table.toString())
        .where("id < 400")
        .selectExpr("*", "int(id DIV 200) shard")
        .createOrReplaceTempView("t");
  }

  @AfterEach
  void uninstall() {
    Thread.currentThread().setContextClassLoader(original);
  }

  private DataFrameReader reader() {
    return lake.skim().read().format("skim");
  }

  private Dataset<Row> load(Map<String, String> options) throws IOException {
    StubJar.install(LAYOUT);
    Dataset<Row> frame = reader().options(options).load(table.toString());
    frame.createOrReplaceTempView("t");
    return frame;
  }

  private List<String> lines(String file) throws IOException {
    return Files.exists(table.resolve(file)) ? Files.readAllLines(table.resolve(file)) : List.of();
  }

  @Test
  @Tag("every-line")
  void readsTheFilesAndPartitionValuesThatTheLayoutLists() throws IOException {
    Dataset<Row> frame = load(Map.of());

    assertThat(lake.check("SELECT * FROM t").files(table)).isEqualTo(4);
    assertThat(lake.cold("SELECT id FROM t WHERE shard = 1").files(table)).isEqualTo(2);
    assertThat(lake.warm("SELECT shard, count(*), max(n) FROM t GROUP BY 1").files(table)).isZero();
    assertThat(frame.inputFiles()).hasSize(4);
  }

  @Test
  void isNeverWrittenTo() throws IOException {
    load(Map.of());

    assertThatThrownBy(() -> lake.skim().sql("INSERT INTO t SELECT * FROM t"))
        .hasMessageContaining("which skim only reads");
    var writer = lake.skim().range(1).write().format("skim").option("layout", "hive");
    assertThatThrownBy(() -> writer.mode("overwrite").save(table.toString()))
        .hasMessageContaining("which skim only reads");
    assertThat(table.toFile().list()).filteredOn(name -> name.matches("f.|part.*")).hasSize(5);
  }

  @Test
  void changesNothingUntilItsJarIsAdded() {
    assertThat(reader().load(table.toString()).count()).isEqualTo(500);
  }

  @Test
  void skipsByTheLayoutsStatisticsWithoutFetchingFooters() throws IOException {
    load(Map.of());

    Run run = lake.cold("SELECT * FROM t WHERE id = 250");
    assertThat(run.files(table)).isOne();
    assertThat(run.explain()).contains("layout manifest ruled out 3 files");
    assertThat(lake.cold("SELECT * FROM t WHERE n = 250").files(table)).isEqualTo(4);
    assertThat(lake.warm("SELECT * FROM t WHERE n = 250").files(table)).isOne();
    assertThat(lake.cold("SELECT * FROM t WHERE id = 250 OR n = 5").rows()).hasSize(2);
    assertThat(lake.cold("SELECT * FROM t WHERE id IS NULL").files(table)).isZero();
  }

  @ParameterizedTest(name = "rules {0}")
  @ValueSource(booleans = {true, false})
  void prunesByJoinKeysAndTellsThemToTheLayout(boolean rules) throws IOException {
    lake.set("spark.skim.rules.enabled", rules).set("spark.sql.autoBroadcastJoinThreshold", "6k");
    lake.view("orders", Tables.ORDERS).view("days", Tables.DAYS);
    load(Map.of());

    Run run = lake.cold("SELECT name FROM t JOIN orders ON id = event_id WHERE batch = 2");
    lake.check("SELECT name FROM t JOIN days ON shard = day WHERE pair = 0");

    assertThat(run.files(table)).as(run.explain()).isOne();
    assertThat(lines("_predicates"))
        .contains("id IN (200, 210, 220, 230, 240, 250, 260, 270, 280, 290)", "shard IN (0, 1)");
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          shard = 1                    | shard IN (1)
          bigint(n) > 7                | n >= 8
          NOT (id >= 5)                | id < 5
          f > 1.5F AND f < 3F          | (f > 1.5) AND (f < 3.0)
          name > 'a' AND name <= 'n1'  | (name > 'a') AND (name <= 'n1')
          name LIKE 'n1%'              | (name >= 'n1') AND (name < 'n2')
          wide <= 2.5                  | wide <= 2.5
          st.x = 3 OR n IS NULL        | (st.x IN (3)) OR (n IS NULL)
          id = 3 OR hash(n) = 5        | ""
          """)
  void tellsTheLayoutWhatAFilterImplies(String filter, String told) throws IOException {
    load(Map.of());

    lake.check("SELECT id FROM t WHERE " + filter);

    assertThat(String.join(" & ", lines("_predicates").stream().distinct().toList()))
        .isEqualTo(told);
  }

  @Test
  void leavesOutAFileThatTheLayoutRulesOut() throws IOException {
    load(Map.of("drop", "f0"));

    assertThat(lake.cold("SELECT * FROM t WHERE n >= 100").files(table)).isEqualTo(3);
  }

  @Test
  void givesEachSplitItsOwnDataAndTheSharedDataOnTheExecutor() throws IOException {
    load(Map.of("tag", "for ", "sharedBytes", "1000000"));

    Run run = lake.check("SELECT * FROM t");

    assertThat(lines("_reads"))
        .containsExactlyInAnyOrder(
            "f0@0|for f0@0|1000000|true",
            "f1@0|for f1@0|1000000|true",
            "f2@0|for f2@0|1000000|true",
            "f3@0|for f3@0|1000000|true");
    List<String> tasks = new ArrayList<>();
    for (var task : run.nodes("SkimScan").get(0).executeColumnar().partitions()) {
      tasks.add(new String(SerializationUtils.serialize(task), ISO_8859_1));
    }
    assertThat(tasks).hasSizeGreaterThan(1).allMatch(task -> task.length() < 20_000);
    assertThat(tasks).filteredOn(task -> task.contains("for f2@0")).hasSize(1);
  }

  @Test
  void worksWithEmptySharedAndSplitData() throws IOException {
    load(Map.of());

    lake.check("SELECT * FROM t WHERE id = 5");

    assertThat(lines("_reads")).containsExactly("f0@0||0|true");
  }

  @Test
  void failsWithTheLayoutOnTheExecutorEvenIfCorruptFilesAreIgnored() throws IOException {
    Dataset<Row> frame = load(Map.of("tag", "fail", "ignoreCorruptFiles", "true"));

    assertThatThrownBy(frame::collect).hasMessageContainingAll(LAYOUT, "the token has expired");
  }

  @Test
  void readsATableOfNoFiles() throws IOException {
    Files.write(table.resolve("_manifest"), List.of());

    Dataset<Row> frame = load(Map.of("columns", "id BIGINT, shard INT, name STRING"));

    assertThat(frame.columns()).containsExactly("id", "shard", "name");
    assertThat(frame.collectAsList()).isEmpty();
    assertThat(Lake.run(frame.selectExpr("count(*)", "max(id)")).rows())
        .containsExactly("[0, null]");
    assertThatThrownBy(() -> reader().load(table.toString()))
        .hasMessageContaining("no Parquet file");
  }

  @Test
  void asksTheLayoutAgainOnRefresh() throws IOException {
    Dataset<Row> frame = load(Map.of());
    Files.write(table.resolve("_manifest"), List.of("f4 7 400 499"));
    assertThat(frame.count()).isEqualTo(400);

    lake.skim().sql("REFRESH TABLE t");

    assertThat(Lake.run(lake.skim().sql("SELECT count(*), min(id), max(shard) FROM t")).rows())
        .containsExactly("[100, 400, 7]");
  }

  @Test
  void needsTheOptionWhereTwoLayoutsClaimAPath() throws IOException {
    StubJar.install(LAYOUT, LAYOUT + "$Rival");

    assertThatThrownBy(() -> reader().load(table.toString()))
        .hasMessageContainingAll(table.toString(), "manifest and rival", "option layout");
    assertThat(Stream.of("Manifest", "rival", "hive").map(this::countWith))
        .containsExactly(400L, 0L, 500L);
    assertThatThrownBy(() -> countWith("paimon"))
        .hasMessageContaining("layout=paimon: the layouts are hive, manifest, rival, stream");
  }

  private long countWith(String layout) {
    return reader().schema("id BIGINT").option("layout", layout).load(table.toString()).count();
  }

  @Test
  void logsMisbuiltPluginsAndLoadsTheOthers() throws IOException {
    StubJar.install("not a class name");
    StubJar.install(
        "example.Missing", "scala.Option", LAYOUT + "$Unconstructable", LAYOUT + "$Orphan", LAYOUT);
    StringWriter log = new StringWriter();
    WriterAppender appender = WriterAppender.newBuilder().setName("log").setTarget(log).build();
    Logger logger = (Logger) LogManager.getLogger("io.skim.spark.internal.listing.Layouts");
    appender.start();
    logger.addAppender(appender);
    logger.setLevel(Level.WARN);
    try {
      assertThat(reader().load(table.toString()).count()).isEqualTo(400);
    } finally {
      logger.removeAppender(appender);
    }

    assertThat(log.toString())
        .contains("Illegal configuration-file syntax", "example.Missing", "scala.Option")
        .contains("no licence file", "ManifestLayout$Absent");
  }

  @Test
  void doesNotGuessWhenALayoutCannotTell() throws IOException {
    StubJar.install(LAYOUT + "$Undecided");

    assertThatThrownBy(() -> reader().load(table.toString()))
        .hasMessageContainingAll("Cannot tell whether", "rival", "the catalog is down");
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource({
    "f0 0 0 99;f0 1 0 99, /f0 twice",
    "f0 text 0 99, partition column shard is of another type",
    "gone 0 0 99, gone",
  })
  void namesTheLayoutThatListsWrongly(String manifest, String fault) throws IOException {
    Files.write(table.resolve("_manifest"), Arrays.asList(manifest.split(";")));

    assertThatThrownBy(() -> load(Map.of()).collect())
        .hasMessageContainingAll("with layout manifest", fault);
  }

  @Test
  void refusesBoundsOfAnotherType() throws IOException {
    Dataset<Row> frame = load(Map.of("bounded", "f"));

    assertThatThrownBy(() -> frame.where("f > 5").collect())
        .hasMessageContainingAll("with layout manifest", "Long");
  }

  @Test
  void servesSparksOwnCallersOfTheIndex() throws IOException {
    var relation = (DataSourceV2Relation) load(Map.of()).queryExecution().analyzed();
    var index = ((FileTable) relation.table()).fileIndex();

    assertThat(Scala.list(index.listFiles(Scala.nil(), Scala.nil())))
        .map(each -> each.values().getInt(0) + "/" + each.files().head().getPath().getName())
        .containsExactly("0/f0", "0/f1", "1/f2", "1/f3");
  }
}
