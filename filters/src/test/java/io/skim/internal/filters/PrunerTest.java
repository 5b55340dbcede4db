package io.skim.internal.filters;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class PrunerTest {
  private static final Key.Kind KIND = Key.Kind.NUMBER;
  private static final int COLUMNS = 3;

  /** Containers of rows, each of which is an array of keys with null for NULL. */
  private record Bounds(List<List<Key[]>> containers) implements StatisticsSource {
    @Override
    public void summarize(int column, Summaries out) {
      for (int at = 0; at < containers.size(); at++) {
        List<Key[]> rows = containers.get(at);
        List<Key> values =
            rows.stream().map(row -> row[column]).filter(Objects::nonNull).sorted().toList();
        out.setNulls(at, rows.size() - values.size(), rows.size());
        if (!values.isEmpty()) {
          out.setBounds(at, values.get(0), values.get(values.size() - 1), true);
        }
      }
    }
  }

  /** Knows every value, as a dictionary does, and notes which containers it is asked about. */
  private record Values(List<List<Key[]>> containers, BitSet asked) implements StatisticsSource {
    @Override
    public boolean canLookUp(int column) {
      return true;
    }

    @Override
    public BitSet lacking(int column, KeySet keys, BitSet open) {
      asked.or(open);
      BitSet lacking = new BitSet();
      open.stream()
          .filter(
              at ->
                  containers.get(at).stream()
                      .map(row -> row[column])
                      .noneMatch(key -> key != null && keys.contains(key)))
          .forEach(lacking::set);
      return lacking;
    }
  }

  private static Predicate predicate(Random random, int depth) {
    if (depth == 0 || random.nextInt(3) == 0) {
      return Predicate.leaf(random.nextInt(COLUMNS), Match.exactly(Samples.domain(random, KIND)));
    }
    List<Predicate> children = List.of(predicate(random, depth - 1), predicate(random, depth - 1));
    return random.nextBoolean() ? Predicate.and(children) : Predicate.or(children);
  }

  private static boolean passes(Predicate predicate, Key[] row) {
    return predicate.fold(
        verdict -> verdict == Verdict.ALL,
        leaf -> Samples.holds(leaf.match().may(), row[leaf.column()]),
        Boolean::logicalAnd,
        Boolean::logicalOr);
  }

  private static BitSet all(int size) {
    BitSet all = new BitSet();
    all.set(0, size);
    return all;
  }

  @Property(tries = 500, seed = "1")
  void rulesOutNoPassingRowAndAllThatSummariesDo(@ForAll Random random) {
    List<List<Key[]>> containers = new ArrayList<>();
    for (int at = 0; at < 8; at++) {
      List<Key[]> rows = new ArrayList<>();
      for (int row = random.nextInt(3); row >= 0; row--) {
        rows.add(
            Stream.generate(
                    () -> random.nextInt(5) == 0 ? null : Samples.any(random, Samples.keys(KIND)))
                .limit(COLUMNS)
                .toArray(Key[]::new));
      }
      containers.add(rows);
    }
    Predicate predicate = predicate(random, 3);
    Pruner pruner =
        new Pruner(
            8,
            column -> KIND,
            List.of(new Bounds(containers), new Values(containers, new BitSet())));

    BitSet failing = pruner.failing(predicate, all(8));
    Verdicts verdicts = pruner.judge(predicate);

    for (int at = 0; at < 8; at++) {
      Predicate undecided = pruner.undecided(predicate, at);
      for (Key[] row : containers.get(at)) {
        assertThat(failing.get(at) && passes(predicate, row)).isFalse();
        assertThat(passes(undecided, row)).isEqualTo(passes(predicate, row));
      }
      assertThat(verdicts.get(at) == Verdict.NONE && !failing.get(at)).isFalse();
      assertThat(new Pruner(1, column -> KIND, List.of(pruner.only(at))).judge(predicate).get(0))
          .isEqualTo(verdicts.get(at));
    }
  }

  @Test
  void asksACostlierSourceOnlyAboutWhatIsStillInDoubt() {
    List<List<Key[]>> containers =
        List.of(
            column(1L, 2L), column(1L, 9L), column(1L, 5L, 9L), column(5L), column(1L, null, 9L));
    Values cheap = new Values(containers, new BitSet());
    Values costly = new Values(containers, new BitSet());
    Pruner pruner = new Pruner(5, column -> KIND, List.of(new Bounds(containers), cheap, costly));
    Predicate fiveOrNull =
        Predicate.leaf(0, Match.exactly(new Domain(KeySet.between(Key.of(5), Key.of(5)), true)));

    assertThat(pruner.failing(fiveOrNull, all(5)).stream()).containsExactly(0, 1);
    assertThat(cheap.asked().stream()).containsExactly(1, 2);
    assertThat(costly.asked().stream()).containsExactly(2);
  }

  @Property(tries = 300, seed = "2")
  void aSearchFindsThePartOfASetBetweenTwoKeys(@ForAll Random random) {
    Key.Kind kind = random.nextBoolean() ? Key.Kind.NUMBER : Key.Kind.BYTES;
    KeySet set = Samples.set(random, kind);
    Key start = Samples.any(random, Samples.keys(kind));
    Key end = Samples.any(random, Samples.keys(kind));

    assertThat(set.within(start, end))
        .isEqualTo(set.intersect(new KeySet.Builder(kind).add(start, end).build()));
  }

  private static List<Key[]> column(Long... values) {
    return Arrays.stream(values)
        .map(value -> new Key[] {value == null ? null : Key.of(value)})
        .toList();
  }
}
