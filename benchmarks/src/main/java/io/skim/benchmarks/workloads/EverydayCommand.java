package io.skim.benchmarks.workloads;

import io.skim.benchmarks.data.Shop;
import io.skim.benchmarks.measure.Section;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the chosen sections on the shop's tables, and writes the report. */
@Command(
    name = "everyday",
    sortOptions = false,
    description = "Common queries on a table that nobody sorted, beside Spark, Comet and DuckDB.")
public final class EverydayCommand implements Callable<Integer> {
  enum Part {
    WARM,
    FIRST,
    MEMORY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Option(
      names = "--sections",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: warm.")
  private Set<Part> parts = EnumSet.of(Part.WARM);

  @Mixin private WorkloadOptions options = new WorkloadOptions(2);

  @Override
  public Integer call() throws Exception {
    Map<Part, Section> offered = new EnumMap<>(Part.class);
    parts.forEach(part -> offered.put(part, section(part)));
    return options.run("everyday", offered);
  }

  private Section section(Part part) {
    Shop shop = Shop.in(options.data());
    return switch (part) {
      case WARM -> options.speeds(EverydayQueries.workload(), shop);
      case FIRST -> new FirstSection(options.sessions(shop), options.settings(), options.turns());
      case MEMORY -> new MemorySection(options.sessions(shop), options.turns());
    };
  }
}
