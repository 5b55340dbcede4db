package io.skim.spark.internal.expression;

import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import java.util.HashMap;
import java.util.Map;

/** Summarizes a scan's columns from footers, alike on the driver and in tasks. For one thread. */
public final class FooterSummaries {
  private final Map<ScanColumn.Data, ColumnSummarizer> summarizers = new HashMap<>();

  /** Summarizes a file's row groups into the containers from {@code first} on. */
  @FunctionalInterface
  public interface Source {
    void rowGroups(Footer footer, Summaries out, int first);
  }

  public ColumnSummarizer summarizer(ScanColumn.Data column) {
    return summarizers.computeIfAbsent(column, data -> new ColumnSummarizer(data.request()));
  }

  /** The source for a column. Footers say nothing of a {@link ScanColumn.FileValue}. */
  public Source of(ScanColumn column) {
    if (column instanceof ScanColumn.Data data) {
      return summarizer(data)::rowGroups;
    }
    return column instanceof ScanColumn.RowIndex
        ? FooterSummaries::rowIndexes
        : (footer, out, first) -> {};
  }

  private static void rowIndexes(Footer footer, Summaries out, int first) {
    long row = 0;
    for (int group = 0; group < footer.rowGroups(); group++) {
      out.setNulls(first + group, 0, footer.rows(group));
      out.setMin(first + group, row, true);
      row += footer.rows(group);
      out.setMax(first + group, row - 1, true);
    }
  }
}
