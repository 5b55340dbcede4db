package io.skim.internal.pages.decode;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads a column that has a list of values in each row. A row starts at each repetition level of 0,
 * and may go on in the next page.
 */
final class ListReader extends ColumnReader {
  private static final int BLOCK = 1_024;

  /** Where fewer than one row in this many is wanted, skipping the others beats decoding them. */
  private static final int SPARSE = 4;

  private final int defined;
  private final Rows allElements = new Rows(0);
  private final Spreading gaps = new Spreading();

  // Levels that are decoded and not yet used, from next to end.
  private final int[] repetitions = new int[BLOCK];
  private final int[] definitions = new int[BLOCK];
  private int next;
  private int end;

  private @Nullable Page page;
  private int leftInPage;

  /** The number of the row that the next repetition level of 0 starts. */
  private long row;

  private int elements;

  ListReader(Leaf leaf, PageBuffer buffer) {
    super(leaf, buffer);
    this.defined = leaf.column().getMaxDefinitionLevel();
  }

  @Override
  void decode(Rows rows, Values out) throws IOException {
    int[] positions = rows.positions;
    out.clear(false).reserveNulls(rows.span()).reserveRanges(rows.span());
    cursor.begin(out.elements());
    elements = 0;
    for (int i = 0; i < rows.count; ) {
      // Only short gaps are read through, and none that could hold a page which was left out.
      int last = i;
      while (last + 1 < rows.count && joins(rows.first, positions[last], positions[last + 1])) {
        last++;
      }
      skipTo(rows.first + positions[i]);
      take(out, positions[i], positions[last] + 1);
      i = last + 1;
    }
    out.elements().size = elements;
    cursor.finish(out.elements(), allElements.selectAll(elements));
  }

  private boolean joins(long first, int position, int following) {
    if (following == position + 1) {
      return true;
    }
    return following - position <= SPARSE
        && page != null
        && (page.firstRow() < 0 || first + following < page.firstRow() + page.rows());
  }

  /**
   * Has levels at hand, unless the chunk is at its end.
   *
   * @param wanted pages that are known to end before this row are not opened
   */
  private boolean fill(long wanted) throws IOException {
    while (next == end && leftInPage == 0) {
      page = cursor.nextPage();
      if (page == null) {
        return false;
      }
      row = page.firstRow() < 0 ? row : page.firstRow();
      if (page.rows() >= 0 && row + page.rows() <= wanted && !cursor.mustFinishPage()) {
        row += page.rows();
      } else {
        leftInPage = page.values();
      }
    }
    if (next == end) {
      next = 0;
      end = Math.min(leftInPage, BLOCK);
      leftInPage -= end;
      cursor.repetition().read(repetitions, 0, end);
      cursor.definition().read(definitions, 0, end);
    }
    return true;
  }

  private void skipTo(long wanted) throws IOException {
    if (page != null
        && page.firstRow() >= 0
        && page.firstRow() + page.rows() <= wanted
        && !cursor.mustFinishPage()) {
      row = page.firstRow() + page.rows();
      next = end;
      leftInPage = 0;
    }
    while (fill(wanted)) {
      int at = next;
      int present = 0;
      long started = row;
      for (; at < end && (started < wanted || repetitions[at] != 0); at++) {
        started += repetitions[at] == 0 ? 1 : 0;
        present += definitions[at] == defined ? 1 : 0;
      }
      cursor.skip(present);
      row = started;
      next = at;
      if (at < end) {
        break;
      }
    }
    if (next == end || row != wanted) {
      throw rowMissing();
    }
  }

  /** Reads the rows for a range of positions. The cursor stands at the start of the first. */
  private void take(Values out, int from, int to) throws IOException {
    int position = from - 1;
    while (!(position == to - 1 && pageEndsRow()) && fill(row)) {
      int count = 0;
      int at = next;
      gaps.clear(BLOCK);
      for (; at < end; at++) {
        int level = definitions[at];
        if (repetitions[at] == 0) {
          if (position == to - 1) {
            break;
          }
          row++;
          startList(out, ++position, level, elements + count);
        }
        if (level != defined && level > leaf.nullBelow()) {
          gaps.addNull(count);
        }
        count += level > leaf.nullBelow() ? 1 : 0;
      }
      next = at;
      if (count > Integer.MAX_VALUE - BLOCK - elements) {
        throw new DamagedPageException("it has lists of more than 2 billion values in a batch");
      } else if (count > 0) {
        cursor.read(out.elements(), elements, count, gaps);
        elements += count;
      }
      if (at < end) {
        break;
      }
    }
    if (position != to - 1) {
      throw rowMissing();
    }
    for (int each = from; each < to; each++) {
      out.lengths[each] = (each + 1 < to ? out.starts[each + 1] : elements) - out.starts[each];
    }
  }

  private void startList(Values out, int position, int level, int start) {
    out.starts[position] = start;
    out.nulls[position] = level < leaf.nullBelow();
    out.hasNulls |= level < leaf.nullBelow();
    if (leaf.keepsLevels()) {
      out.levels[position] = level;
    }
  }

  /** Whether the page is used up, and is known to hold whole rows, so that the next can wait. */
  private boolean pageEndsRow() {
    return next == end && leftInPage == 0 && page != null && page.rows() >= 0;
  }
}
