package io.skim.internal.footer.index;

import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * What the index knows that footers do not: the bounds of INT96 columns, and bloom filters.
 *
 * @param entries the index's entry for a file, by the file's number in the listing
 * @param probes whether bloom filters may be asked
 * @param shiftsInt96 whether Spark shifts the values of other writers by the session's time zone
 */
public record IndexStatistics(
    List<ScanColumn> columns,
    RowGroups groups,
    IntFunction<@Nullable IndexedFile> entries,
    BloomProbe blooms,
    boolean probes,
    boolean shiftsInt96)
    implements StatisticsSource {
  /** An entry counts only if it was made from the very footer that the plan has for the file. */
  private @Nullable IndexedFile entry(int slot) {
    IndexedFile entry = entries.apply(groups.file(slot));
    Footer footer = groups.footer(slot);
    return entry != null && footer != null && entry.isOf(footer) ? entry : null;
  }

  @Override
  public void summarize(int column, Summaries out) {
    if (!(columns.get(column) instanceof ScanColumn.Data data)
        || data.type().family() != ValueType.Family.TIMESTAMP) {
      return;
    }
    ColumnSummarizer summarizer = new ColumnSummarizer(data.request());
    for (int slot = 0; slot < groups.slots(); slot++) {
      IndexedFile entry = entry(slot);
      if (entry == null
          || (shiftsInt96 && !entry.footer().writer().createdBy().startsWith("parquet-mr"))) {
        continue;
      }
      int leaf = summarizer.leaf(entry.footer());
      for (int group = 0;
          !entry.measured().isEmpty() && group < entry.footer().rowGroups();
          group++) {
        IndexedFile.Measured measured = entry.measured().get(new IndexedFile.Chunk(leaf, group));
        int at = groups.firstGroup(slot) + group;
        if (measured != null) {
          out.setNulls(at, measured.nulls(), groups.rows(at));
          if (measured.nulls() < groups.rows(at)) {
            out.setMin(at, measured.min(), true);
            out.setMax(at, measured.max(), true);
          }
        }
      }
    }
  }

  @Override
  public boolean canLookUp(int column) {
    return probes
        && columns.get(column) instanceof ScanColumn.Data data
        && blooms.covers(data.request());
  }

  @Override
  public BitSet lacking(int column, KeySet keys, BitSet containers) {
    ColumnRequest request = ((ScanColumn.Data) columns.get(column)).request();
    int[] slots = containers.stream().map(groups::slotOf).distinct().toArray();
    BitSet files = blooms.lacking(request, keys, slots, this::entry);
    BitSet lacking = new BitSet();
    containers.stream().filter(group -> files.get(groups.slotOf(group))).forEach(lacking::set);
    return lacking;
  }
}
