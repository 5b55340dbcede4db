package io.skim.spark.internal.compute.filter;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Window;

/** Tests whether any element of each row's list passes a test. */
final class ElementTest implements RowTest {
  private final Slot list;
  private final RowTest ofElements;
  private final Rows elements = new Rows(0);
  private int[] found = {};

  ElementTest(Slot list, RowTest ofElements) {
    this.list = list;
    this.ofElements = ofElements;
  }

  @Override
  public int select(Window window, Rows rows, int[] passing) {
    Values lists = window.values(list);
    elements.selectAll(lists.elements().size);
    found = found.length < elements.count ? new int[elements.positions.length] : found;
    int matches = ofElements.select(slot -> lists.elements(), elements, found);
    int count = 0;
    // Both the lists and the matches ascend.
    for (int i = 0, match = 0; i < rows.count && match < matches; i++) {
      int at = rows.positions[i];
      while (match < matches && found[match] < lists.starts[at]) {
        match++;
      }
      if (match < matches && found[match] < lists.starts[at] + lists.lengths[at]) {
        passing[count++] = at;
      }
    }
    return count;
  }
}
