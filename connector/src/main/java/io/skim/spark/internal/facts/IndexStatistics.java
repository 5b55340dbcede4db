package io.skim.spark.internal.facts;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.facts.index.IndexView;
import java.util.BitSet;
import java.util.List;

/** What the index knows that footers do not: the bounds of INT96 columns, and bloom filters. */
record IndexStatistics(IndexView index, List<ScanColumn> columns, RowGroups groups)
    implements StatisticsSource {
  @Override
  public void summarize(int column, Summaries out) {
    if (columns.get(column) instanceof ScanColumn.Data data
        && data.type().family() == ValueType.Family.TIMESTAMP) {
      ColumnSummarizer summarizer = new ColumnSummarizer(data.request());
      for (int slot = 0; slot < groups.slots(); slot++) {
        Footer footer = groups.footer(slot);
        if (footer != null) {
          index.addMeasured(groups.file(slot), footer, summarizer, out, groups.firstGroup(slot));
        }
      }
    }
  }

  @Override
  public boolean canLookUp(int column) {
    return columns.get(column) instanceof ScanColumn.Data data
        && index.hasBloomFilters(data.request());
  }

  @Override
  public BitSet lacking(int column, KeySet keys, BitSet containers) {
    BitSet files =
        index.lacking(
            ((ScanColumn.Data) columns.get(column)).request(),
            new Domain(keys, false),
            containers.stream().map(groups::fileOf).distinct().toArray());
    BitSet lacking = new BitSet();
    containers.stream().filter(group -> files.get(groups.fileOf(group))).forEach(lacking::set);
    return lacking;
  }
}
