package io.skim.spark.internal.plan;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Pruner;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterStatistics;
import io.skim.internal.footer.RowGroups;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.listing.Listing;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Judges row groups for one plan. This is the list of the driver's sources of statistics. */
record GroupJudge(
    Listing listing, ScanColumns columns, Predicate predicate, boolean ignoresBadFiles) {
  /** Judges files by their partition values, names, sizes and times alone. */
  Candidates byListing(int[] files) {
    return judge(new RowGroups(files, new Footer[files.length]), List.of());
  }

  /** A loader that judges files by their footers and the index too. */
  FooterLoader loader(Facts facts, int[] files) {
    return loader(facts.open(columns.list(), files, columns.schema().data().size()), files);
  }

  FooterLoader loader(Facts.View view, int[] files) {
    FooterStatistics footers = new FooterStatistics(columns.list());
    return new FooterLoader(
        view,
        files,
        groups ->
            judge(
                groups,
                Stream.concat(Stream.of(footers.of(groups)), view.sources(groups).stream())
                    .toList()));
  }

  private Candidates judge(RowGroups groups, List<StatisticsSource> stored) {
    List<StatisticsSource> sources = new ArrayList<>(stored);
    sources.add(0, new FileValues(listing, columns.schema()).of(groups, columns));
    return new Candidates(
        groups, new Pruner(groups.size(), columns::kind, sources), predicate, ignoresBadFiles);
  }
}
