package io.skim.internal.pages;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Pruner;
import io.skim.internal.filters.RowSelection;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import java.util.List;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** What the page index says of the pages of one column chunk. */
record PageStatistics(Summaries pages, OffsetIndex offsets, long rows) implements StatisticsSource {
  /**
   * Reads a column's page index, and gives null if it has none that can be believed or can help.
   *
   * @param bounded whether the footer has both bounds, so that the index of one page says no more
   */
  static @Nullable PageStatistics read(
      ColumnSummarizer column, Footer footer, int number, RowGroup group, boolean bounded) {
    int leaf = column.leaf(footer);
    OffsetIndex offsets =
        leaf >= 0 && group.hasPageIndex(leaf) && !(bounded && group.isOnePage(leaf))
            ? group.offsetIndex(leaf)
            : null;
    if (offsets == null || (bounded && offsets.getPageCount() == 1)) {
      return null;
    }
    ColumnIndex bounds = group.columnIndex(leaf);
    Summaries pages = bounds == null ? null : column.pages(footer, number, bounds, offsets);
    return pages == null ? null : new PageStatistics(pages, offsets, group.rows());
  }

  @Override
  public void summarize(int column, Summaries out) {
    out.copy(pages, 0);
  }

  /** The rows of the pages in which a test of the column may pass. */
  RowSelection select(Predicate.Leaf test) {
    Verdicts verdicts = new Pruner(pages.size(), column -> pages.kind(), List.of(this)).judge(test);
    RowSelection.Builder selected = new RowSelection.Builder();
    for (int page = 0; page < verdicts.size(); page++) {
      if (verdicts.get(page) != Verdict.NONE) {
        selected.add(offsets.getFirstRowIndex(page), offsets.getLastRowIndex(page, rows) + 1);
      }
    }
    return selected.build();
  }
}
