package io.skim.spark.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.InJoinKeys;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.spark.sql.execution.SparkPlan;
import org.junit.jupiter.api.Test;

/**
 * Random joins of each type and strategy give the rows of Spark's own reader, under adaptive
 * execution. {@code skim.differential.rounds} makes a long run, and {@code skim.differential.seed}
 * another. {@link PlantedFaults} shows what the short run can find.
 */
class JoinDifferentialTest {
  private static final int ROUNDS = Integer.getInteger("skim.differential.rounds", 3);
  private static final long SEED = Long.getLong("skim.differential.seed", 1);
  private static final int FACT_ROWS = 120;
  private static final List<ColumnKind> COLUMNS =
      Stream.concat(ColumnKind.ALL.stream(), Stream.of(ColumnKind.DENSE)).toList();

  /** How the large side {@code f} is joined to the small side {@code d}. */
  private enum Type {
    INNER(true, "f.rid, d.rid FROM %s f JOIN %s d ON %s"),
    SEMI(true, "f.rid FROM %s f LEFT SEMI JOIN %s d ON %s"),
    SEMI_OF_SMALL(true, "d.rid FROM %2$s d LEFT SEMI JOIN %1$s f ON %3$s"),
    OPTIONAL(true, "f.rid, d.rid FROM %2$s d LEFT JOIN %1$s f ON %3$s"),
    OPTIONAL_LEFT(true, "f.rid, d.rid FROM %s f RIGHT JOIN %s d ON %s"),
    PRESERVED(false, "f.rid, d.rid FROM %s f LEFT JOIN %s d ON %s"),
    FULL(false, "f.rid, d.rid FROM %s f FULL JOIN %s d ON %s"),
    ANTI(false, "f.rid FROM %s f LEFT ANTI JOIN %s d ON %s");

    final boolean prunes;
    final String query;

    Type(boolean prunes, String query) {
      this.prunes = prunes;
      this.query = query;
    }
  }

  private enum Strategy {
    MERGE("/*+ MERGE(d) */"),
    HASH("/*+ SHUFFLE_HASH(d) */"),
    BROADCAST("/*+ BROADCAST(d) */"),
    LATE_BROADCAST("");

    final String hint;

    Strategy(String hint) {
      this.hint = hint;
    }
  }

  /** What stands between the scan and the join, with %1$s for the key and %2$s for another. */
  private static final List<String> LARGE_SIDES =
      List.of(
          "(SELECT /*+ REPARTITION(2) */ * FROM facts)",
          "(SELECT * FROM facts WHERE rid < 50 UNION ALL SELECT * FROM more WHERE rid > 30)",
          "(SELECT %1$s, max(%2$s) %2$s, sum(rid) rid FROM facts GROUP BY 1)",
          "(SELECT %1$s, %2$s, rank() OVER (PARTITION BY %1$s ORDER BY rid) rid FROM facts)",
          "(SELECT %1$s, %2$s, rank() OVER (PARTITION BY %2$s ORDER BY rid) rid FROM facts)",
          "(SELECT a.%1$s, b.%2$s, a.rid + b.rid rid FROM facts a JOIN more b ON a.%1$s = b.%1$s AND b.rid %% 9 = 0)",
          "(SELECT a.%1$s, b.%2$s, a.rid + b.rid rid FROM facts a JOIN more b ON a.rid = b.rid)",
          "(SELECT b.%1$s, a.%2$s, a.rid FROM facts a LEFT JOIN more b ON a.rid = b.rid + 9)",
          "(SELECT * FROM facts ORDER BY rid DESC LIMIT 70)");

  /** Large sides whose key comes from a broadcast. */
  private static final List<String> SNOWFLAKES =
      Stream.of("JOIN", "JOIN", "LEFT JOIN")
          .map(
              join ->
                  "(SELECT /*+ BROADCAST(b) */ b.%1$s, a.%2$s, a.rid FROM facts a "
                      + join
                      + " more b ON a.rid = b.rid + 3)")
          .toList();

  /** The same for the small side, with %3$s for its filter. */
  private static final List<String> SMALL_SIDES =
      List.of(
          "(SELECT %1$s, min(%2$s) %2$s, count(*) rid FROM dims WHERE %3$s GROUP BY 1)",
          "(SELECT a.%1$s, b.%2$s, b.rid FROM (SELECT * FROM dims WHERE %3$s) a JOIN dims b ON a.rid = b.rid + 1)",
          "(SELECT b.%1$s, a.%2$s, a.rid FROM (SELECT * FROM dims WHERE %3$s) a LEFT JOIN dims b ON a.rid = b.rid * 2)",
          "(SELECT * FROM dims WHERE %3$s UNION ALL SELECT * FROM more WHERE rid = 77)");

  private final Random random = new Random(SEED * 0x9E3779B97F4A7C15L);
  private final Lake lake =
      new Lake()
          .set("spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED")
          .set("spark.sql.autoBroadcastJoinThreshold", -1)
          .set("spark.sql.ui.explainMode", "simple")
          .set("spark.sql.files.openCostInBytes", 0)
          .set("spark.sql.leafNodeDefaultParallelism", 1)
          .set("spark.sql.ansi.enabled", false)
          .set("spark.skim.joinKeys.shuffles.minScanBytes", 0);
  private final Set<String> pruned = new TreeSet<>();
  private final Map<String, Integer> counts = new TreeMap<>();

  @Test
  void givesTheRowsOfSparksOwnReader() {
    codegen(false);
    lake.view("facts", table(FACT_ROWS, 15)).view("more", table(FACT_ROWS, 40));
    lake.view("dims", table(40, 40));
    List<String> prunable = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      for (Type type : Type.values()) {
        for (Strategy strategy : Strategy.values()) {
          // The first round has every pair, with nothing in the way of the keys.
          if (round == 0 || (type.prunes && random.nextInt(4) > 0)) {
            check(type, strategy, round == 0, LARGE_SIDES);
          }
          if (round == 0 && type.prunes) {
            prunable.add(type + " " + strategy);
          }
        }
      }
    }

    for (int round = 0; round < 3 * ROUNDS; round++) {
      Type type = pick(List.of(Type.INNER, Type.INNER, Type.SEMI, Type.PRESERVED, Type.ANTI));
      check(type, Strategy.BROADCAST, false, SNOWFLAKES);
    }

    System.out.println("Joins of seed " + SEED + ": " + counts);
    // A test that has lost its aim would pass too.
    assertThat(pruned).containsExactlyInAnyOrderElementsOf(prunable);
    assertThat(counts)
        .containsKeys(
            "exactly",
            "a bloom filter",
            "a shuffle",
            "a broadcast",
            "rows dropped",
            "keys in a broadcast");
    assertThat(counts.containsKey("CometSortMergeJoin")).isEqualTo(Lake.hasComet());
    assertThat(counts.containsKey("CometBroadcastHashJoin")).isEqualTo(Lake.hasComet());
  }

  /** Each column ascends through its values from some place on, with a few NULLs and strays. */
  private Path table(int rows, int rowsPerFile) {
    List<String> columns = new ArrayList<>(List.of("int(id) rid"));
    for (ColumnKind kind : COLUMNS) {
      int values = kind.values().size();
      String dice = "pmod(hash(id, %d), 25)".formatted(random.nextInt());
      columns.add(
          "if(%s = 0, NULL, array(%s)[int((id * %d DIV %d + %d + if(%1$s = 1, 3, 0)) %% %3$d)]) %s"
              .formatted(
                  dice,
                  String.join(", ", kind.values()),
                  values,
                  rows,
                  random.nextInt(values),
                  kind.name()));
    }
    return lake.write(
        "SELECT %s FROM range(0, %d, 1, 1)".formatted(String.join(", ", columns), rows),
        rowsPerFile,
        Map.of("parquet.page.row.count.limit", "5", "parquet.page.size.row.check.min", "1"));
  }

  private void codegen(boolean on) {
    lake.set("spark.sql.codegen.wholeStage", on)
        .set("spark.sql.codegen.factoryMode", on ? "CODEGEN_ONLY" : "NO_CODEGEN");
  }

  private void check(Type type, Strategy strategy, boolean plain, List<String> largeSides) {
    ColumnKind key =
        pick(COLUMNS.stream().filter(kind -> !plain || kind.values().size() > 6).toList());
    ColumnKind other = pick(COLUMNS.stream().filter(kind -> !kind.equals(key)).toList());
    int first = random.nextInt(33);
    String filter =
        plain
            ? "rid BETWEEN %d AND %d".formatted(first, first + 5)
            : "rid %% %d = %d".formatted(7 + random.nextInt(9), random.nextInt(7));
    String large = plain || random.nextInt(4) == 0 ? "facts" : pick(largeSides);
    String small =
        plain || random.nextBoolean() ? "(SELECT * FROM dims WHERE %3$s)" : pick(SMALL_SIDES);
    String on =
        equality(key, plain)
            + (plain || random.nextInt(4) > 0 ? "" : " AND " + equality(other, false));
    String query =
        "SELECT %s %s"
            .formatted(
                strategy.hint,
                type.query.formatted(
                    large.formatted(key.name(), other.name()),
                    small.formatted(key.name(), other.name(), filter),
                    on));
    Map<String, Object> settings = new TreeMap<>();
    settings.put(
        "spark.sql.adaptive.autoBroadcastJoinThreshold",
        strategy == Strategy.LATE_BROADCAST ? "500" : "-1");
    settings.put("spark.sql.shuffle.partitions", 1 + random.nextInt(3));
    settings.put("spark.skim.joinKeys.maxRanges", random.nextBoolean() ? 1 : 10_000);
    settings.put("spark.skim.joinKeys.maxBloomBytes", random.nextInt(5) == 0 ? 0 : 1_024);
    settings.forEach(lake::set);
    codegen(random.nextInt(6) == 0);

    String name = "Seed %d: %s%nunder %s".formatted(SEED, query, settings);
    Run skim = Comparison.check(lake, query, Lake.run(lake.truth().sql(query)), name);
    if (skim == null) {
      // The pair still needs its turn.
      check(type, strategy, plain, largeSides);
      return;
    }

    String plan = skim.explain();
    if (plain) {
      SkimScanExec facts =
          skim.nodes("SkimScan").stream()
              .map(SkimScanExec.class::cast)
              .filter(scan -> scan.table().listing().files() > 1)
              .findAny()
              .orElse(null);
      assertThat(facts != null && hasKeys(facts))
          .as("keys in %s%n%s", query, plan)
          .isEqualTo(type.prunes);
    }
    if (skim.nodes("SkimScan").stream().anyMatch(JoinDifferentialTest::hasSkippedByKeys)
        && type.prunes) {
      pruned.add(type + " " + strategy);
    }
    Stream.of(
            "exactly",
            "a bloom filter",
            "a shuffle",
            "a broadcast",
            "CometSortMergeJoin",
            "CometBroadcastHashJoin")
        .filter(plan::contains)
        .forEach(kind -> counts.merge(kind, 1, Integer::sum));
    if (skim.metric("rowsSkippedByKeys") > 0) {
      counts.merge("rows dropped", 1, Integer::sum);
    }
    if (largeSides.equals(SNOWFLAKES)
        && skim.nodes("SkimScan").stream().filter(scan -> hasKeys((SkimScanExec) scan)).count()
            > 1) {
      counts.merge("keys in a broadcast", 1, Integer::sum);
    }
    counts.merge("compared", 1, Integer::sum);
  }

  private static boolean hasKeys(SkimScanExec scan) {
    return scan.filters().stream()
        .anyMatch(filter -> Trees.any(filter, InJoinKeys.class::isInstance));
  }

  private static boolean hasSkippedByKeys(SparkPlan scan) {
    return hasKeys((SkimScanExec) scan)
        && scan.longMetric("numOutputRows").value() < FACT_ROWS * 9 / 10;
  }

  private String equality(ColumnKind kind, boolean plain) {
    String form =
        switch (plain ? 0 : random.nextInt(4)) {
          case 1 -> "CAST(%s AS " + pick(kind.wider()) + ")";
          case 2 -> pick(kind.functions());
          default -> "%s";
        };
    return form.formatted("f." + kind.name())
        + (random.nextInt(3) == 0 ? " <=> " : " = ")
        + form.formatted("d." + kind.name());
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
