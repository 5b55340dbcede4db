package io.skim.internal.filters;

import java.io.Serializable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BinaryOperator;
import java.util.function.Function;

/**
 * Where a filter is TRUE: AND and OR over tests of single columns. There is no NOT. Whoever builds
 * a predicate pushes NOT to the leaves, where "is FALSE" is a domain like any other.
 */
public sealed interface Predicate extends Serializable
    permits Constant, Predicate.Leaf, Predicate.Junction {
  /** A test of the column with the given number. */
  record Leaf(int column, Match match) implements Predicate {
    /** What is left of the test in a container with the given verdict. */
    public Predicate settledBy(Verdict verdict) {
      return switch (verdict) {
        case NONE -> Constant.NEVER;
        case SOME -> this;
        case ALL -> Constant.ALWAYS;
      };
    }
  }

  /** An AND or an OR of two or more predicates. */
  record Junction(boolean and, List<Predicate> children) implements Predicate {}

  static Predicate leaf(int column, Match match) {
    if (match.may().isNone()) {
      return Constant.NEVER;
    }
    if (match.must().isAll()) {
      return Constant.ALWAYS;
    }
    return match.may().isAll() && match.must().isNone() ? Constant.OPAQUE : new Leaf(column, match);
  }

  static Predicate and(List<Predicate> children) {
    return junction(true, children);
  }

  static Predicate or(List<Predicate> children) {
    return junction(false, children);
  }

  /** Flattens, merges the tests of each column into one, and drops what cannot matter. */
  private static Predicate junction(boolean and, List<Predicate> children) {
    Map<Integer, Deque<Match>> tests = new LinkedHashMap<>();
    List<Predicate> others = new ArrayList<>();
    boolean opaque = false;
    Deque<Predicate> pending = new ArrayDeque<>(children);
    while (!pending.isEmpty()) {
      Predicate child = pending.remove();
      if (child instanceof Junction junction && junction.and == and) {
        pending.addAll(junction.children);
      } else if (child instanceof Leaf leaf) {
        tests.computeIfAbsent(leaf.column, column -> new ArrayDeque<>()).add(leaf.match);
      } else if (!child.equals(Constant.OPAQUE) || !opaque) {
        opaque |= child.equals(Constant.OPAQUE);
        others.add(child);
      }
    }
    List<Predicate> kept = new ArrayList<>();
    tests.forEach(
        (column, matches) -> {
          // In pairs, so that a long chain costs n log n.
          while (matches.size() > 1) {
            Match first = matches.remove();
            matches.add(and ? first.and(matches.remove()) : first.or(matches.remove()));
          }
          kept.add(leaf(column, matches.remove()));
        });
    kept.addAll(others);
    Predicate neutral = and ? Constant.ALWAYS : Constant.NEVER;
    Predicate decisive = and ? Constant.NEVER : Constant.ALWAYS;
    kept.removeIf(neutral::equals);
    if (kept.contains(decisive)) {
      return decisive;
    }
    if (kept.size() < 2) {
      return kept.isEmpty() ? neutral : kept.get(0);
    }
    return new Junction(and, List.copyOf(kept));
  }

  /** Reduces the predicate from its leaves and constants up. */
  default <T> T fold(
      Function<Verdict, T> constant,
      Function<Leaf, T> leaf,
      BinaryOperator<T> and,
      BinaryOperator<T> or) {
    if (this instanceof Constant value) {
      return constant.apply(value.verdict());
    }
    if (this instanceof Leaf test) {
      return leaf.apply(test);
    }
    Junction junction = (Junction) this;
    T result = junction.children.get(0).fold(constant, leaf, and, or);
    for (Predicate child : junction.children.subList(1, junction.children.size())) {
      result = (junction.and ? and : or).apply(result, child.fold(constant, leaf, and, or));
    }
    return result;
  }

  /** The predicate with each leaf replaced. */
  default Predicate map(Function<Leaf, Predicate> replacement) {
    if (this instanceof Junction junction) {
      return junction(
          junction.and, junction.children.stream().map(child -> child.map(replacement)).toList());
    }
    return this instanceof Leaf leaf ? replacement.apply(leaf) : this;
  }

  default List<Leaf> leaves() {
    if (this instanceof Junction junction) {
      return junction.children.stream().flatMap(child -> child.leaves().stream()).toList();
    }
    return this instanceof Leaf leaf ? List.of(leaf) : List.of();
  }

  /** Whether any statistics could prove that no row passes. */
  default boolean canSkip() {
    return fold(
        verdict -> verdict == Verdict.NONE,
        leaf -> !leaf.match.may().isAll(),
        Boolean::logicalOr,
        Boolean::logicalAnd);
  }
}
