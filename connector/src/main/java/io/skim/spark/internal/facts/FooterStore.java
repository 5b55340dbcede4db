package io.skim.spark.internal.facts;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterCache;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.SparkContext;
import org.jspecify.annotations.Nullable;

/** One query's access to footers: those that the JVM has cached for its user, and fetching more. */
public final class FooterStore {
  private static final FooterCache CACHE = new FooterCache(0);
  private static final FooterParser PARSER = new FooterParser();
  private static final Map<FooterCache.Entry, CompletableFuture<Void>> UNDER_WAY =
      new ConcurrentHashMap<>();

  private final SparkContext context;
  private final Storage storage;
  private final Settings settings;
  private final String scope;
  private final boolean caching;

  /**
   * Opens the store.
   *
   * @param listingScope narrows who shares what is fetched, or is empty
   */
  public FooterStore(
      SparkContext context, Storage storage, Settings settings, String listingScope) {
    this.context = context;
    this.storage = storage;
    this.settings = settings;
    this.scope = (storage.scope() + listingScope).intern();
    this.caching = settings.isOn(Setting.CACHE_BYTES);
    if (caching) {
      CACHE.resize(settings.number(Setting.CACHE_BYTES));
    }
  }

  /** The JVM's cache. */
  public static FooterCache cache() {
    return CACHE;
  }

  /** The cached footer, which may lack some columns, or null. */
  public @Nullable Footer known(FileVersion file) {
    return caching ? CACHE.get(new FooterCache.Entry(scope, file)) : null;
  }

  /** Fetches and caches footers, and gives null for one that is encrypted or cannot be had. */
  public @Nullable Footer[] fetch(List<FileVersion> files, Selection selection) {
    if (files.size() <= settings.count(Setting.MAX_DRIVER_FOOTERS)) {
      FooterFetcher fetcher = new FooterFetcher(storage.conf(), PARSER, selection);
      return FooterFetcher.forEach(files, file -> fetchOnce(file, fetcher, selection));
    }
    @Nullable Footer[] footers = FooterJob.run(context, storage, files, selection);
    for (int i = 0; i < footers.length; i++) {
      footers[i] = remember(files.get(i), footers[i]);
    }
    return footers;
  }

  /** Waits for any other query's fetch of the file, and takes its result but not its failure. */
  private @Nullable Footer fetchOnce(FileVersion file, FooterFetcher fetcher, Selection selection) {
    FooterCache.Entry entry = new FooterCache.Entry(scope, file);
    CompletableFuture<Void> mine = new CompletableFuture<>();
    CompletableFuture<Void> theirs = caching ? UNDER_WAY.putIfAbsent(entry, mine) : null;
    try {
      if (theirs != null) {
        theirs.join();
      }
      Footer known = known(file);
      return known != null && selection.isCoveredBy(known)
          ? known
          : remember(file, fetcher.fetch(file));
    } finally {
      UNDER_WAY.remove(entry, mine);
      mine.complete(null);
    }
  }

  private @Nullable Footer remember(FileVersion file, @Nullable Footer footer) {
    return footer != null && caching
        ? CACHE.put(new FooterCache.Entry(scope, file), footer)
        : footer;
  }
}
