package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Pruner;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.RowGroups;
import java.util.BitSet;
import java.util.stream.IntStream;

/**
 * The row groups that a scan may have to read, each with the verdict of its filters. Here ALL also
 * promises that the rows are there, and that their number is known.
 */
final class Candidates {
  private final RowGroups groups;
  private final Pruner pruner;
  private final Verdicts verdicts;

  /**
   * Judges some row groups.
   *
   * @param ignoresBadFiles whether a task may pass over a file, and so find none of its rows
   */
  Candidates(RowGroups groups, Pruner pruner, Predicate predicate, boolean ignoresBadFiles) {
    this.groups = groups;
    this.pruner = pruner;
    this.verdicts = pruner.judge(predicate);
    for (int group = 0; group < groups.size(); group++) {
      if (groups.rows(group) == 0) {
        drop(group);
      } else if (verdict(group) == Verdict.ALL && (groups.rows(group) < 0 || ignoresBadFiles)) {
        verdicts.set(group, Verdict.SOME);
      }
    }
    if (pruner.canLookUp(predicate)) {
      BitSet open = new BitSet();
      with(Verdict.SOME).forEach(open::set);
      pruner.failing(predicate, open).stream().forEach(this::drop);
    }
  }

  RowGroups groups() {
    return groups;
  }

  Summaries summaries(int column) {
    return pruner.summaries(column);
  }

  /** The verdicts of another predicate, which change nothing here. */
  Verdicts judge(Predicate other) {
    return pruner.judge(other);
  }

  Verdict verdict(int group) {
    return verdicts.get(group);
  }

  /** The verdict of one test on one row group, by its summaries. */
  Verdict verdict(Predicate.Leaf test, int group) {
    return pruner.undecided(test, group) instanceof Constant settled
        ? settled.verdict()
        : Verdict.SOME;
  }

  IntStream with(Verdict verdict) {
    return IntStream.range(0, groups.size()).filter(group -> verdict(group) == verdict);
  }

  /** The row groups that are still to be read. */
  IntStream kept() {
    return IntStream.range(0, groups.size()).filter(this::isKept);
  }

  boolean isKept(int group) {
    return verdict(group) != Verdict.NONE;
  }

  /** How many rows are known to pass. */
  long passingRows() {
    return with(Verdict.ALL).mapToLong(groups::rows).sum();
  }

  void drop(int group) {
    verdicts.set(group, Verdict.NONE);
  }

  /** Drops some files, given by their numbers in the listing. */
  void dropFiles(BitSet files) {
    if (!files.isEmpty()) {
      kept().filter(group -> files.get(groups.fileOf(group))).forEach(this::drop);
    }
  }

  /** Drops the row groups in which no row passes a further predicate. */
  void dropFailing(Predicate further) {
    Verdicts failing = judge(further);
    kept().filter(group -> failing.get(group) == Verdict.NONE).forEach(this::drop);
  }
}
