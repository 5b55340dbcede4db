package io.skim.spark.differential;

import java.util.Arrays;
import java.util.Random;

/** Draws one column of a file, as places in an ascending list of so many values. */
record RandomValues(Random random, int count) {
  static final int NULL = -1;

  /** Each row group gets a pattern of its own, and half of them get NULLs. */
  int[] draw(int rows, int groupRows, int pageRows) {
    int[] places = new int[rows];
    for (int first = 0; first < rows; first += groupRows) {
      int[] group = new int[Math.min(groupRows, rows - first)];
      switch (random.nextInt(5)) {
        case 0, 1 -> sorted(group, pageRows);
        case 2, 3 -> scattered(group);
        default -> constant(group);
      }
      addNulls(group, pageRows);
      System.arraycopy(group, 0, places, first, group.length);
    }
    return places;
  }

  /** For the page index: runs that end with a page, in its middle, or a row before its end. */
  private void sorted(int[] group, int pageRows) {
    int run = Math.max(pageRows / random.nextInt(1, 3), group.length / 4);
    int early = random.nextInt(2);
    int step = random.nextBoolean() ? 1 : -1;
    int start = random.nextInt(count);
    Arrays.setAll(
        group, row -> Math.max(0, Math.min(count - 1, start + step * ((row + early) / run))));
  }

  /** For dictionaries and bloom filters: wide bounds, with most values between them absent. */
  private void scattered(int[] group) {
    int[] some = random.ints(random.nextInt(2, 5), 0, count).toArray();
    Arrays.setAll(group, row -> some[random.nextInt(some.length)]);
  }

  /** For ALL verdicts and late materialization: one value, in all rows or in all but a few. */
  private void constant(int[] group) {
    Arrays.fill(group, random.nextInt(count));
    random
        .ints(random.nextInt(3) + group.length / 200, 0, group.length)
        .forEach(row -> group[row] = random.nextInt(count));
  }

  private void addNulls(int[] group, int pageRows) {
    int row = random.nextInt(group.length);
    int page = row / pageRows * pageRows;
    switch (random.nextInt(12)) {
      case 0, 1, 2 -> group[row] = NULL;
      case 3 -> Arrays.fill(group, page, Math.min(page + pageRows, group.length), NULL);
      case 4 -> Arrays.fill(group, NULL);
      case 5 -> Arrays.setAll(group, each -> each == row ? group[each] : NULL);
      default -> {}
    }
  }
}
