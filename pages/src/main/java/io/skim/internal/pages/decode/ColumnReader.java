package io.skim.internal.pages.decode;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Decodes chosen rows of one column chunk, from first to last. It decompresses no page that holds
 * none of them, as far as it can tell where rows are. Whatever a page holds, it reads nothing
 * outside it, and allocates by no size that the page only claims.
 */
public abstract sealed class ColumnReader permits FlatReader, ListReader {
  final Leaf leaf;
  final ChunkCursor cursor;

  ColumnReader(Leaf leaf, PageBuffer buffer) {
    this.leaf = leaf;
    this.cursor = new ChunkCursor(leaf, buffer);
  }

  /** A reader for a column that is repeated at most once. It has the buffer to itself. */
  public static ColumnReader of(Leaf leaf, PageBuffer buffer) {
    return switch (leaf.column().getMaxRepetitionLevel()) {
      case 0 -> new FlatReader(leaf, buffer);
      case 1 -> new ListReader(leaf, buffer);
      default -> throw new IllegalArgumentException("Cannot decode the lists in " + leaf.name());
    };
  }

  /**
   * Decodes the dictionary before any other page is there. The ids that are read later refer to it.
   * Gives null if they will be looked up instead.
   */
  public final @Nullable Values dictionary(Page page) {
    try {
      return cursor.dictionary(page);
    } catch (IOException | DamagedPageException e) {
      throw DamagedPageException.in(leaf.column(), e);
    }
  }

  /** Takes the chunk's pages, which must hold all the rows that will be read. */
  public final void start(PageSource pages) {
    cursor.start(pages);
  }

  /** Decodes some rows, which come after all that were read before. */
  public final void read(Rows rows, Values out) {
    if (leaf.keepsLevels()) {
      out.reserveLevels(rows.span());
    }
    try {
      decode(rows, out);
    } catch (IOException | DamagedPageException e) {
      throw DamagedPageException.in(leaf.column(), e);
    }
  }

  abstract void decode(Rows rows, Values out) throws IOException;

  static DamagedPageException rowMissing() {
    return new DamagedPageException("its chunk holds fewer rows than the row group");
  }
}
