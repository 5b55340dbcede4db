package io.skim.spark.internal.compute.filter;

import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.Window;
import java.util.List;

/** An AND or an OR. Each of its tests gets only the rows that those before it have left open. */
final class JunctionTest implements RowTest {
  private final boolean and;
  private final List<RowTest> tests;
  private final Rows open;

  JunctionTest(boolean and, List<RowTest> tests, int batchRows) {
    this.and = and;
    this.tests = tests;
    this.open = new Rows(batchRows);
  }

  @Override
  public int select(Window window, Rows rows, int[] passing) {
    open.select(rows);
    for (int i = 0; i < tests.size() && open.count > 0; i++) {
      int count = tests.get(i).select(window, open, passing);
      if (and) {
        System.arraycopy(passing, 0, open.positions, 0, count);
        open.count = count;
      } else if (count > 0) {
        open.count = without(open, passing, count, open.positions);
      }
    }
    if (!and) {
      return without(rows, open.positions, open.count, passing);
    }
    System.arraycopy(open.positions, 0, passing, 0, open.count);
    return open.count;
  }

  /** Puts those of some rows that are not among the first so many of others, and counts them. */
  private static int without(Rows rows, int[] others, int count, int[] out) {
    int kept = 0;
    for (int i = 0, other = 0; i < rows.count; i++) {
      int position = rows.positions[i];
      int among = other < count && others[other] == position ? 1 : 0;
      out[kept] = position;
      kept += 1 - among;
      other += among;
    }
    return kept;
  }
}
