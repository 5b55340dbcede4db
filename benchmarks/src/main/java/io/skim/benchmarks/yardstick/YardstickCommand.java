package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Lake;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.RunOptions;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Report;
import io.skim.benchmarks.measure.Section;
import io.skim.benchmarks.measure.Selection;
import io.skim.benchmarks.measure.Turns;
import java.time.Duration;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the chosen sections of the yardstick, and writes the report and the chart. */
@Command(
    name = "yardstick",
    sortOptions = false,
    description = "skim beside Spark's two readers, Iceberg and Comet, against its targets.")
public final class YardstickCommand implements Callable<Integer> {
  enum Part {
    FILES,
    WARM,
    COLD,
    SCALE,
    GROWTH,
    BYTES;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--sections",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<Part> parts = EnumSet.allOf(Part.class);

  @Mixin private Selection selection = new Selection();

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Timed runs of each query by each reader. Default: ${DEFAULT-VALUE}.")
  private int repeats = 7;

  @Option(
      names = "--warm-up",
      paramLabel = "SECONDS",
      description = "Untimed runs before those, at least one. Default: ${DEFAULT-VALUE}.")
  private int warmUpSeconds = 3;

  @Mixin private RunOptions options = new RunOptions();

  @Override
  public Integer call() throws Exception {
    if (repeats < 1 || warmUpSeconds < 0) {
      throw new BenchmarkException("Cannot run: --repeats starts at 1, and --warm-up at 0.");
    }
    Map<Part, Section> offered = new EnumMap<>(Part.class);
    parts.forEach(part -> offered.put(part, section(part)));
    if (selection.listOnly()) {
      System.out.println(Selection.list(offered));
      return 0;
    }
    List<Section> sections = selection.among(offered);
    options.prepare();
    try (EmbeddedSpark spark =
        new EmbeddedSpark(selection.readersOf(sections), options.settings())) {
      Report report = Report.measure("yardstick", spark, sections, selection, options);
      List<Findings> drawn =
          report.findings().stream().filter(found -> !found.speeds().isEmpty()).toList();
      if (!drawn.isEmpty()) {
        options.write(
            "yardstick.svg", Chart.draw(drawn, spark.describe() + ". Median of " + repeats + "."));
      }
      return options.exitStatus(report.missed() == 0);
    }
  }

  private Section section(Part part) {
    Lake lake = Lake.in(options.data(), Lake.FULL_DAYS);
    Turns turns = new Turns(repeats, 1, Duration.ofSeconds(warmUpSeconds));
    return switch (part) {
      case FILES -> new FilesSection(lake);
      case WARM -> new WarmSection(lake, turns);
      case COLD -> new ColdSection(lake, turns);
      case SCALE -> new ScaleSection(options.data(), turns);
      case GROWTH -> new GrowthSection(options.data(), turns);
      case BYTES -> new BytesSection(options.data());
    };
  }
}
