package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.Match;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.spark.internal.compute.filter.Threshold;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.BiFunction;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Finds a cut-off for ORDER BY with LIMIT: a key that the wanted number of passing rows are known
 * to equal or beat. Rows beyond it cannot be among the first, whatever the later sort keys are.
 */
final class TopRows implements Shortcut {
  /** With no more files than this left, reading them costs less than a job to look first. */
  private static final int FEW_FILES = 3;

  private static final int WAVE_GROWTH = 4;

  /** Looking first may read at most one in this many of the files that would be read anyway. */
  private static final int PROBE_SHARE = 4;

  /** So many passing rows are at least as good as the key. A null key is NULL. */
  private record Evidence(@Nullable Key key, long rows) {}

  private final int limit;
  private final RowLimit.Order order;
  private final int column;
  private final @Nullable BiFunction<Candidates, BitSet, List<InternalRow>> firstLook;

  /**
   * Prepares for a sort by a column.
   *
   * @param firstLook reads some row groups and gives the best keys among their passing rows, as a
   *     {@link TopKeysReducer} does; null if the filters cannot be run before the scan
   */
  TopRows(
      int limit,
      RowLimit.Order order,
      int column,
      @Nullable BiFunction<Candidates, BitSet, List<InternalRow>> firstLook) {
    this.limit = limit;
    this.order = order;
    this.column = column;
    this.firstLook = firstLook;
  }

  /** Whether statistics say anything of the sort key. */
  @Override
  public boolean gainsFrom(Candidates candidates) {
    return candidates.kept().anyMatch(group -> best(candidates.summaries(column), group) != null);
  }

  @Override
  public Outcome take(Candidates candidates) {
    List<String> notes = new ArrayList<>();
    return new Outcome(List.of(), 0, prune(candidates, notes), notes);
  }

  /** Drops the row groups that cannot hold a top row, and gives the test that such a row passes. */
  private Predicate prune(Candidates candidates, List<String> notes) {
    Summaries keys = candidates.summaries(column);
    List<Evidence> evidence = new ArrayList<>();
    candidates
        .with(Verdict.ALL)
        .forEach(group -> addProved(keys, group, candidates.groups().rows(group), evidence));
    Predicate cutoff = cutoff(evidence, keys.kind());
    candidates.dropFailing(cutoff);
    if (firstLook == null || !gainsFrom(candidates)) {
      return cutoff;
    }
    BitSet probed = new BitSet();
    for (int wave = 1; ; wave *= WAVE_GROWTH) {
      long left = candidates.kept().map(candidates.groups()::slotOf).distinct().count();
      List<Integer> promising =
          candidates
              .with(Verdict.SOME)
              .filter(group -> !probed.get(group))
              .boxed()
              .sorted(
                  Comparator.comparing(
                      group -> best(keys, group),
                      Threshold.Order.bestFirst(order.ascending(), true)))
              .limit(wave)
              .toList();
      if (promising.isEmpty() || left <= FEW_FILES || (long) wave * PROBE_SHARE > left) {
        return cutoff;
      }
      BitSet chosen = new BitSet();
      promising.forEach(chosen::set);
      probed.or(chosen);
      firstLook
          .apply(candidates, chosen)
          .forEach(row -> evidence.add(new Evidence(TopKeysReducer.fromRow(row), 1)));
      notes.add("read " + chosen.cardinality() + " of the most promising row groups first");
      cutoff = cutoff(evidence, keys.kind());
      candidates.dropFailing(cutoff);
      if (!cutoff.equals(Constant.ALWAYS)) {
        return cutoff;
      }
    }
  }

  private void addProved(Summaries keys, int group, long rows, List<Evidence> evidence) {
    long nulls = keys.nulls(group);
    long values = nulls == Summaries.UNKNOWN ? 0 : rows - nulls;
    if (nulls > 0) {
      evidence.add(new Evidence(null, nulls));
    }
    if (order.ascending() ? keys.isMinExact(group) : keys.isMaxExact(group)) {
      evidence.add(new Evidence(best(keys, group), 1));
      values--;
    }
    Key worst = order.ascending() ? keys.max(group) : keys.min(group);
    if (worst != null && values > 0) {
      evidence.add(new Evidence(worst, values));
    }
  }

  private @Nullable Key best(Summaries keys, int group) {
    return order.ascending() ? keys.min(group) : keys.max(group);
  }

  private Predicate cutoff(List<Evidence> evidence, Key.Kind kind) {
    evidence.sort(
        Comparator.comparing(
            Evidence::key, Threshold.Order.bestFirst(order.ascending(), order.nullsFirst())));
    long rows = 0;
    for (Evidence next : evidence) {
      rows += next.rows();
      if (rows < limit) {
        continue;
      }
      Domain good =
          Threshold.Order.asGoodAs(next.key(), kind, order.ascending(), order.nullsFirst());
      return good == null ? Constant.ALWAYS : Predicate.leaf(column, Match.exactly(good));
    }
    return Constant.ALWAYS;
  }
}
