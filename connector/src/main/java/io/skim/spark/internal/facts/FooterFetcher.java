package io.skim.spark.internal.facts;

import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads footers from files, on the driver or on an executor. Safe for many threads. */
final class FooterFetcher {
  private static final Logger LOG = LoggerFactory.getLogger(FooterFetcher.class);

  private final Configuration conf;
  private final FooterParser parser;
  private final Selection selection;
  // A table's footers are alike, so the last one's length is the best guess for the next.
  private volatile int likelyLength;

  FooterFetcher(Configuration conf, FooterParser parser, Selection selection) {
    this.conf = conf;
    this.parser = parser;
    this.selection = selection;
  }

  /**
   * The file's footer, or null if it is encrypted or cannot be had. Such a file is left to a task,
   * where Spark retries a passing fault and a lasting one is reported or ignored as the user set.
   */
  @Nullable Footer fetch(FileVersion file) {
    try {
      FileTail tail = OpenFile.readTail(conf, file, likelyLength);
      likelyLength = Math.min(tail.footerLength(), FileTail.MAX_FOOTER_BYTES);
      return parser.parse(tail, selection);
    } catch (IOException | RuntimeException e) {
      LOG.info("Leaving {} to a task: {}", Storage.display(file.uri()), e.toString());
      return null;
    }
  }

  /** Applies a way of fetching one footer to many files at once. */
  static @Nullable Footer[] forEach(
      List<FileVersion> files, Function<FileVersion, @Nullable Footer> fetch) {
    @Nullable Footer[] footers = new Footer[files.size()];
    boolean local = !files.isEmpty() && Storage.isLocal(OpenFile.path(files.get(0)));
    try {
      IoPool.forEach(files.size(), local, index -> footers[index] = fetch.apply(files.get(index)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return footers;
  }
}
