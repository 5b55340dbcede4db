package io.skim.spark.internal.facts.cache;

import io.skim.internal.footer.BadFooterException;
import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.FileChangedException;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads footers from files, on the driver or on an executor. Safe for many threads. */
final class FooterFetcher implements FanOut.Work<FileVersion, @Nullable Footer> {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(FooterFetcher.class);

  /**
   * After this many failures in a row the store is taken to be down, and no more is asked of it.
   */
  private static final int OUTAGE = 8;

  private final transient FooterParser parser;
  private final Selection selection;
  private final AtomicInteger failures = new AtomicInteger();
  // A table's footers are alike, so the last one's length is the best guess for the next.
  private volatile int likelyLength;

  FooterFetcher(FooterParser parser, Selection selection) {
    this.parser = parser;
    this.selection = selection;
  }

  boolean hasGivenUp() {
    return failures.get() >= OUTAGE;
  }

  /**
   * The file's footer, or null if it is encrypted or cannot be had. Such a file is left to a task,
   * where Spark retries a passing fault and a lasting one is reported or ignored as the user set.
   */
  @Override
  @SuppressWarnings("NullAway") // it does not see that the result's type argument is nullable
  public @Nullable Footer apply(Configuration conf, FileVersion file) {
    if (hasGivenUp()) {
      return null;
    }
    try {
      FileTail tail = OpenFile.readTail(conf, file, likelyLength);
      failures.set(0);
      likelyLength = Math.min(tail.footerLength(), FileTail.MAX_FOOTER_BYTES);
      return parser.parse(tail, selection);
    } catch (IOException | RuntimeException e) {
      boolean ofTheFile =
          e instanceof BadFooterException
              || e instanceof FileNotFoundException
              || e instanceof FileChangedException;
      failures.addAndGet(ofTheFile ? 0 : 1);
      LOG.info("Leaving {} to a task: {}", Storage.display(file.uri()), Storage.display(e));
      return null;
    }
  }

  private Object readResolve() {
    return new FooterFetcher(new FooterParser(), selection);
  }
}
