package io.skim.internal.pages.decode;

import java.util.Arrays;

/**
 * The chosen rows in a window of a row group. A row's position is its distance from the window's
 * first row, and decoded values are held by position, so that choosing fewer rows moves no value.
 */
public final class Rows {
  /** The number in the row group of the row at position 0. */
  public long first;

  /** The positions, ascending, in the first {@link #count} places. */
  public int[] positions;

  public int count;

  /** How many positions {@link #selectAll} has ever written. */
  private int filled;

  /** No rows, with room for so many. */
  public Rows(int capacity) {
    positions = new int[capacity];
  }

  /** The first so many positions. */
  public static Rows all(int count) {
    return new Rows(count).selectAll(count);
  }

  /**
   * Chooses the first so many positions. Rows that are chosen so must be chosen in no other way.
   */
  public Rows selectAll(int rows) {
    if (positions.length < rows) {
      positions = Arrays.copyOf(positions, Math.max(rows, 2 * positions.length));
    }
    for (; filled < rows; filled++) {
      positions[filled] = filled;
    }
    count = rows;
    return this;
  }

  /** Chooses the rows that another does. */
  public Rows select(Rows other) {
    first = other.first;
    count = other.count;
    System.arraycopy(other.positions, 0, positions, 0, count);
    return this;
  }

  /** One more than the last position. */
  public int span() {
    return count == 0 ? 0 : positions[count - 1] + 1;
  }

  /** Whether no row is left out before the last. */
  public boolean isDense() {
    return span() == count;
  }

  /** How many of the rows lie before a position. */
  public int countBefore(long position) {
    int found = Arrays.binarySearch(positions, 0, count, (int) Math.min(position, span()));
    return found < 0 ? -found - 1 : found;
  }
}
