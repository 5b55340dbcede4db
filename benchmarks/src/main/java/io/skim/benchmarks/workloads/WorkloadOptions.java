package io.skim.benchmarks.workloads;

import io.skim.benchmarks.data.Tables;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.RunOptions;
import io.skim.benchmarks.measure.Report;
import io.skim.benchmarks.measure.Section;
import io.skim.benchmarks.measure.Selection;
import io.skim.benchmarks.measure.Turns;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that the everyday and TPC-H commands share, and a run under them. */
final class WorkloadOptions {
  @Mixin private Selection selection = new Selection();

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Timed runs of each query by each reader. Default: ${DEFAULT-VALUE}.")
  private int repeats = 3;

  @Option(
      names = "--warm-ups",
      paramLabel = "N",
      description = "Untimed runs before those. Default: ${DEFAULT-VALUE}.")
  private int warmUps;

  @Option(
      names = "--set",
      paramLabel = "KEY=VALUE",
      description = "A session setting, for skim alone. May be repeated.")
  private Map<String, String> skimSettings = new LinkedHashMap<>();

  @Option(
      names = "--plan",
      description = "Print skim's executed plan of each warm query, from one more run.")
  private boolean showPlans;

  @Mixin private RunOptions options = new RunOptions();

  WorkloadOptions(int defaultWarmUps) {
    warmUps = defaultWarmUps;
  }

  Path data() {
    return options.data();
  }

  Turns turns() {
    if (repeats < 1 || warmUps < 0) {
      throw new BenchmarkException("Cannot run: --repeats starts at 1, and --warm-ups at 0.");
    }
    return new Turns(repeats, warmUps, Duration.ZERO);
  }

  /** The settings of every reader. */
  Map<String, String> settings() {
    Map<String, String> settings = new HashMap<>(Map.of("spark.sql.shuffle.partitions", "4"));
    settings.putAll(options.settings());
    return settings;
  }

  Sessions sessions(Tables tables) {
    return new Sessions(tables, skimSettings);
  }

  Section speeds(Workload workload, Tables tables) {
    return new SpeedSection(workload, sessions(tables), turns(), showPlans);
  }

  /** Runs what was chosen of the sections, and gives the exit status. */
  int run(String name, Map<?, Section> offered) throws Exception {
    if (selection.listOnly()) {
      System.out.println(Selection.list(offered));
      return 0;
    }
    List<Section> sections = selection.among(offered);
    options.prepare();
    try (EmbeddedSpark spark = new EmbeddedSpark(selection.readersOf(sections), settings())) {
      return options.exitStatus(
          Report.measure(name, spark, sections, selection, options).missed() == 0);
    }
  }
}
