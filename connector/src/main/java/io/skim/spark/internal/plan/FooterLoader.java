package io.skim.spark.internal.plan;

import io.skim.internal.filters.Predicate;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.ScanFilter;
import io.skim.spark.internal.facts.FooterStore;
import io.skim.spark.internal.facts.index.IndexView;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The footers that one plan has of its files: those that were indexed or cached, and those it then
 * fetches.
 */
final class FooterLoader {
  /** About what the statistics of one column chunk take in the cache. */
  private static final int CHUNK_BYTES = 32;

  /**
   * A table's statistics are kept whole if they take at most one part in this many of the cache.
   */
  private static final int CACHE_SHARE = 2;

  private final ScanRequest request;
  private final ScanColumns columns;
  private final Predicate predicate;
  private final int[] files;
  private final FooterStore store;
  private final Selection selection;
  private final @Nullable IndexView index;
  private final @Nullable Footer[] footers;
  private final BitSet tried = new BitSet();
  private int fetched;

  FooterLoader(ScanRequest request, ScanColumns columns, Predicate predicate, int[] files) {
    this.request = request;
    this.columns = columns;
    this.predicate = predicate;
    this.files = files;
    this.store = request.source().footers();
    this.footers = new Footer[files.length];
    Listing listing = request.source().listing();
    List<ColumnRequest> needed = ScanFilter.requests(columns.list());
    long budget = request.source().settings().number(Setting.CACHE_BYTES) / CACHE_SHARE;
    long spare = budget / CHUNK_BYTES / Math.max(listing.files(), 1);
    this.selection = new Selection(needed, (int) Math.min(spare, Integer.MAX_VALUE));

    ColumnSummarizer[] readers =
        needed.stream().map(ColumnSummarizer::new).toArray(ColumnSummarizer[]::new);
    this.index = IndexView.open(request.source(), needed, files);
    for (int slot = 0; slot < files.length; slot++) {
      Footer indexed = index == null ? null : index.footer(files[slot]);
      Footer known = indexed != null ? indexed : store.known(listing.file(files[slot]));
      if (known != null && covers(known, readers)) {
        footers[slot] = known;
        tried.set(slot);
      }
    }
  }

  private static boolean covers(Footer footer, ColumnSummarizer[] readers) {
    for (ColumnSummarizer reader : readers) {
      if (!reader.isCoveredBy(footer)) {
        return false;
      }
    }
    return true;
  }

  int slots() {
    return files.length;
  }

  /** How many footers are neither at hand nor tried. */
  int missing() {
    return files.length - tried.cardinality();
  }

  int fetched() {
    return fetched;
  }

  boolean isIndexed(int slot) {
    return index != null && index.footer(files[slot]) != null;
  }

  boolean hasBloomFilters(int column) {
    return index != null
        && columns.get(column) instanceof ScanColumn.Data data
        && index.hasBloomFilters(data.request());
  }

  /** Judges some of the files, after fetching those of their footers that are missing. */
  RowGroups fetch(int[] slots) {
    Listing listing = request.source().listing();
    int[] wanted = Arrays.stream(slots).filter(slot -> !tried.get(slot)).toArray();
    List<FileVersion> versions =
        Arrays.stream(wanted).mapToObj(slot -> listing.file(files[slot])).toList();
    @Nullable Footer[] found = store.fetch(versions, selection);
    for (int i = 0; i < wanted.length; i++) {
      footers[wanted[i]] = found[i];
      tried.set(wanted[i]);
    }
    fetched += wanted.length;
    @Nullable Footer[] chosen = new Footer[slots.length];
    Arrays.setAll(chosen, i -> footers[slots[i]]);
    return new RowGroups(
        request,
        columns,
        Arrays.stream(slots).map(slot -> files[slot]).toArray(),
        chosen,
        predicate,
        index);
  }

  RowGroups fetchAll() {
    return missing() == 0 ? atHand() : fetch(IntStream.range(0, files.length).toArray());
  }

  /** Judges all the files by the footers at hand. */
  RowGroups atHand() {
    return new RowGroups(request, columns, files, footers, predicate, index);
  }
}
