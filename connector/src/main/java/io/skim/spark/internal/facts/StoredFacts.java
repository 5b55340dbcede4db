package io.skim.spark.internal.facts;

import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ScanFilter;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.index.BloomProbe;
import io.skim.internal.footer.index.IndexStatistics;
import io.skim.internal.footer.index.IndexedFile;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.facts.cache.FooterStore;
import io.skim.spark.internal.facts.index.IndexPlaces;
import io.skim.spark.internal.facts.index.LoadedIndex;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.Storage;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The facts of a listing as they are stored: in the index, in the cache, and in the files. */
public record StoredFacts(
    HadoopFsRelation relation, Listing listing, Settings settings, Supplier<Storage> storage)
    implements Facts {
  /** About what the statistics of one column chunk take in the cache. */
  private static final int CHUNK_BYTES = 32;

  /** All columns' statistics are kept if they take at most one part in this many of the cache. */
  private static final int CACHE_SHARE = 2;

  @Override
  public View open(List<ScanColumn> columns, int[] files, int columnsRead) {
    return new Opened(columns, files, columnsRead);
  }

  private final class Opened implements View {
    private final SQLConf session = relation.sparkSession().sessionState().conf();
    private final FanOut fanOut = new FanOut(relation.sparkSession()::sparkContext, storage.get());
    private final List<ScanColumn> columns;
    private final List<ColumnSummarizer> readers;
    private final FooterStore store;
    private final @Nullable BloomProbe blooms;
    private final @Nullable Coverage coverage;
    // By the file's number in the listing.
    private final @Nullable IndexedFile[] indexed = new IndexedFile[listing.files()];

    Opened(List<ScanColumn> columns, int[] files, int columnsRead) {
      List<ColumnRequest> needed = ScanFilter.requests(columns);
      long budget = settings.number(Setting.CACHE_BYTES) / CACHE_SHARE;
      long spare = Math.min(budget / CHUNK_BYTES / Math.max(listing.files(), 1), Integer.MAX_VALUE);
      CaseInsensitiveStringMap options = Settings.options(relation);
      FactCache cache = FactCache.of(fanOut.storage(), session, options);
      LoadedIndex index =
          Settings.isOn(Setting.INDEX, session, options)
              ? LoadedIndex.of(
                  IndexPlaces.of(relation.location(), options, session),
                  fanOut.storage().conf(),
                  cache)
              : null;
      this.columns = columns;
      this.readers = needed.stream().map(ColumnSummarizer::new).toList();
      this.store = new FooterStore(fanOut, cache, listing, new Selection(needed, (int) spare));
      long maxOnDriver = settings.number(Setting.MAX_DRIVER_BLOOM_BYTES);
      this.blooms = index == null ? null : index.blooms(fanOut, maxOnDriver, columnsRead);
      List<@Nullable IndexedFile> entries =
          index == null ? List.of() : index.find(versions(files), needed);
      for (int i = 0; i < entries.size(); i++) {
        indexed[files[i]] = entries.get(i);
      }
      this.coverage =
          index == null ? null : new Coverage(Collections.frequency(entries, null), files.length);
    }

    private List<FileVersion> versions(int[] files) {
      return Arrays.stream(files).mapToObj(listing::file).toList();
    }

    @Override
    public @Nullable Footer known(int file) {
      FileVersion version = listing.file(file);
      IndexedFile entry = indexed[file];
      Footer known =
          entry == null || store.isInDoubt(version) ? store.known(version) : entry.footer();
      for (ColumnSummarizer reader : readers) {
        if (known == null || !reader.isCoveredBy(known)) {
          return null;
        }
      }
      return known;
    }

    @Override
    public @Nullable Footer[] fetch(int[] files) {
      int maxOnDriver = settings.count(Setting.MAX_DRIVER_FOOTERS);
      return store.fetch(versions(files), maxOnDriver).toArray(new Footer[0]);
    }

    @Override
    public List<StatisticsSource> sources(RowGroups groups) {
      boolean shiftsInt96 = session.isParquetINT96TimestampConversion();
      return blooms == null
          ? List.of()
          : List.of(
              new IndexStatistics(
                  columns,
                  groups,
                  file -> indexed[file],
                  blooms,
                  settings.isOn(Setting.BLOOM_FILTER),
                  shiftsInt96));
    }

    @Override
    public @Nullable Coverage coverage() {
      return coverage;
    }

    @Override
    public boolean isIndexed(int file) {
      IndexedFile entry = indexed[file];
      Footer known = known(file);
      return entry != null && (known == null || entry.isOf(known));
    }

    @Override
    public boolean hasBloomFilters(int column) {
      return blooms != null
          && columns.get(column) instanceof ScanColumn.Data data
          && blooms.covers(data.request());
    }
  }
}
