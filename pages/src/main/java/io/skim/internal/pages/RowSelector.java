package io.skim.internal.pages;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Pruner;
import io.skim.internal.filters.RowSelection;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterStatistics;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ScanFilter;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * Selects the rows of a file's row groups that may pass a filter, by all that is stored beside
 * them: statistics first, then the page index, bloom filters and dictionaries. This is the list of
 * a task's sources of statistics.
 */
public final class RowSelector {
  /** Which sources may be used. */
  public record Switches(
      boolean statistics, boolean pageIndex, boolean bloomFilters, boolean dictionaries) {}

  private final ScanFilter filter;
  private final Switches use;
  private final FooterStatistics statistics;
  private final Footer footer;
  private final Pruner byFooter;

  public RowSelector(ScanFilter filter, Switches use, FooterStatistics statistics, Footer footer) {
    this.filter = filter;
    this.use = use;
    this.statistics = statistics;
    this.footer = footer;
    RowGroups groups = new RowGroups(new int[1], new Footer[] {footer});
    this.byFooter =
        new Pruner(
            groups.size(),
            filter::kind,
            use.statistics() ? List.of(statistics.of(groups)) : List.of());
  }

  /** The predicate, less the tests that the footer settles for a row group. */
  public Predicate undecided(Predicate predicate, int group) {
    return byFooter.undecided(predicate, group);
  }

  /** The rows of a row group that may pass what is {@link #undecided} for it. */
  public RowSelection select(ParquetFile.Group place, RowGroup group, Predicate undecided) {
    RowSelection all = RowSelection.all(group.rows());
    Map<Integer, Optional<PageStatistics>> pages = new HashMap<>();
    RowSelection rows =
        undecided.fold(
            verdict -> verdict == Verdict.NONE ? RowSelection.NONE : all,
            test ->
                filter.columns().get(test.column()) instanceof ScanColumn.RowIndex
                    ? byRowIndex(test.match().may().keys(), place)
                    : pages
                        .computeIfAbsent(
                            test.column(), column -> pagesOf(column, place.number(), group))
                        .map(known -> known.select(test))
                        .orElse(all),
            RowSelection::and,
            RowSelection::or);
    if (rows.isEmpty()) {
      return rows;
    }
    ChunkLookups lookups = new ChunkLookups(filter, statistics, footer, place.number(), group);
    List<StatisticsSource> sources = new ArrayList<>(List.of(byFooter.only(place.number())));
    if (use.bloomFilters()) {
      sources.add(lookups.bloomFilters());
    }
    if (use.dictionaries()) {
      sources.add(lookups.dictionaries());
    }
    if (new Pruner(1, filter::kind, sources)
        .failing(undecided, BitSet.valueOf(new long[] {1}))
        .get(0)) {
      rows = RowSelection.NONE;
    }
    return rows.count() < all.count() && lookups.foundContradiction() ? all : rows;
  }

  /**
   * Whether a chunk's dictionary can be believed to hold all its values, where the footer says so.
   *
   * @param column its number in the filter, or negative if it has no statistics to check it by
   */
  public boolean believesDictionary(int column, ParquetFile.Group place, RowGroup group) {
    ChunkLookups lookups = new ChunkLookups(filter, statistics, footer, place.number(), group);
    boolean checkable = column >= 0 && lookups.dictionary(column) != null;
    return checkable ? !lookups.foundContradiction() : footer.writer().isChecked();
  }

  private Optional<PageStatistics> pagesOf(int column, int number, RowGroup group) {
    ColumnSummarizer stored = use.pageIndex() ? statistics.summarizer(column) : null;
    Summaries chunk = byFooter.summaries(column);
    boolean bounded = chunk.min(number) != null && chunk.max(number) != null;
    return Optional.ofNullable(
        stored == null ? null : PageStatistics.read(stored, footer, number, group, bounded));
  }

  private static RowSelection byRowIndex(KeySet indexes, ParquetFile.Group place) {
    long first = place.firstRow();
    KeySet here = indexes.within(Key.of(first), Key.of(first + place.rows()));
    RowSelection.Builder rows = new RowSelection.Builder();
    for (int range = 0; range < here.ranges(); range++) {
      rows.add(
          ((Key.Num) here.start(range)).value() - first,
          ((Key.Num) Objects.requireNonNull(here.end(range))).value() - first);
    }
    return rows.build();
  }
}
