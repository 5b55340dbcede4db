package io.skim.spark.internal.plan;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.LayoutHandoff;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.layout.ColumnStatistics;
import io.skim.spark.layout.LayoutScan;
import io.skim.spark.layout.SupportsScans;
import io.skim.spark.layout.SupportsStatistics;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A layout's part in one run of a scan: the files that it rules out, and the data that it sends to
 * tasks. For a layout that only lists files, it does nothing.
 */
final class LayoutPruner {
  private final ScanRequest request;
  private final Listing listing;
  private final Listing.@Nullable Origin origin;
  private final @Nullable LayoutScan scan;

  LayoutPruner(ScanRequest request, List<Expression> filters) {
    this.request = request;
    this.listing = request.source().listing();
    this.origin = listing.origin();
    if (origin != null && origin.snapshot() instanceof SupportsScans snapshot) {
      var predicates = LayoutPredicates.of(request, filters);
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
        && request.source().settings().isOn(Setting.STATISTICS)) {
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
    Map<Integer, Summaries> summaries = new HashMap<>();
    Verdicts verdicts =
        Verdicts.judge(
            predicate,
            files.length,
            number ->
                summaries.computeIfAbsent(
                    number, absent -> summarize(known, files, columns, number)));
    return IntStream.range(0, files.length)
        .filter(slot -> verdicts.get(slot) != Verdict.NONE)
        .map(slot -> files[slot])
        .toArray();
  }

  private Summaries summarize(
      SupportsStatistics known, int[] files, ScanColumns columns, int number) {
    Summaries out = new Summaries(columns.get(number).type().kind(), files.length);
    if (!(columns.get(number) instanceof ScanColumn.Data column)) {
      return out;
    }
    List<String> path = column.request().path().stream().map(ColumnRequest.Step::name).toList();
    DataType type = columns.expression(number).dataType();
    boolean ordered = Keys.isOrdered(type);
    for (int slot = 0; slot < files.length; slot++) {
      ColumnStatistics given = known.statistics(listing.status(files[slot]), path, type);
      if (given.nulls() >= 0) {
        out.setNulls(slot, given.nulls(), given.rows());
      }
      if (ordered) {
        ValueType keyed = column.type();
        setBounds(out, slot, key(given.min(), type, keyed), key(given.max(), type, keyed), keyed);
      }
    }
    return out;
  }

  private static @Nullable Key key(@Nullable Object bound, DataType type, ValueType keyed) {
    // A literal checks that its value is of its type.
    return bound == null ? null : Keys.key(keyed, new Literal(bound, type).value());
  }

  private static void setBounds(
      Summaries out, int slot, @Nullable Key min, @Nullable Key max, ValueType type) {
    if (min != null && max != null && min.compareTo(max) > 0) {
      return;
    }
    if (type.isFloating()) {
      // A writer that let NaN into one bound compared wrongly for the other too.
      if (Key.of(Key.NAN).equals(min) || Key.of(Key.NAN).equals(max)) {
        return;
      }
      out.setMaybeNaN(slot);
    }
    if (min instanceof Key.Num number) {
      out.setMin(slot, number.value(), false);
    } else if (min instanceof Key.Bytes bytes) {
      out.setMin(slot, bytes.value(), false);
    }
    if (max instanceof Key.Num number) {
      out.setMax(slot, number.value(), false);
    } else if (max instanceof Key.Bytes bytes) {
      out.setMax(slot, bytes.value(), false);
    }
  }

  private <T> T ask(Supplier<T> question) {
    try {
      return Objects.requireNonNull(question.get(), "it gave null");
    } catch (RuntimeException | LinkageError e) {
      throw new IllegalStateException(
          "Cannot scan %s with layout %s: %s".formatted(request.source().location(), name(), e), e);
    }
  }

  private String name() {
    return Objects.requireNonNull(origin).layout().name();
  }
}
