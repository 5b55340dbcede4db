package io.skim.internal.filters;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * Judges a run of containers by what some sources know of them. Summaries come first. Keys are
 * looked up only in containers that are still in doubt, source by source. For one thread.
 */
public final class Pruner {
  private final int size;
  private final IntFunction<Key.Kind> kinds;
  private final List<StatisticsSource> sources;
  private final Map<Integer, Summaries> summaries = new HashMap<>();

  /**
   * Prepares to judge {@code size} containers.
   *
   * @param kinds the kind of a column's keys, by its number
   * @param sources the cheapest first
   */
  public Pruner(int size, IntFunction<Key.Kind> kinds, List<StatisticsSource> sources) {
    this.size = size;
    this.kinds = kinds;
    this.sources = sources;
  }

  /** What all the sources together say of a column. Each is asked once. */
  public Summaries summaries(int column) {
    Summaries known = summaries.get(column);
    if (known == null) {
      known = new Summaries(kinds.apply(column), size);
      for (StatisticsSource source : sources) {
        source.summarize(column, known);
      }
      summaries.put(column, known);
    }
    return known;
  }

  /** The summaries of one container, as a source for a run of just that one. */
  public StatisticsSource only(int container) {
    return new StatisticsSource() {
      @Override
      public void summarize(int column, Summaries out) {
        out.copy(summaries(column), container);
      }
    };
  }

  /** The verdicts that summaries give. */
  public Verdicts judge(Predicate predicate) {
    return Verdicts.judge(predicate, size, this::summaries);
  }

  /** The predicate, less the tests that summaries settle for one container. */
  public Predicate undecided(Predicate predicate, int container) {
    return predicate.map(leaf -> leaf.settledBy(verdict(leaf, container)));
  }

  /** Those of some containers in which no row passes, by summaries and lookups together. */
  public BitSet failing(Predicate predicate, BitSet containers) {
    if (predicate instanceof Predicate.Leaf leaf) {
      return failingTest(leaf, containers);
    }
    BitSet failing = new BitSet();
    if (predicate instanceof Predicate.Junction junction) {
      // An AND fails where any child does, and an OR where all do. Each child is asked only about
      // the containers that the ones before it left open.
      BitSet open = (BitSet) containers.clone();
      for (int i = 0; i < junction.children().size() && !open.isEmpty(); i++) {
        BitSet found = failing(junction.children().get(i), open);
        if (junction.and()) {
          failing.or(found);
          open.andNot(found);
        } else {
          open = found;
        }
      }
      return junction.and() ? failing : open;
    }
    return predicate.equals(Constant.NEVER) ? (BitSet) containers.clone() : failing;
  }

  /** Whether {@link #failing} can find more than {@link #judge} does. */
  public boolean canLookUp(Predicate predicate) {
    return predicate.leaves().stream()
        .anyMatch(leaf -> sources.stream().anyMatch(source -> source.canLookUp(leaf.column())));
  }

  private BitSet failingTest(Predicate.Leaf leaf, BitSet containers) {
    Domain passing = leaf.match().may();
    Summaries column = summaries(leaf.column());
    BitSet failing = new BitSet();
    BitSet open = new BitSet();
    for (int at = containers.nextSetBit(0); at >= 0; at = containers.nextSetBit(at + 1)) {
      Verdict verdict = column.within(at, passing);
      failing.set(at, verdict == Verdict.NONE);
      // A lookup knows nothing of NULLs, so it cannot rule out a container in which one may pass.
      open.set(at, verdict == Verdict.SOME && (!passing.nulls() || column.nulls(at) == 0));
    }
    for (StatisticsSource source : sources) {
      if (!open.isEmpty() && !passing.keys().isAll() && source.canLookUp(leaf.column())) {
        BitSet lacking = source.lacking(leaf.column(), passing.keys(), open);
        failing.or(lacking);
        open.andNot(lacking);
      }
    }
    return failing;
  }

  private Verdict verdict(Predicate.Leaf leaf, int container) {
    Match match = leaf.match();
    return summaries(leaf.column()).verdict(container, match, match.isExact());
  }
}
