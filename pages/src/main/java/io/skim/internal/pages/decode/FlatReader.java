package io.skim.internal.pages.decode;

import java.io.IOException;
import java.util.Arrays;

/** Reads a column that has one value or NULL in each row. */
final class FlatReader extends ColumnReader {
  /** Where fewer than one row in this many is wanted, skipping the others beats decoding them. */
  private static final int SPARSE = 24;

  private final int defined;
  private int[] levels = {};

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
    Runs definition = cursor.definition();
    if (definition.skipRunOf(count, defined)) {
      cursor.read(out, at, count, null);
      if (leaf.keepsLevels()) {
        Arrays.fill(out.levels, at, at + count, defined);
      }
    } else {
      levels = levels.length < count ? new int[Math.max(count, 2 * levels.length)] : levels;
      definition.read(levels, 0, count);
      cursor.read(out, at, count, levels);
      if (leaf.keepsLevels()) {
        System.arraycopy(levels, 0, out.levels, at, count);
      }
    }
    row += count;
  }
}
