package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.MarkdownTable;
import java.util.List;

/** One section of the report. It has speeds if a chart can show it. */
public record Findings(
    String title, String note, MarkdownTable table, List<Outcome> outcomes, List<Speeds> speeds) {

  public String markdown() {
    return "## %s\n\n%s\n\n%s\n".formatted(title, note, table);
  }
}
