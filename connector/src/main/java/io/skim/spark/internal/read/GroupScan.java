package io.skim.spark.internal.read;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.pages.RowGroup;
import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.filter.RowFailure;
import io.skim.spark.internal.compute.filter.RowFilter;
import io.skim.spark.internal.settings.Setting;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.InternalRow;
import org.jspecify.annotations.Nullable;

/**
 * Goes through one row group, and stops at each run of rows that pass the filter.
 *
 * <p>The columns that the filter tests are fetched first, and the filter runs ahead while few rows
 * pass. The windows that have such rows are held, so that of the other columns only the pages with
 * those rows are fetched. Once many pass, the rest is fetched, and windows are given as they come.
 */
final class GroupScan {
  /** Running ahead is tried only if the untested columns are at least this share of the bytes. */
  private static final double MIN_UNTESTED_SHARE = 0.3;

  private static final int MAX_HELD_WINDOWS = 32;

  /** Running ahead ends once the rows that are held would fill so many batches. */
  private static final int MAX_HELD_BATCHES = 2;

  /** Or once the values that are held take so many bytes. */
  private static final int MAX_HELD_BYTES = 8 << 20;

  private final ReadContext context;
  private final RowFilter filter;
  private final GroupColumns columns;
  private final SelectedGroup selected;
  private final int batchRows;
  private final Deque<GroupColumns.Held> held = new ArrayDeque<>();
  private RowSelection rows;
  private Windows windows;
  private BitSet tested = new BitSet();
  private BitSet testedAndWanted = new BitSet();
  private BitSet untestedSlots = new BitSet();
  private @Nullable SparkColumns fromSpark;

  // The rows of the window that have passed, and how many of them have been given.
  private Rows window;
  private int given;

  /** What is to be raised once the rows before it have been given. */
  private @Nullable RuntimeException failure;

  private boolean gaveNoRows;

  GroupScan(ReadContext context, SelectedGroup selected) {
    this.context = context;
    this.filter = context.filter;
    this.columns = context.columns;
    this.selected = selected;
    this.batchRows = context.plan.decoding().batchRows();
    this.rows = selected.rows();
    this.windows = new Windows(rows, context.batch);
    this.window = new Rows(0);
  }

  /** Fetches what is needed. */
  void start(@Nullable StoredColumns stored, InternalRow partitionValues) throws IOException {
    columns.start(stored, partitionValues);
    RowGroup group = selected.group();
    if (group == null || stored == null) {
      return;
    }
    tested = filter.startGroup(selected.place().rows(), selected.undecided());
    if (context.plan.settings().isOn(Setting.DICTIONARY)
        && context.plan.settings().isOn(Setting.DICTIONARY_FILTERS)
        && filter.passesNoEntry(
            slot -> columns.dictionary(slot, group), selected.believesDictionary(), columns)) {
      context.count(Metric.ROWS_SKIPPED_BY_INDEX, rows.count());
      select(RowSelection.NONE);
      return;
    }
    BitSet untested = (BitSet) context.wanted.clone();
    untested.andNot(tested);
    testedAndWanted = (BitSet) context.wanted.clone();
    testedAndWanted.and(tested);
    untestedSlots = columns.slotNumbers(untested);
    BitSet all = (BitSet) untested.clone();
    all.or(tested);
    boolean runsAhead =
        !tested.isEmpty()
            && group.size(stored.requested(untested))
                > MIN_UNTESTED_SHARE * group.size(stored.requested(all))
            && context.runningAhead.isOver();
    if (all.isEmpty()) {
      return;
    }
    RowGroup.Pages pages = fetch(group, stored, runsAhead ? tested : all, rows);
    distrustSelection(group);
    columns.attach(tested, pages, true);
    if (runsAhead) {
      RowSelection needed = runAhead();
      if (needed.isEmpty()) {
        return;
      }
      pages = fetch(group, stored, untested, needed);
      if (distrustSelection(group)) {
        held.clear();
        failure = null;
        filter.forgetThreshold();
        start(stored, partitionValues);
        return;
      }
    }
    columns.attach(untested, pages, false);
    int first = stored.forSpark(untested).nextSetBit(0);
    fromSpark = first < 0 ? null : columns.untestedFromSpark(first);
  }

  private void select(RowSelection chosen) {
    rows = chosen;
    windows = new Windows(chosen, context.batch);
  }

  /** Goes back to every row if an offset index was wrong, and tells whether those are more. */
  private boolean distrustSelection(RowGroup group) {
    long more = group.hasMisled() ? group.rows() - rows.count() : 0;
    if (more > 0) {
      context.count(Metric.ROWS_SKIPPED_BY_INDEX, -more);
      select(RowSelection.all(group.rows()));
    }
    return more > 0;
  }

  private static RowGroup.Pages fetch(
      RowGroup group, StoredColumns stored, BitSet fetched, RowSelection wanted)
      throws IOException {
    BitSet forSpark = stored.forSpark(fetched);
    MessageType fields = stored.requested(fetched);
    if (forSpark.isEmpty()) {
      return group.fetch(fields, wanted);
    }
    RowGroup.Pages pages = group.read(fields, group.readable(fields, wanted));
    if (stored.decodes) {
      pages.checkEach();
    }
    return pages;
  }

  /** Filters windows and holds those with rows left. Gives the rows for which to fetch the rest. */
  private RowSelection runAhead() {
    int seen = 0;
    while (windows.hasNext() && failure == null && !isFull()) {
      seen++;
      try {
        if (filterNextWindow().count > 0) {
          held.add(columns.hold(tested));
        }
      } catch (RuntimeException e) {
        failure = e;
      }
      if (isFull() || !windows.hasNext()) {
        dropLosers();
      }
    }
    context.runningAhead.note(!windows.hasNext() && 2 * held.size() <= seen);
    if (held.size() == seen && 2 * heldRows() > Math.min((long) seen * batchRows, rows.count())) {
      return rows;
    }
    RowSelection.Builder needed = new RowSelection.Builder();
    for (GroupColumns.Held each : held) {
      for (int i = 0; i < each.rows().count; i++) {
        long row = each.rows().first + each.rows().positions[i];
        needed.add(row, row + 1);
      }
    }
    if (failure == null) {
      windows.addRest(needed);
    }
    return needed.build();
  }

  private boolean isFull() {
    return held.size() >= MAX_HELD_WINDOWS
        || heldRows() >= (long) MAX_HELD_BATCHES * batchRows
        || held.stream().mapToLong(GroupColumns.Held::heapBytes).sum() >= MAX_HELD_BYTES;
  }

  private long heldRows() {
    return held.stream().mapToLong(each -> each.rows().count).sum();
  }

  /** A threshold has risen since the rows were held. */
  private void dropLosers() {
    held.removeIf(
        each -> {
          filter.dropLosers(slot -> columns.valuesIn(each, slot), each.rows());
          return each.rows().count == 0;
        });
  }

  private Rows filterNextWindow() {
    Rows next = context.window;
    windows.next(next);
    columns.moveTo(next);
    failure = filter.narrow(columns, next);
    return next;
  }

  /** The next rows, which the task's columns then stand at, or null at the end. */
  @Nullable Rows next() {
    while (given == window.count) {
      if (!held.isEmpty()) {
        window = held.element().rows();
        columns.moveTo(held.remove());
      } else if (failure instanceof RowFailure && !gaveNoRows) {
        // Spark's generated code fetches one more batch before it sees that a limit is reached.
        gaveNoRows = true;
        return new Rows(0);
      } else if (failure != null) {
        throw failure;
      } else if (windows.hasNext()) {
        window = filterNextWindow();
      } else {
        return null;
      }
      given = 0;
    }
    Rows part = window;
    if (fromSpark != null) {
      if (given == 0) {
        columns.load(testedAndWanted);
      }
      part = context.part;
      part.first = window.first;
      part.count = fromSpark.align(window, given);
      System.arraycopy(window.positions, given, part.positions, 0, part.count);
      columns.moveWithin(part, untestedSlots);
    }
    given += part.count;
    return part;
  }
}
