package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.it.testing.Build;
import io.skim.it.testing.CometJar;
import io.skim.it.testing.Events;
import io.skim.it.testing.Shell;
import io.skim.it.testing.Submission;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** skim beside a real Comet. The truth is Spark's own reader, with Comet off. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class CometIT {
  private static final String BY_ID = "SELECT amount, sum(noise), max(day) FROM %s GROUP BY 1";
  private static final String JOIN =
      "SELECT /*+ %s(o) */ sum(e.noise) FROM %%s e JOIN orders o ON e.%s WHERE o.amount < 20";

  private Path directory;
  private Path events;
  private Shell shell;

  @BeforeAll
  void startSpark() throws IOException {
    directory = Build.freshDirectory("CometIT");
    events = Events.write(directory.resolve("events"), Events.table(4, 3, 100));
    shell = CometJar.besideSkim(new Submission(directory)).start();
    shell.load("events", "skim", events);
    shell.load("plain", "parquet", events);
    shell.load(
        "orders",
        "parquet",
        Events.write(directory.resolve("orders"), Map.of("o.parquet", Events.file(300, 50))));
  }

  @AfterAll
  void stopSpark() {
    if (shell != null) {
      shell.close();
    }
  }

  @ParameterizedTest(name = "{0} on {1}")
  @CsvSource({
    "BROADCAST, id = o.id, CometBroadcastHashJoin, 1",
    "BROADCAST, day = o.id % 2, CometBroadcastHashJoin, 6",
    "MERGE, id = o.id, CometSortMergeJoin, 1",
    "SHUFFLE_HASH, id = o.id, CometHashJoin, 1"
  })
  void prunesByTheKeysOfCometsJoin(String hint, String on, String join, int files) {
    String plan = check(JOIN.formatted(hint, on).replace("% 2", "%% 2"), "events");

    assertThat(plan).contains(join, "Comet runs what is above", " " + files + " of 12 files");
    assertThat(plan).doesNotContain("SubqueryBroadcast");
    assertThat(plan.split("BroadcastExchange", -1)).hasSize(hint.equals("BROADCAST") ? 2 : 1);
  }

  @Test
  void prunesByCometsBroadcastWithoutAdaptiveExecution() {
    shell.sql("SET spark.sql.adaptive.enabled=false");
    try {
      String plan = check(JOIN.formatted("BROADCAST", "id = o.id"), "events");

      assertThat(plan).contains("CometBroadcastHashJoin", " 1 of 12 files");
    } finally {
      shell.sql("RESET spark.sql.adaptive.enabled");
    }
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          SELECT count(*), max(id) FROM %s                                   | 0
          SELECT * FROM %s ORDER BY id DESC LIMIT 3                          | 1
          SELECT noise + 1 FROM %s WHERE id = (SELECT max(id) FROM orders)   | 1
          """)
  void stillAnswersAndSkipsByFooters(String query, int files) {
    assertThat(check(query, "events")).contains(" " + files + " of 12 files");
  }

  @Test
  void handsOverTheFilesInWhichEveryRowPasses() {
    String plan = check(BY_ID.replace("GROUP", "WHERE id >= 350 GROUP"), "events");

    assertThat(plan)
        .contains(" 9 of 12 files", "Comet reads 8 of the files", "CometHashAggregate")
        .containsPattern("Comet(Native)?Scan");
  }

  @Test
  void leavesAPatternToComet() {
    assertThat(
            check(
                "SELECT /*+ REPARTITION(1) */ id FROM %s WHERE string(noise) LIKE '%%1_2%%'",
                "events"))
        .contains("CometFilter", "Comet reads 12 of the files");
  }

  @Test
  void handsNothingOverForExplain() {
    assertThat(shell.sql("EXPLAIN " + BY_ID.formatted("events")).get(0))
        .contains("Comet runs what is above")
        .doesNotContain("Comet reads");
  }

  @Test
  void keepsAnAggregateOfFewGroups() {
    assertThat(check("SELECT day, sum(noise) FROM %s GROUP BY 1", "events"))
        .contains("not Comet: the scan aggregates");
  }

  @Test
  void servesTablesThatItReadsInSparksPlace() {
    shell.sql("SET spark.skim.replaceParquet=true");
    try {
      assertThat(check(BY_ID, "plain")).contains("Comet reads 12 of the files");
      assertThat(check(JOIN.formatted("MERGE", "id = o.id"), "plain"))
          .contains("CometSortMergeJoin", " 1 of 12 files");
    } finally {
      shell.sql("RESET spark.skim.replaceParquet");
    }
  }

  @Test
  void keepsFilesInTheOldCalendar() {
    Path table = directory.resolve("dates");
    write(table.resolve("p=0"), "datetimeRebaseModeInWrite", "DATE'1001-01-01'", "NULL");
    write(table.resolve("p=1"), "int96RebaseModeInWrite", "NULL", "TIMESTAMP'1001-01-01'");
    write(table.resolve("p=2"), "", "DATE'1001-01-01'", "TIMESTAMP'1001-01-01'");
    shell.load("dates", "skim", table);

    String query = "SELECT /*+ REPARTITION(1) */ * FROM dates";

    assertThat(shell.ask("plan", query).get(0))
        .contains("Comet reads 1 of the files", "may be in the old calendar");
    assertThat(shell.sql(query))
        .isEqualTo(truth(query.replace("dates", "parquet.`" + table + "`")));
  }

  @Test
  void leavesCometOutWhenToldTo() {
    shell.load("apart", "skim", events, Map.of("cometEnabled", "false"));

    assertThat(check(BY_ID, "apart")).doesNotContain("Comet runs", "Comet reads");
  }

  /** Writes one row, with one of the two modes of rebasing on LEGACY, or neither. */
  private void write(Path path, String legacyMode, String date, String timestamp) {
    for (String mode : List.of("datetimeRebaseModeInWrite", "int96RebaseModeInWrite")) {
      shell.sql(
          "SET spark.sql.parquet.%s=%s"
              .formatted(mode, mode.equals(legacyMode) ? "LEGACY" : "CORRECTED"));
    }
    shell.sql(
        "INSERT OVERWRITE DIRECTORY %s USING parquet SELECT date(%s) d, timestamp(%s) t"
            .formatted(Shell.quote(path), date, timestamp));
  }

  /** Asserts the true rows, and gives the plan that was run. */
  private String check(String query, String table) {
    assertThat(shell.sql(query.formatted(table))).isEqualTo(truth(query.formatted("plain")));
    return shell.ask("plan", query.formatted(table)).get(0).split("== Initial Plan ==", -1)[0];
  }

  private List<String> truth(String query) {
    shell.sql("SET spark.comet.enabled=false");
    try {
      return shell.truth(query);
    } finally {
      shell.sql("SET spark.comet.enabled=true");
    }
  }
}
