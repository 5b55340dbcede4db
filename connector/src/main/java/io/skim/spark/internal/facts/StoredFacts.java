package io.skim.spark.internal.facts;

import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ScanFilter;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.facts.index.IndexView;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.jspecify.annotations.Nullable;

/** The facts of a listing as they are stored: in the index, in the cache, and in the files. */
public final class StoredFacts implements Facts {
  /** About what the statistics of one column chunk take in the cache. */
  private static final int CHUNK_BYTES = 32;

  /**
   * A table's statistics are kept whole if they take at most one part in this many of the cache.
   */
  private static final int CACHE_SHARE = 2;

  private final HadoopFsRelation relation;
  private final Listing listing;
  private final Settings settings;
  private final Supplier<Storage> storage;

  public StoredFacts(
      HadoopFsRelation relation, Listing listing, Settings settings, Supplier<Storage> storage) {
    this.relation = relation;
    this.listing = listing;
    this.settings = settings;
    this.storage = storage;
  }

  @Override
  public View open(List<ScanColumn> columns, int[] files) {
    return new Opened(columns, files);
  }

  private final class Opened implements View {
    private final List<ScanColumn> columns;
    private final FooterStore store;
    private final Selection selection;
    private final List<ColumnSummarizer> readers;
    private final @Nullable IndexView index;

    Opened(List<ScanColumn> columns, int[] files) {
      List<ColumnRequest> needed = ScanFilter.requests(columns);
      long budget = settings.number(Setting.CACHE_BYTES) / CACHE_SHARE;
      long spare = budget / CHUNK_BYTES / Math.max(listing.files(), 1);
      this.columns = columns;
      this.store =
          new FooterStore(
              relation.sparkSession().sparkContext(),
              storage.get(),
              settings,
              listing.cacheScope());
      this.selection = new Selection(needed, (int) Math.min(spare, Integer.MAX_VALUE));
      this.readers = needed.stream().map(ColumnSummarizer::new).toList();
      this.index = IndexView.open(relation, listing, settings, storage.get(), needed, files);
    }

    @Override
    public @Nullable Footer known(int file) {
      Footer indexed = index == null ? null : index.footer(file);
      Footer known = indexed != null ? indexed : store.known(listing.file(file));
      for (ColumnSummarizer reader : readers) {
        if (known == null || !reader.isCoveredBy(known)) {
          return null;
        }
      }
      return known;
    }

    @Override
    public @Nullable Footer[] fetch(int[] files) {
      return store.fetch(Arrays.stream(files).mapToObj(listing::file).toList(), selection);
    }

    @Override
    public List<StatisticsSource> sources(RowGroups groups) {
      return index == null ? List.of() : List.of(new IndexStatistics(index, columns, groups));
    }

    @Override
    public boolean isIndexed(int file) {
      return index != null && index.footer(file) != null;
    }

    @Override
    public boolean hasBloomFilters(int column) {
      return index != null
          && columns.get(column) instanceof ScanColumn.Data data
          && index.hasBloomFilters(data.request());
    }
  }
}
