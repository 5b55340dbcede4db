package io.skim.internal.filters;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A function of a column that never falls as its argument rises, and is NULL just for NULL: a
 * widening cast, a date part, adding an interval.
 *
 * <p>A test of its result is mapped back to the column by searching for the least argument that
 * reaches each cut. The search runs the engine's own function, so rounding and values out of range
 * need no rule of their own.
 *
 * @param kind how arguments, which are integers, are encoded as keys
 * @param first the least argument for which the function is known to behave
 * @param last the greatest such argument
 * @param total whether the column can hold no value outside those two
 * @param function the key of the result for an argument
 * @param doubt where the function may dip for a while, as local time does when clocks go back
 */
public record Monotone(
    Key.Kind kind,
    BigInteger first,
    BigInteger last,
    boolean total,
    Function<BigInteger, Key> function,
    Doubt doubt) {

  /** Each cut costs a search, so longer lists are coarsened first. */
  private static final int MAX_RANGES = 1_000;

  /** Says how far from a boundary arguments may lie on the wrong side of it. */
  @FunctionalInterface
  public interface Doubt {
    Doubt NONE = boundary -> 0;

    long around(long boundary);
  }

  /** The match on the column, given the match on the function's result. */
  public Match preimage(Match result) {
    Match coarse = result.coarsen(MAX_RANGES);
    Map<Key, BigInteger> boundaries = new HashMap<>();
    Match match =
        new Match(preimage(coarse.may(), boundaries), preimage(coarse.must(), boundaries));

    Map<BigInteger, BigInteger> doubted = new TreeMap<>();
    for (BigInteger boundary : boundaries.values()) {
      boolean inside = boundary.compareTo(first) > 0 && boundary.compareTo(last) <= 0;
      BigInteger reach = BigInteger.valueOf(inside ? doubt.around(boundary.longValue()) : 0);
      if (reach.signum() > 0) {
        doubted.merge(
            boundary.subtract(reach).max(first), boundary.add(reach).min(last), BigInteger::max);
      }
    }
    KeySet.Builder near = new KeySet.Builder(kind);
    doubted.forEach((low, high) -> near.add(key(low), key(high).next()));
    KeySet unsure =
        total
            ? near.build()
            : near.build().union(KeySet.between(key(first), key(last)).complement());
    return unsure.isEmpty() ? match : match.unsureOf(unsure);
  }

  private Domain preimage(Domain domain, Map<Key, BigInteger> boundaries) {
    KeySet keys = domain.keys();
    KeySet.Builder arguments = new KeySet.Builder(kind);
    for (int range = 0; range < keys.ranges(); range++) {
      Key start = cut(boundaries.computeIfAbsent(keys.start(range), this::leastReaching));
      Key end = keys.end(range);
      if (start != null) {
        arguments.add(
            start, end == null ? null : cut(boundaries.computeIfAbsent(end, this::leastReaching)));
      }
    }
    return new Domain(arguments.build(), domain.nulls());
  }

  /** The least argument whose result is at or above the target, or one past the last. */
  private BigInteger leastReaching(Key target) {
    BigInteger low = first;
    BigInteger high = last.add(BigInteger.ONE);
    while (low.compareTo(high) < 0) {
      BigInteger middle = low.add(high).shiftRight(1);
      if (function.apply(middle).compareTo(target) >= 0) {
        high = middle;
      } else {
        low = middle.add(BigInteger.ONE);
      }
    }
    return low;
  }

  /** A boundary at either end of the arguments is no bound at all. */
  private @Nullable Key cut(BigInteger boundary) {
    if (boundary.compareTo(last) > 0) {
      return null;
    }
    return boundary.equals(first) ? kind.least() : key(boundary);
  }

  private Key key(BigInteger argument) {
    return kind == Key.Kind.NUMBER
        ? Key.of(argument.longValueExact())
        : Key.of(Key.encode(argument));
  }
}
