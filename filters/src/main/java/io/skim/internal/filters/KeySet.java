package io.skim.internal.filters;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/**
 * An immutable set of keys, as sorted disjoint ranges.
 *
 * <p>It is held as the keys at which membership flips, its <em>cuts</em>: a key is a member if an
 * odd number of cuts are at or before it. So ranges are half-open, and a set with an odd number of
 * cuts has no upper bound.
 */
public final class KeySet implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int RANGES_PRINTED = 8;

  private final Key.Kind kind;
  // The cuts, in the array that suits the kind. The other is empty.
  private final long[] numbers;
  private final byte[][] bytes;

  private KeySet(Key.Kind kind, long[] numbers, byte[][] bytes) {
    this.kind = kind;
    this.numbers = numbers;
    this.bytes = bytes;
  }

  public static KeySet none(Key.Kind kind) {
    return new Builder(kind).build();
  }

  public static KeySet all(Key.Kind kind) {
    return atLeast(kind.least());
  }

  public static KeySet atLeast(Key key) {
    return new Builder(key.kind()).add(key, null).build();
  }

  public static KeySet greaterThan(Key key) {
    Key next = key.next();
    return next == null ? none(key.kind()) : atLeast(next);
  }

  /** The keys from {@code low} to {@code high}, both included. */
  public static KeySet between(Key low, Key high) {
    return new Builder(low.kind()).add(low, high.next()).build();
  }

  public static KeySet startingWith(byte[] prefix) {
    int length = prefix.length;
    while (length > 0 && prefix[length - 1] == -1) {
      length--;
    }
    if (length == 0) {
      return atLeast(Key.of(prefix));
    }
    byte[] end = Arrays.copyOf(prefix, length);
    end[length - 1]++;
    return new Builder(Key.Kind.BYTES).add(Key.of(prefix), Key.of(end)).build();
  }

  /** The given keys, in any order and with any repeats. */
  public static KeySet of(Key.Kind kind, List<Key> keys) {
    Builder builder = new Builder(kind);
    if (kind == Key.Kind.NUMBER) {
      keys.stream()
          .mapToLong(key -> ((Key.Num) key).value())
          .sorted()
          .forEach(value -> builder.add(Key.of(value), Key.of(value).next()));
    } else {
      keys.stream().sorted().forEach(key -> builder.add(key, key.next()));
    }
    return builder.build();
  }

  public Key.Kind kind() {
    return kind;
  }

  public boolean isEmpty() {
    return cuts() == 0;
  }

  public boolean isAll() {
    return cuts() == 1 && cut(0).equals(kind.least());
  }

  public int ranges() {
    return (cuts() + 1) / 2;
  }

  /** The first key of a range. */
  public Key start(int range) {
    return cut(2 * range);
  }

  /** The first key after a range, or null if the range has no end. */
  public @Nullable Key end(int range) {
    return 2 * range + 1 < cuts() ? cut(2 * range + 1) : null;
  }

  public boolean contains(Key key) {
    return key instanceof Key.Num number ? contains(number.value()) : rank(key) % 2 == 1;
  }

  /** As {@link #contains(Key)}, for testing many numbers. */
  public boolean contains(long key) {
    int cuts = numbers.length;
    // One comparison for both ends, which the processor can predict when few keys are inside.
    boolean outside =
        cuts > 0
            && cuts % 2 == 0
            && Long.compareUnsigned(key - numbers[0], numbers[cuts - 1] - numbers[0]) >= 0;
    return !outside && rank(key) % 2 == 1;
  }

  /** The members, or null if they are more than {@code limit}. */
  public @Nullable List<Key> members(int limit) {
    List<Key> members = new ArrayList<>();
    for (int range = 0; range < ranges(); range++) {
      Key end = end(range);
      for (Key key = start(range); key != null && !key.equals(end); key = key.next()) {
        if (members.size() == limit) {
          return null;
        }
        members.add(key);
      }
    }
    return members;
  }

  public KeySet complement() {
    Builder builder = new Builder(kind);
    Key from = kind.least();
    for (int range = 0; range < ranges() && from != null; range++) {
      builder.add(from, start(range));
      from = end(range);
    }
    return (from == null ? builder : builder.add(from, null)).build();
  }

  public KeySet union(KeySet other) {
    Builder builder = new Builder(kind);
    int mine = 0;
    int theirs = 0;
    while (mine < ranges() || theirs < other.ranges()) {
      if (theirs == other.ranges()
          || (mine < ranges() && start(mine).compareTo(other.start(theirs)) <= 0)) {
        builder.add(start(mine), end(mine++));
      } else {
        builder.add(other.start(theirs), other.end(theirs++));
      }
    }
    return builder.build();
  }

  public KeySet intersect(KeySet other) {
    return complement().union(other.complement()).complement();
  }

  /** The members from {@code start} up to but not including {@code end}, found by a search. */
  public KeySet within(Key start, Key end) {
    Builder builder = new Builder(kind);
    for (int range = rank(start) / 2;
        range < ranges() && start(range).compareTo(end) < 0;
        range++) {
      Key own = end(range);
      builder.add(
          start(range).compareTo(start) > 0 ? start(range) : start,
          own != null && own.compareTo(end) < 0 ? own : end);
    }
    return builder.build();
  }

  public KeySet minus(KeySet other) {
    return complement().union(other).complement();
  }

  /** A superset of at most {@code maxRanges} ranges, made by filling the narrowest gaps. */
  public KeySet coarsen(int maxRanges) {
    if (ranges() <= maxRanges) {
      return this;
    }
    double[] gaps = new double[ranges() - 1];
    Arrays.setAll(gaps, gap -> distance(2 * gap + 1));
    double[] sorted = gaps.clone();
    Arrays.sort(sorted);
    int filled = ranges() - maxRanges;
    double widestFilled = sorted[filled - 1];
    long tied = Arrays.stream(gaps).filter(gap -> gap == widestFilled).count();
    long tiedKept = maxRanges - 1 - Arrays.stream(gaps).filter(gap -> gap > widestFilled).count();

    Builder builder = new Builder(kind);
    int first = 0;
    long share = 0;
    for (int gap = 0; gap < gaps.length; gap++) {
      boolean keep = gaps[gap] > widestFilled;
      if (gaps[gap] == widestFilled) {
        // Equal gaps are kept at even steps, so that no one range swallows most of the keys.
        share += tiedKept;
        keep = share >= tied;
        share -= keep ? tied : 0;
      }
      if (keep) {
        builder.add(start(first), end(gap));
        first = gap + 1;
      }
    }
    return builder.add(start(first), end(gaps.length)).build();
  }

  /** A measure that grows with the distance from a cut to the next. */
  private double distance(int cut) {
    if (kind == Key.Kind.NUMBER) {
      long width = numbers[cut + 1] - numbers[cut];
      return width < 0 ? Double.MAX_VALUE : (double) width;
    }
    int common = Arrays.mismatch(bytes[cut], bytes[cut + 1]);
    int low = common < bytes[cut].length ? bytes[cut][common] & 0xff : 0;
    return ((bytes[cut + 1][common] & 0xff) - low) - 256.0 * common;
  }

  /** How many cuts are at or before a key. Two keys of one rank have no cut between them. */
  int rank(long key) {
    int found = Arrays.binarySearch(numbers, key);
    return found < 0 ? -found - 1 : found + 1;
  }

  private int rank(Key key) {
    return key instanceof Key.Num number ? rank(number.value()) : rank(((Key.Bytes) key).value());
  }

  int rank(byte[] key) {
    int found = Arrays.binarySearch(bytes, key, Arrays::compareUnsigned);
    return found < 0 ? -found - 1 : found + 1;
  }

  /** The rank of the key that sorts before all others. */
  int leastRank() {
    return kind == Key.Kind.NUMBER ? rank(Long.MIN_VALUE) : rank(new byte[0]);
  }

  int cuts() {
    return numbers.length + bytes.length;
  }

  Key cut(int index) {
    return kind == Key.Kind.NUMBER ? Key.of(numbers[index]) : Key.of(bytes[index]);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeySet that
        && kind == that.kind
        && Arrays.equals(numbers, that.numbers)
        && Arrays.deepEquals(bytes, that.bytes);
  }

  @Override
  public int hashCode() {
    return 31 * Arrays.hashCode(numbers) + Arrays.deepHashCode(bytes);
  }

  @Override
  public String toString() {
    StringJoiner text = new StringJoiner(" ", "{", "}");
    for (int range = 0; range < Math.min(ranges(), RANGES_PRINTED); range++) {
      Key end = end(range);
      text.add("[" + start(range) + ", " + (end == null ? "" : end) + ")");
    }
    if (ranges() > RANGES_PRINTED) {
      text.add("and " + (ranges() - RANGES_PRINTED) + " more");
    }
    return text.toString();
  }

  /** Collects ranges in the order of their starts, and joins those that touch. */
  public static final class Builder {
    private final Key.Kind kind;
    private final List<Key> cuts = new ArrayList<>();

    public Builder(Key.Kind kind) {
      this.kind = kind;
    }

    /** Adds the keys from {@code start} up to but not including {@code end}; null is no end. */
    public Builder add(Key start, @Nullable Key end) {
      int last = cuts.size() - 1;
      if (cuts.size() % 2 == 1 || (end != null && end.compareTo(start) <= 0)) {
        return this;
      }
      if (last < 0 || start.compareTo(cuts.get(last)) > 0) {
        cuts.add(start);
      } else if (end == null || end.compareTo(cuts.get(last)) > 0) {
        cuts.remove(last);
      } else {
        return this;
      }
      if (end != null) {
        cuts.add(end);
      }
      return this;
    }

    public KeySet build() {
      long[] numbers = new long[kind == Key.Kind.NUMBER ? cuts.size() : 0];
      byte[][] bytes = new byte[cuts.size() - numbers.length][];
      Arrays.setAll(numbers, cut -> ((Key.Num) cuts.get(cut)).value());
      Arrays.setAll(bytes, cut -> ((Key.Bytes) cuts.get(cut)).value());
      return new KeySet(kind, numbers, bytes);
    }
  }
}
