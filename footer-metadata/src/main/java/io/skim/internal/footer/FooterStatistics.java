package io.skim.internal.footer;

import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Summarizes a scan's columns from footers, alike on the driver and in tasks. It remembers where
 * each column is in each schema, so use one for many files. For one thread.
 */
public final class FooterStatistics {
  private final List<ScanColumn> columns;
  private final Map<Integer, ColumnSummarizer> summarizers = new HashMap<>();

  public FooterStatistics(List<ScanColumn> columns) {
    this.columns = columns;
  }

  /** What reads a stored column's statistics, or null if the column is not stored. */
  public @Nullable ColumnSummarizer summarizer(int column) {
    return columns.get(column) instanceof ScanColumn.Data data
        ? summarizers.computeIfAbsent(column, absent -> new ColumnSummarizer(data.request()))
        : null;
  }

  /** What the footers of some row groups say of them. */
  public StatisticsSource of(RowGroups groups) {
    return new StatisticsSource() {
      @Override
      public void summarize(int column, Summaries out) {
        ColumnSummarizer stored = summarizer(column);
        for (int slot = 0; slot < groups.slots(); slot++) {
          Footer footer = groups.footer(slot);
          if (footer != null && stored != null) {
            stored.rowGroups(footer, out, groups.firstGroup(slot));
          } else if (footer != null && columns.get(column) instanceof ScanColumn.RowIndex) {
            rowIndexes(footer, out, groups.firstGroup(slot));
          }
        }
      }
    };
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
