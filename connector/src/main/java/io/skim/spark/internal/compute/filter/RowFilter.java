package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Kernels;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.Window;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Filters the rows of one task. Each term runs on the rows that the last has left. Those that
 * cannot throw go first, in the order of their measured price. Those that can follow in the query's
 * order, so that each sees no row which Spark would have kept from it.
 */
public final class RowFilter {
  /** How many entries are tested at a time in the search for one that passes. */
  private static final int ENTRIES_AT_ONCE = 256;

  /**
   * The terms are put in order after each of the first so many batches, and then after each such.
   */
  private static final int BATCHES_PER_SORT = 16;

  private final Slots slots;
  private final RowTests tests;
  private final Tally tally;
  private final int batchRows;
  private final List<Step> steps = new ArrayList<>();
  private final int movable;
  private @Nullable Threshold threshold;
  private int[] spare;
  private long batches;

  /**
   * Prepares for a task.
   *
   * @param order the sort to keep a threshold for, if any
   * @param perEntry whether a term may run once for each dictionary entry
   */
  public RowFilter(
      List<Term> terms,
      Threshold.@Nullable Order order,
      Slots slots,
      int batchRows,
      boolean perEntry,
      Tally tally) {
    this.slots = slots;
    this.tally = tally;
    this.batchRows = batchRows;
    this.tests =
        new RowTests(new Kernels(slots, batchRows, perEntry, tally), batchRows, perEntry, tally);
    this.spare = new int[batchRows];
    this.threshold = order == null ? null : new Threshold(order, tests);
    for (Term term : terms) {
      steps.add(new Step(term, tests.of(term.condition()), term.condition().inputs(slots)));
    }
    steps.sort(Comparator.comparing(step -> step.term.mayThrow()));
    this.movable = (int) terms.stream().filter(term -> !term.mayThrow()).count();
  }

  /** What a row passes that can still be among the first of a sort. */
  public Predicate cutoff() {
    return threshold == null ? Constant.ALWAYS : threshold.predicate();
  }

  /** Gives up the threshold, as rows that it has counted are about to be read again. */
  public void forgetThreshold() {
    threshold = null;
  }

  /**
   * Starts on a row group, and gives the top-level columns that its rows will be tested by.
   *
   * @param undecided takes out of a predicate what the row group's statistics settle
   */
  public BitSet startGroup(long rows, UnaryOperator<Predicate> undecided) {
    BitSet columns = new BitSet();
    for (Step step : steps) {
      step.isOpen = !undecided.apply(step.term.proof()).equals(Constant.ALWAYS);
      if (step.wakesWithin(rows)) {
        step.inputs.stream().filter(slots::isStored).forEach(slot -> columns.set(slot.column()));
      }
    }
    if (threshold != null) {
      columns.set(threshold.slot().column());
    }
    return columns;
  }

  /**
   * Whether a term passes no entry of its column's dictionary, NULL included. Terms that statistics
   * understand are left out, as they have been looked up already.
   *
   * @param dictionaries gives the dictionary of a slot that has all its values in one, or null
   * @param believed whether the dictionary of the column with a number does hold all its values
   * @param window gives the partition columns
   */
  public boolean passesNoEntry(
      Function<Slot, @Nullable Values> dictionaries, IntPredicate believed, Window window) {
    for (Step step : steps) {
      List<Slot> stored = step.inputs.stream().filter(slots::isStored).toList();
      Condition condition = step.term.condition();
      if (!step.wakesWithin(1) || stored.size() != 1 || step.term.proof().canSkip()) {
        continue;
      }
      RowTest test =
          condition instanceof Condition.HasElement element
              ? tests.onElements(element)
              : stored.get(0).isPlain() ? step.test : null;
      Values dictionary = test == null ? null : dictionaries.apply(stored.get(0));
      if (test != null
          && dictionary != null
          && !passesAny(test, dictionary, window)
          && believed.test(step.term.column())) {
        return true;
      }
    }
    return false;
  }

  private boolean passesAny(RowTest test, Values dictionary, Window window) {
    int atOnce = Math.min(ENTRIES_AT_ONCE, batchRows);
    Values entries = new Values();
    entries.dictionary = dictionary;
    entries.hasNulls = true;
    entries.ids = new int[atOnce];
    Window ofEntries = slot -> slots.isStored(slot) ? entries : window.values(slot);
    Rows rows = new Rows(atOnce);
    try {
      for (int first = 0; first < dictionary.size; first += atOnce) {
        int from = first;
        Arrays.setAll(entries.ids, i -> from + i);
        rows.selectAll(Math.min(atOnce, dictionary.size - first));
        if (test.select(ofEntries, rows, spare) > 0) {
          return true;
        }
      }
      return false;
    } catch (RowFailure raisedAgainIfItsRowGetsThere) {
      return true;
    }
  }

  /**
   * Drops the rows that do not pass. If an expression fails for a row, that row and all after it
   * are dropped too, and the failure is given: it is to be raised once the rows before it are used
   * up, which under a LIMIT may be never.
   */
  public @Nullable RowFailure narrow(Window window, Rows rows) {
    dropLosers(window, rows);
    RowFailure failure = null;
    for (Step step : steps) {
      boolean again = rows.count > 0 && step.takes(rows.count);
      while (again) {
        try {
          run(step, window, rows);
          again = false;
        } catch (RowFailure e) {
          if (step.isExact()) {
            failure = e;
            rows.count = rows.countBefore(e.position);
          } else {
            step.dropForGood();
          }
          again = step.isExact() && rows.count > 0;
        }
      }
    }
    if (movable > 1 && (++batches < BATCHES_PER_SORT || batches % BATCHES_PER_SORT == 0)) {
      steps.subList(0, movable).sort(Comparator.comparingDouble(Step::price));
    }
    if (threshold != null && rows.count > 0 && threshold.raise(window, rows)) {
      dropLosers(window, rows);
    }
    return failure;
  }

  private void run(Step step, Window window, Rows rows) {
    long start = System.nanoTime();
    // Decoded here, so that no test takes a file's fault for an expression's.
    for (Slot input : step.inputs) {
      window.values(input);
    }
    int before = rows.count;
    int dropped = apply(step.test, window, rows);
    step.note(before, rows.count, System.nanoTime() - start);
    tally.rowsFiltered += dropped;
    tally.rowsFilteredByKeys += step.term.role() == Term.Role.KEYS ? dropped : 0;
  }

  /** Drops the rows that can no longer be among the first of a sort. */
  public void dropLosers(Window window, Rows rows) {
    RowTest test = threshold == null ? null : threshold.test();
    if (test != null) {
      tally.rowsBelowThreshold += apply(test, window, rows);
    }
  }

  private int apply(RowTest test, Window window, Rows rows) {
    int before = rows.count;
    int[] passing = spare;
    rows.count = test.select(window, rows, passing);
    spare = rows.positions;
    rows.positions = passing;
    return before - rows.count;
  }
}
