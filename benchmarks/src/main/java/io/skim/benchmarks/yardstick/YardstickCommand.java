package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Lake;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.RunOptions;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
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

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "NAME",
      description = "Only the queries of these names. Default: all.")
  private List<String> rows = new ArrayList<>();

  @Option(names = "--list", description = "Show the names of the rows.")
  private boolean list;

  @Option(
      names = "--readers",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: all.")
  private Set<Reader> readers = EnumSet.allOf(Reader.class);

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
    if (list) {
      System.out.println(rowNames());
      return 0;
    }
    List<Section> sections = sections();
    options.prepare();
    List<Reader> needed = sections.stream().flatMap(s -> readersOf(s).stream()).toList();
    try (EmbeddedSpark spark = new EmbeddedSpark(needed, options.settings())) {
      for (Section section : sections) {
        section.generate(spark);
      }
      if (options.generateOnly()) {
        return 0;
      }
      List<Findings> findings = options.profiled(() -> measure(spark, sections));
      return report(findings, spark.describe());
    }
  }

  private List<Findings> measure(EmbeddedSpark spark, List<Section> sections) throws IOException {
    List<Findings> findings = new ArrayList<>();
    for (Section section : sections) {
      Findings found = section.measure(spark, readersOf(section), this::chosen);
      System.out.print(found.markdown());
      findings.add(found);
    }
    return findings;
  }

  private int report(List<Findings> findings, String machine) throws IOException {
    List<Outcome> judged =
        findings.stream()
            .flatMap(found -> found.outcomes().stream())
            .filter(outcome -> outcome != Outcome.NOT_MEASURED)
            .toList();
    long missed = judged.stream().filter(outcome -> outcome == Outcome.MISSED).count();
    String summary = "%s. Targets missed: %d of %d.\n".formatted(machine, missed, judged.size());
    System.out.print(summary);
    options.write(
        "yardstick.md",
        findings.stream().map(Findings::markdown).collect(Collectors.joining()) + summary);
    List<Findings> drawn = findings.stream().filter(found -> !found.speeds().isEmpty()).toList();
    if (!drawn.isEmpty()) {
      options.write("yardstick.svg", Chart.draw(drawn, machine + ". Median of " + repeats + "."));
    }
    return options.exitStatus(missed == 0);
  }

  /** The chosen sections that have a chosen row for a chosen reader. */
  private List<Section> sections() {
    List<Section> all = parts.stream().sorted().map(this::section).toList();
    for (String row : rows) {
      if (all.stream().noneMatch(section -> section.rowNames().contains(row))) {
        throw new BenchmarkException(
            "Cannot find a row named '%s'. There are:\n%s".formatted(row, rowNames()));
      }
    }
    List<Section> sections =
        all.stream()
            .filter(section -> section.rowNames().stream().anyMatch(this::chosen))
            .filter(section -> !readersOf(section).isEmpty())
            .toList();
    if (sections.isEmpty()) {
      throw new BenchmarkException(
          "Cannot run %s with only the readers %s. Add skim.".formatted(parts, readers));
    }
    return sections;
  }

  private Section section(Part part) {
    Lake lake = Lake.in(options.data(), Lake.FULL_DAYS);
    Turns turns = new Turns(repeats, Duration.ofSeconds(warmUpSeconds));
    return switch (part) {
      case FILES -> new FilesSection(lake);
      case WARM -> new WarmSection(lake, turns);
      case COLD -> new ColdSection(lake, turns);
      case SCALE -> new ScaleSection(options.data(), turns);
      case GROWTH -> new GrowthSection(options.data(), turns);
      case BYTES -> new BytesSection(options.data());
    };
  }

  private String rowNames() {
    return parts.stream()
        .map(part -> part + ": " + String.join(", ", section(part).rowNames()))
        .collect(Collectors.joining("\n"));
  }

  private boolean chosen(String row) {
    return rows.isEmpty() || rows.contains(row);
  }

  private List<Reader> readersOf(Section section) {
    return section.readers().stream().filter(readers::contains).toList();
  }
}
