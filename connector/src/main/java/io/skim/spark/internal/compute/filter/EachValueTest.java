package io.skim.spark.internal.compute.filter;

import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.EntryNotes;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import org.jspecify.annotations.Nullable;

/**
 * A test that is costly for each value. Where one dictionary id decides, it runs once for each
 * entry, and only when a row that has the entry gets as far as the test.
 */
abstract class EachValueTest implements RowTest {
  private static final int PASSES = 1;
  private static final int FAILS = 2;

  private final EntryNotes verdicts = new EntryNotes();
  private final Tally tally;

  EachValueTest(Tally tally) {
    this.tally = tally;
  }

  /** Gets the inputs for some rows, and gives the ids that decide, if any do. */
  abstract @Nullable ValuesVector load(Window window, Rows rows);

  /** Tests one of the loaded rows. */
  abstract boolean passes(int place);

  @Override
  public final int select(Window window, Rows rows, int[] passing) {
    ValuesVector ids = load(window, rows);
    int[] positions = rows.positions;
    int count = 0;
    if (ids == null) {
      for (int i = 0; i < rows.count; i++) {
        passing[count] = positions[i];
        count += verdict(i, positions[i]) & PASSES;
      }
      return count;
    }
    int[] known = verdicts.of(ids.base());
    for (int i = verdicts.nextUnknown(ids, 0);
        i < rows.count;
        i = verdicts.nextUnknown(ids, i + 1)) {
      known[ids.index()[i]] = verdict(i, positions[i]);
      tally.entriesTested++;
    }
    return selectKnown(known, ids.index(), rows, passing);
  }

  private static int selectKnown(int[] known, int[] index, Rows rows, int[] passing) {
    int[] positions = rows.positions;
    int count = 0;
    for (int i = 0, end = rows.count; i < end; i++) {
      passing[count] = positions[i];
      count += known[index[i]] & PASSES;
    }
    return count;
  }

  private int verdict(int place, int position) {
    try {
      return passes(place) ? PASSES : FAILS;
    } catch (Exception e) {
      throw new RowFailure(position, e);
    }
  }
}
