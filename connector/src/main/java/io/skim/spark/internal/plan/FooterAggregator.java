package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.RowGroups;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.plan.Aggregation.Function;
import io.skim.spark.internal.plan.Aggregation.Measure;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Takes from footers as much of an aggregation as they prove. A row group is either settled here
 * for every measure or scanned for every measure, so no row is counted twice.
 */
final class FooterAggregator implements Shortcut {
  private final Listing listing;
  private final ReadSchema schema;
  private final Aggregation aggregation;
  private final int[] inputs;

  FooterAggregator(Listing listing, Aggregation aggregation, ScanColumns columns) {
    this.listing = listing;
    this.schema = columns.schema();
    this.aggregation = aggregation;
    this.inputs =
        aggregation.measures().stream().mapToInt(each -> columns.number(each.input())).toArray();
  }

  @Override
  public boolean gainsFrom(Candidates sample) {
    return take(sample).answered() > 0;
  }

  @Override
  public Outcome take(Candidates candidates) {
    RowGroups groups = candidates.groups();
    Partials partials = new Partials(aggregation);

    FileValues rows = new FileValues(listing, schema);
    // A group of the result exists only once a row is known to be in it.
    GenericInternalRow[] resultOfPartition = new GenericInternalRow[listing.partitions()];
    IdentityHashMap<GenericInternalRow, Contest[]> contests = new IdentityHashMap<>();
    for (int group : candidates.with(Verdict.ALL).toArray()) {
      int partition = listing.partitionOf(groups.fileOf(group));
      if (resultOfPartition[partition] == null) {
        resultOfPartition[partition] =
            partials.resultFor(partials.groupOf(rows.ofPartition(partition)));
      }
      for (Contest contest :
          contests.computeIfAbsent(resultOfPartition[partition], result -> contests(candidates))) {
        contest.enter(group, groups.rows(group));
      }
    }

    long answered = 0;
    Map<String, Long> reasons = new TreeMap<>();
    for (int group : candidates.kept().toArray()) {
      GenericInternalRow result =
          aggregation.groups().isEmpty()
              ? partials.resultFor(InternalRow.empty())
              : resultOfPartition[listing.partitionOf(groups.fileOf(group))];
      Contest[] own = result == null ? null : contests.get(result);
      String reason = obstacle(candidates, group, own);
      if (reason != null) {
        reasons.merge(reason, 1L, Long::sum);
        continue;
      }
      for (int i = 0; candidates.verdict(group) == Verdict.ALL && i < inputs.length; i++) {
        Object value = Objects.requireNonNull(own)[i].value(group, groups.rows(group));
        partials.merge(Objects.requireNonNull(result), i, value);
      }
      candidates.drop(group);
      answered++;
    }
    List<String> notes = new ArrayList<>();
    reasons.forEach((why, many) -> notes.add(many + " scanned because " + why));
    return new Outcome(partials.rows(), answered, Constant.ALWAYS, notes);
  }

  private Contest[] contests(Candidates candidates) {
    return IntStream.range(0, inputs.length)
        .mapToObj(i -> new Contest(aggregation.measures().get(i), candidates.summaries(inputs[i])))
        .toArray(Contest[]::new);
  }

  /** Why a row group must be scanned, or null if it need not be. */
  private @Nullable String obstacle(
      Candidates candidates, int group, Contest @Nullable [] contests) {
    boolean all = candidates.verdict(group) == Verdict.ALL;
    String undecided =
        candidates.groups().rows(group) < 0
            ? "the footer was not read"
            : "statistics do not decide the filter";
    if (contests == null) {
      return undecided;
    }
    List<String> unproved = new ArrayList<>();
    for (Contest contest : contests) {
      if (!contest.cannotWin(group) && !(all && contest.isProved(group))) {
        unproved.add(all ? Texts.of(contest.measure, schema) : undecided);
      }
    }
    if (unproved.isEmpty()) {
      return null;
    }
    return all ? "statistics do not prove " + String.join(", ", unproved) : undecided;
  }

  /**
   * One measure in one group of the result. For MAX, a row group whose upper bound is 70 need not
   * be read once another is known to hold a passing 90, and likewise for MIN.
   */
  private static final class Contest {
    private final Measure measure;
    private final Summaries column;
    // A value that some passing row holds, and one that some passing row equals or beats.
    private @Nullable Key held;
    private @Nullable Key matched;

    Contest(Measure measure, Summaries column) {
      this.measure = measure;
      this.column = column;
    }

    /** Notes a row group all of whose rows pass. */
    void enter(int group, long rows) {
      if (measure.function() == Function.COUNT || column.onlyNulls(group)) {
        return;
      }
      Key best = best(group);
      if (best != null && isExact(group) && (held == null || beats(best, held))) {
        held = best;
      }
      Key worst = measure.function() == Function.MIN ? column.max(group) : column.min(group);
      boolean hasValue = column.nulls(group) != Summaries.UNKNOWN && column.nulls(group) < rows;
      if (worst != null && hasValue && (matched == null || beats(worst, matched))) {
        matched = worst;
      }
    }

    /**
     * Whether no row of a row group can change the measure. It is beaten by a value of another row
     * group, and that one is itself answered or scanned, so the value is not lost.
     */
    boolean cannotWin(int group) {
      if (column.onlyNulls(group)) {
        return true;
      }
      Key best = measure.function() == Function.COUNT ? null : best(group);
      return best != null
          && ((held != null && !beats(best, held)) || (matched != null && beats(matched, best)));
    }

    boolean isProved(int group) {
      return measure.function() == Function.COUNT
          ? column.nulls(group) != Summaries.UNKNOWN
          : isExact(group);
    }

    /** What a row group that is not scanned, and all of whose rows pass, adds to the measure. */
    @Nullable Object value(int group, long rows) {
      if (column.onlyNulls(group) || !isProved(group)) {
        return null;
      }
      if (measure.function() == Function.COUNT) {
        return rows - column.nulls(group);
      }
      Key best = Objects.requireNonNull(best(group));
      return best.equals(held) ? Keys.value(measure.type(), best) : null;
    }

    private @Nullable Key best(int group) {
      return measure.function() == Function.MIN ? column.min(group) : column.max(group);
    }

    private boolean isExact(int group) {
      return measure.function() == Function.MIN
          ? column.isMinExact(group)
          : column.isMaxExact(group);
    }

    private boolean beats(Key one, Key other) {
      return measure.function() == Function.MIN
          ? one.compareTo(other) < 0
          : one.compareTo(other) > 0;
    }
  }
}
