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
  // Marks, neither of which is blank.
  private static final int PASSES = 1;
  private static final int FAILS = 2;

  private final EntryNotes verdicts = new EntryNotes();
  private final Marks marks = new Marks();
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
    byte[] marked = marks.reserve(rows.count);
    if (ids == null) {
      for (int i = 0; i < rows.count; i++) {
        marked[i] = (byte) verdict(i, rows.positions[i]);
      }
      return marks.gather(rows, passing);
    }
    int[] known = verdicts.of(ids.base());
    int[] index = ids.index();
    lookUp(known, index, rows.count, marked);
    for (int i = marks.nextBlank(0, rows.count);
        i < rows.count;
        i = marks.nextBlank(i + 1, rows.count)) {
      if (known[index[i]] == 0) {
        known[index[i]] = verdict(i, rows.positions[i]);
        tally.entriesTested++;
      }
      marked[i] = (byte) known[index[i]];
    }
    return marks.gather(rows, passing);
  }

  private static void lookUp(int[] known, int[] index, int count, byte[] marked) {
    for (int i = 0; i < count; i++) {
      marked[i] = (byte) known[index[i]];
    }
  }

  private int verdict(int place, int position) {
    try {
      return passes(place) ? PASSES : FAILS;
    } catch (Exception e) {
      throw new RowFailure(position, e);
    }
  }
}
