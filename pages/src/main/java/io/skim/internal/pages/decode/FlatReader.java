package io.skim.internal.pages.decode;

import java.io.IOException;

/** Reads a column that has one value or NULL in each row. */
final class FlatReader extends ColumnReader {
  /** Where fewer than one row in this many is wanted, skipping the others beats decoding them. */
  private static final int SPARSE = 24;

  private final int defined;
  private final Spreading gaps = new Spreading();

  // The row that the cursor stands at, and the row after its page.
  private long row;
  private long pageEnd;

  FlatReader(Leaf leaf, PageBuffer buffer) {
    super(leaf, buffer);
    this.defined = leaf.column().getMaxDefinitionLevel();
  }

  @Override
  void decode(Rows rows, Values out) throws IOException {
    int[] positions = rows.positions;
    cursor.begin(out);
    for (int i = 0; i < rows.count; ) {
      seek(rows.first + positions[i]);
      int end = rows.countBefore(pageEnd - rows.first);
      int span = positions[end - 1] + 1 - positions[i];
      if ((long) (end - i) * SPARSE >= span) {
        take(out, positions[i], span);
      } else {
        for (int each = i; each < end; each++) {
          skipTo(rows.first + positions[each]);
          take(out, positions[each], 1);
        }
      }
      i = end;
    }
    cursor.finish(out, rows);
  }

  private void seek(long wanted) throws IOException {
    while (wanted >= pageEnd) {
      if (cursor.mustFinishPage()) {
        skipTo(pageEnd);
      }
      Page page = cursor.nextPage();
      if (page == null) {
        throw rowMissing();
      }
      row = page.firstRow() < 0 ? pageEnd : page.firstRow();
      pageEnd = row + page.values();
    }
    if (wanted < row) {
      throw rowMissing();
    }
    skipTo(wanted);
  }

  private void skipTo(long wanted) throws IOException {
    if (wanted > row) {
      cursor.skip(cursor.definition().skipCounting((int) (wanted - row), defined));
      row = wanted;
    }
  }

  private void take(Values out, int at, int count) throws IOException {
    gaps.clear(count);
    if (leaf.keepsLevels()) {
      int[] levels = out.levels;
      cursor.definition().read(levels, at, count);
      for (int i = 0; i < count; i++) {
        if (levels[at + i] != defined) {
          gaps.addNull(i);
        }
      }
    } else {
      cursor.definition().findNulls(count, defined, gaps);
    }
    cursor.read(out, at, count, gaps);
    row += count;
  }
}
