package io.skim.spark.internal.compute.filter;

import io.skim.spark.internal.compute.Slot;
import java.util.List;

/** A term as one task runs it, with what it has cost and saved so far. */
final class Step {
  /** An optional term is judged each time that it has seen so many rows. */
  private static final int TRIAL_ROWS = 32_768;

  /** A row that a join would drop costs far more than testing it does. */
  private static final double MAX_PASSING_OF_KEYS = 0.8;

  /** A row that passes a hint is tested twice, and one that fails it saves little. */
  private static final double MAX_PASSING_OF_HINTS = 0.5;

  /** After each trial that does not pay, this many times more rows go untested. */
  private static final int PAUSE_GROWTH = 8;

  final Term term;
  final RowTest test;
  final List<Slot> inputs;

  /** False in a row group whose statistics prove the term. */
  boolean isOpen = true;

  private double nanos;
  private double dropped;
  private long trialRows;
  private long trialPassed;
  private long pause = TRIAL_ROWS;
  private long rowsToPass;

  Step(Term term, RowTest test, List<Slot> inputs) {
    this.term = term;
    this.test = test;
    this.inputs = inputs;
  }

  boolean isExact() {
    return term.role() == Term.Role.EXACT;
  }

  /** Whether the term is to be run on some rows. If it is resting, they count towards its rest. */
  boolean takes(int rows) {
    rowsToPass -= rows;
    return isOpen && rowsToPass + rows <= 0;
  }

  /** Whether the term will be run on any of so many rows. */
  boolean wakesWithin(long rows) {
    return isOpen && rowsToPass < rows;
  }

  void dropForGood() {
    rowsToPass = Long.MAX_VALUE;
  }

  void note(int rows, int passed, long time) {
    // Old batches fade, the first above all, which paid for compiling.
    nanos = nanos * 0.8 + (double) time;
    dropped = dropped * 0.8 + (rows - passed);
    trialRows += rows;
    trialPassed += passed;
    if (!isExact() && trialRows >= TRIAL_ROWS) {
      double most = term.role() == Term.Role.KEYS ? MAX_PASSING_OF_KEYS : MAX_PASSING_OF_HINTS;
      boolean pays = (double) trialPassed <= most * (double) trialRows;
      pause = pays ? TRIAL_ROWS : Math.min(PAUSE_GROWTH * pause, Integer.MAX_VALUE);
      rowsToPass = pays ? 0 : pause;
      trialRows = 0;
      trialPassed = 0;
    }
  }

  /** The time that the term takes to drop one row. The lowest goes first. */
  double price() {
    return nanos / (dropped + 1);
  }
}
