package io.skim.spark.internal.plan;

import io.skim.internal.filters.Verdict;

/** A LIMIT without ORDER BY, for which any row groups will do that hold enough passing rows. */
record FirstRows(RowLimit limit) implements Shortcut {
  boolean isMetBy(Candidates candidates) {
    return candidates.passingRows() >= limit.rows();
  }

  @Override
  public Outcome take(Candidates candidates) {
    if (limit.certain() && isMetBy(candidates)) {
      long rows = 0;
      for (int group : candidates.kept().toArray()) {
        if (rows < limit.rows() && candidates.verdict(group) == Verdict.ALL) {
          rows += candidates.groups().rows(group);
        } else {
          candidates.drop(group);
        }
      }
    }
    return Outcome.NOTHING;
  }
}
