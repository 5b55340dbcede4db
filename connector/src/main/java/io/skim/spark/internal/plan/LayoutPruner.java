package io.skim.spark.internal.plan;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Pruner;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.LayoutHandoff;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.layout.LayoutScan;
import io.skim.spark.layout.SupportsScans;
import io.skim.spark.layout.SupportsStatistics;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FileStatus;
import org.jspecify.annotations.Nullable;

/**
 * A layout's part in one run of a scan: the files that it rules out, and the data that it sends to
 * tasks. For a layout that only lists files, it does nothing.
 */
final class LayoutPruner {
  private final Settings settings;
  private final Listing listing;
  private final Listing.@Nullable Origin origin;
  private final @Nullable LayoutScan scan;

  LayoutPruner(Listing listing, ScanOptions options, ScanSpec spec) {
    this.settings = options.settings();
    this.listing = listing;
    this.origin = listing.origin();
    if (origin != null && origin.snapshot() instanceof SupportsScans snapshot) {
      var predicates = LayoutPredicates.of(options, spec);
      this.scan = ask(() -> snapshot.scan(predicates));
    } else {
      this.scan = null;
    }
  }

  /** Those of the files that may hold a row that passes. */
  int[] prune(int[] files, Predicate predicate, ScanColumns columns, List<String> notes) {
    int[] kept = files;
    if (origin != null
        && origin.snapshot() instanceof SupportsStatistics known
        && predicate.canSkip()
        && settings.isOn(Setting.STATISTICS)) {
      kept = ask(() -> judge(known, files, predicate, columns));
    }
    if (scan != null) {
      IntStream candidates = Arrays.stream(kept);
      kept = ask(() -> candidates.filter(file -> scan.keeps(listing.status(file))).toArray());
    }
    if (kept.length < files.length) {
      notes.add("layout %s ruled out %d files".formatted(name(), files.length - kept.length));
    }
    return kept;
  }

  /** What all tasks get, or null if the layout has no part in them. */
  @Nullable LayoutHandoff handoff() {
    return scan == null
        ? null
        : new LayoutHandoff(Objects.requireNonNull(origin).layout(), ask(scan::sharedData));
  }

  byte @Nullable [] splitData(int file, long start, long length) {
    return scan == null
        ? null
        : ask(() -> scan.splitData(listing.status(file), start, length)).clone();
  }

  private int[] judge(
      SupportsStatistics known, int[] files, Predicate predicate, ScanColumns columns) {
    List<FileStatus> statuses = Arrays.stream(files).mapToObj(listing::status).toList();
    StatisticsSource source = new LayoutStatistics(known, statuses, columns);
    Verdicts verdicts = new Pruner(files.length, columns::kind, List.of(source)).judge(predicate);
    return IntStream.range(0, files.length)
        .filter(slot -> verdicts.get(slot) != Verdict.NONE)
        .map(slot -> files[slot])
        .toArray();
  }

  private <T> T ask(Supplier<T> question) {
    try {
      return Objects.requireNonNull(question.get(), "it gave null");
    } catch (RuntimeException | LinkageError e) {
      throw new IllegalStateException(
          "Cannot scan %s with layout %s: %s"
              .formatted(Objects.requireNonNull(origin).location(), name(), e),
          e);
    }
  }

  private String name() {
    return Objects.requireNonNull(origin).layout().name();
  }
}
