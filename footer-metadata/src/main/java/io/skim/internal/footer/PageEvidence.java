package io.skim.internal.footer;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.parquet.internal.column.columnindex.BoundaryOrder;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a chunk's column index proves about its pages. One that disagrees with itself or
 * with the chunk's statistics proves nothing: the fault that shows in one page may have left the
 * bounds of another wrong yet possible.
 */
final class PageEvidence {
  private PageEvidence() {}

  /** A summary for each page of a chunk of so many rows, or null if they cannot be believed. */
  static @Nullable Summaries summarize(
      ColumnEvidence evidence,
      ChunkStatistics chunk,
      long rows,
      ColumnIndex index,
      OffsetIndex offsets) {
    int count = offsets.getPageCount();
    List<Boolean> nullPages = index.getNullPages();
    List<Long> nullCounts = index.getNullCounts();
    Summaries whole = new Summaries(evidence.kind(), 1);
    if (count == 0
        || nullPages.size() != count
        || (nullCounts != null && nullCounts.size() != count)
        || offsets.getFirstRowIndex(0) != 0
        || !evidence.summarize(chunk, rows, whole, 0)
        || !addsUp(nullCounts, whole.nulls(0))) {
      return null;
    }
    List<ByteBuffer> mins = index.getMinValues();
    List<ByteBuffer> maxes = index.getMaxValues();
    Summaries pages = new Summaries(evidence.kind(), count);
    ChunkStatistics view = new ChunkStatistics();
    for (int page = 0; page < count; page++) {
      long pageRows = offsets.getLastRowIndex(page, rows) - offsets.getFirstRowIndex(page) + 1;
      view.viewPage(chunk, nullCounts == null ? ChunkStatistics.ABSENT : nullCounts.get(page));
      if (!nullPages.get(page)) {
        view.viewBounds(mins.get(page), maxes.get(page));
      } else if (view.nulls != pageRows && pageRows > 0) {
        // Writers have flagged pages as all-NULL only because they had no bounds for them.
        continue;
      }
      if (pageRows <= 0 || !evidence.summarize(view, pageRows, pages, page)) {
        return null;
      }
    }
    boolean sound =
        isInOrder(pages, index.getBoundaryOrder())
            && agrees(pages, pages::min, whole.min(0), whole.isMinExact(0), -1)
            && agrees(pages, pages::max, whole.max(0), whole.isMaxExact(0), 1);
    return sound ? pages : null;
  }

  /** Whether the NULL counts of the pages can add up to their chunk's. A negative is unknown. */
  private static boolean addsUp(@Nullable List<Long> pages, long chunk) {
    if (pages == null || chunk == Summaries.UNKNOWN) {
      return true;
    }
    long known = pages.stream().mapToLong(count -> Math.max(count, 0)).sum();
    return known == chunk || (known < chunk && pages.stream().anyMatch(count -> count < 0));
  }

  /** Bounds that break the order declared for them were compared in some other way than ours. */
  private static boolean isInOrder(Summaries pages, BoundaryOrder order) {
    int wrongSign = order == BoundaryOrder.ASCENDING ? 1 : -1;
    // Rounding up can change the order of text maxes.
    return order == BoundaryOrder.UNORDERED
        || (neverSteps(pages, pages::min, wrongSign)
            && (pages.kind() == Key.Kind.BYTES || neverSteps(pages, pages::max, wrongSign)));
  }

  private static boolean neverSteps(Summaries pages, IntFunction<@Nullable Key> bounds, int sign) {
    Key previous = null;
    for (int page = 0; page < pages.size(); page++) {
      Key bound = bounds.apply(page);
      if (bound != null && previous != null && Integer.signum(previous.compareTo(bound)) == sign) {
        return false;
      }
      previous = bound == null ? previous : bound;
    }
    return true;
  }

  /**
   * Whether the outermost of the pages' mins or maxes fits the chunk's own.
   *
   * @param outward -1 for mins and 1 for maxes
   */
  private static boolean agrees(
      Summaries pages,
      IntFunction<@Nullable Key> bounds,
      @Nullable Key chunk,
      boolean exact,
      int outward) {
    if (chunk == null) {
      return true;
    }
    List<@Nullable Key> each =
        IntStream.range(0, pages.size()).filter(i -> !pages.onlyNulls(i)).mapToObj(bounds).toList();
    Key outermost =
        each.stream()
            .filter(Objects::nonNull)
            .max(outward > 0 ? Comparator.<Key>naturalOrder() : Comparator.<Key>reverseOrder())
            .orElse(null);
    if (outermost == null) {
      return !each.isEmpty();
    }
    int beyond = Integer.signum(outermost.compareTo(chunk)) * outward;
    // A page without a bound may hold the chunk's.
    boolean reaches = beyond >= 0 || each.stream().anyMatch(Objects::isNull);
    if (outermost instanceof Key.Bytes page && chunk instanceof Key.Bytes whole) {
      // Either bound may be truncated text, which lies beyond every value. But a max that was
      // rounded up never starts with a whole value, so a page's max that starts it was cut short.
      boolean cut =
          outward > 0 && Arrays.mismatch(page.value(), whole.value()) == page.value().length;
      return reaches || (!exact && !cut);
    }
    return reaches && beyond <= 0;
  }
}
