package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;

/** What a scan's aggregate or limit saves, beyond what its filters do. */
interface Shortcut {
  /** For a scan that has neither. */
  Shortcut NONE = candidates -> Outcome.NOTHING;

  /**
   * What a shortcut gave.
   *
   * @param partials the partial results of an aggregation
   * @param answered how many row groups those stand for
   * @param cutoff a further test, by which tasks may leave rows out
   * @param notes for EXPLAIN
   */
  record Outcome(List<InternalRow> partials, long answered, Predicate cutoff, List<String> notes) {
    static final Outcome NOTHING = new Outcome(List.of(), 0, Constant.ALWAYS, List.of());
  }

  /** Drops the row groups that need not be read, although rows in them may pass. */
  Outcome take(Candidates candidates);

  /** Whether a sample of the files shows that footers help it. This may drop row groups. */
  default boolean gainsFrom(Candidates sample) {
    return false;
  }
}
