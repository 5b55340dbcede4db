package io.skim.spark.internal.write;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.codegen.LazilyGeneratedOrdering;

/**
 * A Hilbert curve through the ranks of some columns. Ranks are spread evenly whatever the values
 * are, and the curve never jumps, so any stretch of it is narrow in every column.
 */
record Curve(List<Axis> axes) implements Serializable {
  private static final int BITS = 12;
  private static final int RANKS = 1 << BITS;

  /** The curve through a run of a sample's columns. With no column, every position is 0. */
  static Curve through(Sample sample, int from, int to) {
    return new Curve(
        IntStream.range(from, to)
            .mapToObj(column -> Axis.of(sample, sample.order(column, column + 1)))
            .toList());
  }

  /** How far along the curve a row is, which has the sample's columns. */
  long position(InternalRow values) {
    int[] point = new int[axes.size()];
    for (int axis = 0; axis < point.length; axis++) {
      point[axis] = axes.get(axis).rank(values);
    }
    return point.length == 0 ? 0 : hilbert(point, BITS);
  }

  /**
   * The position of a point whose coordinates have so many bits, by the method of J. Skilling,
   * "Programming the Hilbert curve" (2004). It overwrites the point.
   */
  static long hilbert(int[] point, int bits) {
    // From the largest cell to the smallest, turn and mirror the rest into the standard pose.
    for (int level = bits - 1; level > 0; level--) {
      int below = (1 << level) - 1;
      for (int axis = 0; axis < point.length; axis++) {
        int upper = -((point[axis] >> level) & 1);
        int swapped = (point[0] ^ point[axis]) & below & ~upper;
        point[0] ^= (below & upper) | swapped;
        point[axis] ^= swapped;
      }
    }
    // The interleaved bits are now the Gray code of the position.
    long position = 0;
    for (int level = bits - 1; level >= 0; level--) {
      for (int coordinate : point) {
        position = (position << 1) | (((coordinate >> level) ^ position) & 1);
      }
    }
    return position;
  }

  /** One column's values, cut into steps that each have a rank. */
  static final class Axis implements Serializable {
    private static final long serialVersionUID = 1;

    private final LazilyGeneratedOrdering order;
    // The last value of each step. What lies beyond them all has the last rank.
    private final InternalRow[] ends;
    private final int[] ranks;

    private Axis(LazilyGeneratedOrdering order, InternalRow[] ends, int[] ranks) {
      this.order = order;
      this.ends = ends;
      this.ranks = ranks;
    }

    static Axis of(Sample sample, LazilyGeneratedOrdering order) {
      List<Sample.Drawn> sorted = new ArrayList<>(sample.drawn());
      sorted.sort(Comparator.comparing(Sample.Drawn::values, order));
      double perRank = sample.rows() / RANKS;
      List<InternalRow> ends = new ArrayList<>();
      IntStream.Builder ranks = IntStream.builder();
      double start = 0;
      double seen = 0;
      for (int i = 0; i < sorted.size(); i++) {
        InternalRow value = sorted.get(i).values();
        seen += sorted.get(i).weight();
        if (i == sorted.size() - 1
            || (seen - start >= perRank && order.compare(value, sorted.get(i + 1).values()) != 0)) {
          ends.add(value);
          ranks.add((int) ((start + seen) / 2 / perRank));
          start = seen;
        }
      }
      return new Axis(
          order, ends.toArray(InternalRow[]::new), ranks.add(RANKS - 1).build().toArray());
    }

    int rank(InternalRow values) {
      int found = Arrays.binarySearch(ends, values, order);
      return ranks[found < 0 ? -found - 1 : found];
    }
  }
}
