package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.Reader;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;

/** The options that choose among the rows and the readers of some sections. */
public final class Selection {
  @Option(
      names = {"--rows", "--queries"},
      split = ",",
      paramLabel = "NAME",
      description = "Only the queries of these names. Default: all.")
  private List<String> rows = new ArrayList<>();

  @Option(
      names = "--readers",
      split = ",",
      paramLabel = "NAME",
      description = "Such as spark,skim. Default: all.")
  private Set<Reader> readers = EnumSet.noneOf(Reader.class);

  @Option(names = "--list", description = "Show the names of the queries and the readers.")
  private boolean listOnly;

  public boolean listOnly() {
    return listOnly;
  }

  /** A line for each section, under its name on the command line. */
  public static String list(Map<?, Section> offered) {
    return offered.entrySet().stream()
        .map(
            each ->
                "%s %s: %s"
                    .formatted(
                        each.getKey(),
                        each.getValue().readers(),
                        String.join(", ", each.getValue().rowNames())))
        .collect(Collectors.joining("\n"));
  }

  /** The sections that have a chosen row for a chosen reader. */
  public List<Section> among(Map<?, Section> offered) {
    Collection<Section> all = offered.values();
    for (String row : rows) {
      if (all.stream().noneMatch(section -> section.rowNames().contains(row))) {
        throw new BenchmarkException(
            "Cannot find a row named '%s'. There are:\n%s".formatted(row, list(offered)));
      }
    }
    for (Reader reader : readers) {
      if (all.stream().noneMatch(section -> section.readers().contains(reader))) {
        throw new BenchmarkException(
            "Cannot run any section with the reader %s. There are:\n%s"
                .formatted(reader, list(offered)));
      }
    }
    List<Section> sections =
        all.stream()
            .filter(section -> section.rowNames().stream().anyMatch(this::hasRow))
            .filter(section -> !readersOf(List.of(section)).isEmpty())
            .toList();
    if (sections.isEmpty()) {
      throw new BenchmarkException(
          "Cannot run %s with only the readers %s. Add skim.".formatted(rows, readers));
    }
    return sections;
  }

  /** The chosen readers that take part in any of the sections. */
  public List<Reader> readersOf(List<Section> sections) {
    return sections.stream()
        .flatMap(section -> section.readers().stream())
        .filter(reader -> readers.isEmpty() || readers.contains(reader))
        .distinct()
        .toList();
  }

  boolean hasRow(String row) {
    return rows.isEmpty() || rows.contains(row);
  }
}
