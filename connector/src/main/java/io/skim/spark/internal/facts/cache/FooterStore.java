package io.skim.spark.internal.facts.cache;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.OpenFile;
import java.lang.ref.SoftReference;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** One plan's footers of a listing's files: those that are cached, and fetching more. */
public final class FooterStore {
  private static final FanOut.Job JOB = new FanOut.Job("skim footers", 64, 2_000);

  private final FanOut fanOut;
  private final FactCache cache;
  private final Listing listing;
  private final Selection selection;
  private final FooterFetcher fetcher;
  private final boolean misled;

  public FooterStore(FanOut fanOut, FactCache cache, Listing listing, Selection selection) {
    this.fanOut = fanOut;
    this.cache = cache;
    this.listing = listing;
    this.selection = selection;
    this.fetcher = new FooterFetcher(FactCache.PARSER, selection);
    this.misled = FactCache.hasMisled(listing);
  }

  /**
   * Whether the file may have been replaced with no sign of it in the listing, so that only a
   * footer fetched for this very listing counts. What replaced one file may have replaced them all.
   */
  public boolean isInDoubt(FileVersion file) {
    return misled || file.isAmbiguous();
  }

  /** The cached footer, which may lack some columns, or null. */
  public @Nullable Footer known(FileVersion file) {
    return cache.get(file, part(file));
  }

  private Object part(FileVersion file) {
    return isInDoubt(file) ? listing.identity() : Footer.class;
  }

  /** Fetches and caches footers, and gives null for one that is encrypted or cannot be had. */
  public List<@Nullable Footer> fetch(List<FileVersion> files, int maxOnDriver) {
    if (files.isEmpty() || fetcher.hasGivenUp()) {
      return Collections.nCopies(files.size(), null);
    }
    Path where = OpenFile.path(files.get(0));
    if (files.size() <= maxOnDriver) {
      return fanOut.onDriver(
          files, where, file -> cache.inTurn(file, part(file), () -> fetch(file)));
    }
    List<@Nullable Footer> footers = fanOut.asJob(JOB, files, where, fetcher);
    for (int i = 0; i < files.size(); i++) {
      footers.set(i, remember(files.get(i), footers.get(i)));
    }
    return footers;
  }

  private @Nullable Footer fetch(FileVersion file) {
    Footer known = known(file);
    return known != null && selection.isCoveredBy(known)
        ? known
        : remember(file, fetcher.apply(fanOut.storage().conf(), file));
  }

  /** Caches a footer, and returns it with any other columns that were cached for the file. */
  private @Nullable Footer remember(FileVersion file, @Nullable Footer footer) {
    if (footer == null) {
      return null;
    }
    Footer earlier = known(file);
    Footer merged = earlier == null ? footer : footer.with(earlier);
    // A footer that holds for one listing only is of no use after it, so the JVM may drop it.
    Object value = isInDoubt(file) ? new SoftReference<>(merged) : merged;
    cache.put(file, part(file), value, (long) file.uri().length() + merged.weight());
    return merged;
  }
}
