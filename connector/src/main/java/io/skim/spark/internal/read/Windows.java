package io.skim.spark.internal.read;

import io.skim.internal.filters.RowSelection;
import io.skim.internal.pages.decode.Rows;
import java.util.stream.LongStream;

/** Cuts a selection of a row group's rows into windows. */
final class Windows {
  private final long[] edges;
  private final int batchRows;
  private final int[] ascending;
  private int range;

  /** The first row that no window has had. */
  private long next;

  /**
   * Starts before the first row.
   *
   * @param batch every position of a batch
   */
  Windows(RowSelection rows, Rows batch) {
    LongStream.Builder found = LongStream.builder();
    rows.forEachRange((start, end) -> found.add(start).add(end));
    this.edges = found.build().toArray();
    this.batchRows = batch.count;
    this.ascending = batch.positions;
  }

  boolean hasNext() {
    return range < edges.length;
  }

  /** Makes some rows, with room for a batch, those of the next window. */
  void next(Rows rows) {
    long first = Math.max(next, edges[range]);
    int[] positions = rows.positions;
    int count = 0;
    next = first + batchRows;
    while (hasNext() && edges[range] < next) {
      int from = (int) (Math.max(edges[range], first) - first);
      int length = (int) (Math.min(edges[range + 1], next) - first) - from;
      System.arraycopy(ascending, from, positions, count, length);
      count += length;
      if (edges[range + 1] > next) {
        break;
      }
      range += 2;
    }
    rows.first = first;
    rows.count = count;
  }

  /** Adds the rows that no window has had. */
  void addRest(RowSelection.Builder rows) {
    for (int at = range; at < edges.length; at += 2) {
      rows.add(Math.max(edges[at], next), edges[at + 1]);
    }
  }
}
