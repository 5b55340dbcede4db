package io.skim.spark.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/**
 * Random queries over random tables give the rows of Spark's own reader, which runs the same query
 * on the same files under the same settings, with no filter pushdown. For a long run, set {@code
 * skim.differential.queries}. A failure names a table's seed: {@code skim.differential.seed} starts
 * from it. {@link PlantedFaults} shows what the short run can find.
 */
class DifferentialTest {
  private static final int QUERIES = Integer.getInteger("skim.differential.queries", 192);
  private static final long FIRST_SEED = Long.getLong("skim.differential.seed", 1);
  private static final int QUERIES_PER_TABLE = 64;
  private static final List<String> ZONES =
      List.of("UTC", "America/Los_Angeles", "America/St_Johns", "Asia/Kolkata");
  private static final List<String> SAVINGS =
      List.of(
          "rowGroupsAnswered",
          "rowGroupsSkipped",
          "rowsSkippedByIndex",
          "rowsSkippedLate",
          "rowsSkippedByKeys",
          "rowsSkippedByThreshold",
          "valuesDecoded",
          "entriesTested",
          "entriesComputed",
          "rowsAggregated");

  /** With these, footers decide all that they can, and a join's keys merge into one range. */
  private static final Map<String, Object> ON_BOUNDS =
      Map.of(
          "spark.sql.adaptive.enabled",
          false,
          "spark.skim.rules.enabled",
          true,
          "spark.skim.footers.maxPerPlan",
          1_000,
          "spark.skim.joinKeys.maxRanges",
          1);

  // How many queries were compared, were refused by Spark, and saved work in each way.
  private final Map<String, Integer> counts = new TreeMap<>();

  @Test
  void givesTheRowsOfSparksOwnReader() {
    for (int table = 0; table * QUERIES_PER_TABLE < QUERIES; table++) {
      checkTable(FIRST_SEED + table);
      System.out.println("Queries up to seed " + (FIRST_SEED + table) + ": " + counts);
    }

    // A test that has lost its aim would pass too.
    int compared = counts.get("compared");
    assertThat(counts.getOrDefault("refused", 0)).isLessThan(compared / 10);
    assertThat(counts.get("skipped rows")).isGreaterThan(compared / 2);
    assertThat(counts).containsKeys(SAVINGS.toArray(String[]::new));
    assertThat(counts.getOrDefault("under Comet", 0) > compared / 10).isEqualTo(Lake.hasComet());
  }

  private void checkTable(long seed) {
    // Neighbouring seeds start alike unless they are spread first.
    Random random = new Random(seed * 0x9E3779B97F4A7C15L);
    Lake lake =
        new Lake()
            .set("spark.sql.shuffle.partitions", 1)
            .set("spark.sql.leafNodeDefaultParallelism", 1)
            .set("spark.sql.ui.explainMode", "simple")
            .set("spark.sql.session.timeZone", ZONES.get(random.nextInt(ZONES.size())))
            .set("spark.skim.indexLocation", Lake.directory());
    codegen(false).forEach(lake::set);
    RandomTable table = new RandomTable(seed, random, lake);
    lake.view("t", reader -> reader.schema(table.schema()), table.path().toString());
    RandomQueries queries = new RandomQueries(random, table);
    for (int i = 0; i < QUERIES_PER_TABLE; i++) {
      if (i == QUERIES_PER_TABLE * 2 / 3) {
        String columns = String.join(", ", table.bloomColumns());
        lake.skim().sql("ANALYZE TABLE t COMPUTE STATISTICS FOR COLUMNS rid, " + columns);
      }
      Map<String, Object> settings = settings(random, i % 4 == 0);
      settings.forEach(lake::set);
      if (random.nextInt(4) == 0) {
        Lake.forgetFooters();
      }
      String query = queries.next();
      String name = "Seed %d, query %d: %s%nunder %s".formatted(seed, i, query, settings);
      compare(lake, table.rows(), query, name);
    }
    ON_BOUNDS.forEach(lake::set);
    for (String query : queries.onBounds()) {
      String name = "Seed %d, on bounds: %s%nunder %s".formatted(seed, query, ON_BOUNDS);
      compare(lake, table.rows(), query, name);
    }
  }

  private static Map<String, Object> settings(Random random, boolean compiled) {
    Map<String, Object> settings = new TreeMap<>(codegen(compiled));
    settings.put("spark.sql.adaptive.enabled", random.nextInt(5) < (Lake.hasComet() ? 4 : 1));
    settings.put("spark.sql.ansi.enabled", random.nextBoolean());
    settings.put("spark.sql.parquet.enableVectorizedReader", random.nextInt(10) > 0);
    settings.put("spark.sql.parquet.columnarReaderBatchSize", random.nextBoolean() ? 50 : 1_024);
    settings.put("spark.sql.files.minPartitionNum", random.nextInt(5) == 0 ? 3 : 1);
    settings.put("spark.sql.files.openCostInBytes", 0);
    settings.put("spark.skim.rules.enabled", random.nextInt(6) > 0);
    settings.put("spark.skim.footers.maxPerPlan", random.nextInt(8) == 0 ? 1 : 1_000);
    settings.put("spark.skim.joinKeys.maxRanges", random.nextInt(4) == 0 ? 1 : 10_000);
    settings.put("spark.skim.decoder.enabled", random.nextInt(8) > 0);
    settings.put("spark.skim.pagePartials.maxBytes", random.nextInt(4) == 0 ? "1" : "16m");
    return settings;
  }

  /**
   * Compiling costs more than these queries do, so one in four is compiled. Both readers get the
   * same mode, as a difference between Spark's interpreter and its generated code is none of
   * skim's.
   */
  private static Map<String, Object> codegen(boolean on) {
    return Map.of(
        "spark.sql.codegen.wholeStage",
        on,
        "spark.sql.codegen.factoryMode",
        on ? "FALLBACK" : "NO_CODEGEN");
  }

  private void compare(Lake lake, int tableRows, String query, String name) {
    Run truth;
    try {
      truth = Lake.run(lake.truth().sql(query));
    } catch (Exception invalidOrOverflows) {
      count("refused", true);
      return;
    }
    Run skim = Comparison.check(lake, query, truth, name);
    if (skim == null) {
      count("refused", true);
      return;
    }
    count("compared", true);
    count("skipped rows", skim.metric("numOutputRows") < tableRows);
    count("under Comet", skim.explain().contains("Comet runs what is above"));
    count("handed over", skim.explain().contains("Comet reads"));
    SAVINGS.forEach(metric -> count(metric, skim.metric(metric) > 0));
  }

  private void count(String what, boolean happened) {
    if (happened) {
      counts.merge(what, 1, Integer::sum);
    }
  }
}
