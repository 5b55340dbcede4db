package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.RunOptions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the sections of one run found. */
public record Report(List<Findings> findings) {

  /**
   * Generates the tables, prints each section as it ends, and writes them all to {@code name.md}.
   * The report is empty if the options ask for the tables alone.
   */
  public static Report measure(
      String name,
      EmbeddedSpark spark,
      List<Section> sections,
      Selection selection,
      RunOptions options)
      throws Exception {
    for (Section section : sections) {
      section.generate(spark);
    }
    if (options.generateOnly()) {
      return new Report(List.of());
    }
    Report report = options.profiled(() -> measure(spark, sections, selection));
    String summary =
        "%s. Targets missed: %d of %d.\n"
            .formatted(spark.describe(), report.missed(), report.judged().count());
    System.out.print(summary);
    options.write(
        name + ".md",
        report.findings.stream().map(Findings::markdown).collect(Collectors.joining()) + summary);
    return report;
  }

  private static Report measure(EmbeddedSpark spark, List<Section> sections, Selection selection)
      throws IOException {
    List<Findings> findings = new ArrayList<>();
    for (Section section : sections) {
      Findings found =
          section.measure(spark, selection.readersOf(List.of(section)), selection::hasRow);
      System.out.print(found.markdown());
      findings.add(found);
    }
    return new Report(findings);
  }

  public long missed() {
    return judged().filter(outcome -> outcome == Outcome.MISSED).count();
  }

  private Stream<Outcome> judged() {
    return findings.stream()
        .flatMap(found -> found.outcomes().stream())
        .filter(outcome -> outcome != Outcome.NOT_MEASURED);
  }
}
