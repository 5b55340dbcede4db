package io.skim.internal.filters;

import java.util.Arrays;
import java.util.BitSet;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.PrimitiveIterator;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Which rows of a row group to read: an immutable set of row numbers. It is held as ranges while
 * they are few, and as a bitmap once that is smaller. Equal sets are held alike.
 *
 * <pre>
 * pages   = rows 100..199 and 500..599
 * matches = places 0..9 and 150..159 among those
 * pages.andThen(matches) = rows 100..109 and 550..559
 * </pre>
 */
public final class RowSelection {
  public static final RowSelection NONE = new Builder().build();

  private static final int RANGES_PRINTED = 8;

  // Where each range starts and ends, ascending, with no two equal. Empty if there is a bitmap.
  private final long[] edges;
  private final @Nullable BitSet bitmap;
  private final long count;

  /** Takes the rows from {@code start} up to but not including {@code end}. */
  @FunctionalInterface
  public interface RangeConsumer {
    void accept(long start, long end);
  }

  private RowSelection(long[] edges, @Nullable BitSet bitmap, long count) {
    this.edges = edges;
    this.bitmap = bitmap;
    this.count = count;
  }

  /** Every row of a row group. */
  public static RowSelection all(long rows) {
    return new Builder().add(0, rows).build();
  }

  public long count() {
    return count;
  }

  public boolean isEmpty() {
    return count == 0;
  }

  /**
   * The first selected row at or after {@code from}, or {@link Long#MAX_VALUE} if there is none.
   */
  public long next(long from) {
    if (bitmap != null) {
      int next = from < bitmap.length() ? bitmap.nextSetBit((int) from) : -1;
      return next < 0 ? Long.MAX_VALUE : next;
    }
    int found = Arrays.binarySearch(edges, from);
    int passed = found < 0 ? -found - 1 : found + 1;
    return passed % 2 == 1 ? from : passed < edges.length ? edges[passed] : Long.MAX_VALUE;
  }

  /** Goes through the ranges, in ascending order. */
  public void forEachRange(RangeConsumer action) {
    long[] own = edges();
    for (int at = 0; at < own.length; at += 2) {
      action.accept(own[at], own[at + 1]);
    }
  }

  /** The selected rows, in ascending order. */
  public PrimitiveIterator.OfLong rows() {
    long[] own = edges();
    return new PrimitiveIterator.OfLong() {
      private int at;
      private long row;
      private long end;

      @Override
      public boolean hasNext() {
        return row < end || at < own.length;
      }

      @Override
      public long nextLong() {
        if (row == end) {
          if (at == own.length) {
            throw new NoSuchElementException();
          }
          row = own[at++];
          end = own[at++];
        }
        return row++;
      }
    };
  }

  /** The rows that are in both selections. */
  public RowSelection and(RowSelection other) {
    long[] mine = edges();
    long[] theirs = other.edges();
    Builder both = new Builder();
    for (int i = 0, j = 0; i < mine.length && j < theirs.length; ) {
      both.add(Math.max(mine[i], theirs[j]), Math.min(mine[i + 1], theirs[j + 1]));
      if (mine[i + 1] <= theirs[j + 1]) {
        i += 2;
      } else {
        j += 2;
      }
    }
    return both.build();
  }

  /** The rows that are in either selection. */
  public RowSelection or(RowSelection other) {
    long[] mine = edges();
    long[] theirs = other.edges();
    Builder either = new Builder();
    for (int i = 0, j = 0; i < mine.length || j < theirs.length; ) {
      if (j == theirs.length || (i < mine.length && mine[i] <= theirs[j])) {
        either.add(mine[i++], mine[i++]);
      } else {
        either.add(theirs[j++], theirs[j++]);
      }
    }
    return either.build();
  }

  /**
   * Narrows this selection by one that was made on its rows alone.
   *
   * @param places counts only the selected rows, so that place 0 is the first of them
   */
  public RowSelection andThen(RowSelection places) {
    long[] mine = edges();
    long[] wanted = places.edges();
    Builder rows = new Builder();
    long firstPlace = 0;
    for (int i = 0, j = 0; i < mine.length && j < wanted.length; ) {
      long shift = mine[i] - firstPlace;
      long endPlace = mine[i + 1] - shift;
      rows.add(Math.max(wanted[j], firstPlace) + shift, Math.min(wanted[j + 1], endPlace) + shift);
      if (endPlace <= wanted[j + 1]) {
        firstPlace = endPlace;
        i += 2;
      } else {
        j += 2;
      }
    }
    return rows.build();
  }

  private long[] edges() {
    if (bitmap == null) {
      return edges;
    }
    LongStream.Builder found = LongStream.builder();
    for (int start = bitmap.nextSetBit(0); start >= 0; ) {
      int end = bitmap.nextClearBit(start);
      found.add(start).add(end);
      start = bitmap.nextSetBit(end);
    }
    return found.build().toArray();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RowSelection that
        && Arrays.equals(edges, that.edges)
        && Objects.equals(bitmap, that.bitmap);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(edges) + Objects.hashCode(bitmap);
  }

  @Override
  public String toString() {
    long[] own = edges();
    return count
        + " rows, with edges "
        + Arrays.toString(Arrays.copyOf(own, Math.min(own.length, 2 * RANGES_PRINTED)));
  }

  /** Collects ranges in the order of their starts, and joins those that touch. */
  public static final class Builder {
    private long[] edges = new long[2];
    private int size;

    /** Adds the rows from {@code start} up to but not including {@code end}, if there are any. */
    public Builder add(long start, long end) {
      if (end <= start) {
        return this;
      }
      if (start < (size == 0 ? 0 : edges[size - 2])) {
        throw new IllegalArgumentException("Cannot add row " + start + ": it is out of order");
      }
      if (size > 0 && start <= edges[size - 1]) {
        edges[size - 1] = Math.max(edges[size - 1], end);
      } else {
        edges = size == edges.length ? Arrays.copyOf(edges, 2 * size) : edges;
        edges[size++] = start;
        edges[size++] = end;
      }
      return this;
    }

    public RowSelection build() {
      long span = size == 0 ? 0 : edges[size - 1];
      boolean dense = size > 2 && span <= Math.min((long) Long.SIZE * size, Integer.MAX_VALUE - 1);
      BitSet bitmap = dense ? new BitSet((int) span) : null;
      long count = 0;
      for (int at = 0; at < size; at += 2) {
        count += edges[at + 1] - edges[at];
        if (bitmap != null) {
          bitmap.set((int) edges[at], (int) edges[at + 1]);
        }
      }
      return new RowSelection(Arrays.copyOf(edges, dense ? 0 : size), bitmap, count);
    }
  }
}
