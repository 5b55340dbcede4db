package io.skim.internal.filters;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.BitSet;
import java.util.List;
import java.util.PrimitiveIterator;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

/** Holds the algebra to plain sets of bits, on sparse and on dense selections. */
class RowSelectionTest {
  private static final int ROWS = 2_000;

  private static BitSet bits(Random random) {
    int longestRun = 1 << random.nextInt(12);
    BitSet bits = new BitSet();
    boolean selected = random.nextBoolean();
    for (int row = 0; row < ROWS; selected = !selected) {
      int end = Math.min(ROWS, row + 1 + random.nextInt(longestRun));
      bits.set(row, end, selected);
      row = end;
    }
    return bits;
  }

  private static RowSelection of(BitSet bits) {
    RowSelection.Builder rows = new RowSelection.Builder();
    bits.stream().forEach(row -> rows.add(row, row + 1L));
    return rows.build();
  }

  @Property(tries = 200, seed = "1")
  void holdsJustTheRowsThatWereAdded(@ForAll Random random) {
    BitSet bits = bits(random);
    RowSelection rows = of(bits);
    BitSet ranges = new BitSet();
    rows.forEachRange((start, end) -> ranges.set((int) start, (int) end));
    BitSet single = new BitSet();
    rows.rows().forEachRemaining((long row) -> single.set((int) row));

    assertThat(ranges).isEqualTo(single).isEqualTo(bits);
    assertThat(rows.count()).isEqualTo(bits.cardinality());
    assertThat(IntStream.rangeClosed(0, ROWS).mapToLong(rows::next).toArray())
        .isEqualTo(
            IntStream.rangeClosed(0, ROWS)
                .map(bits::nextSetBit)
                .mapToLong(next -> next < 0 ? Long.MAX_VALUE : next)
                .toArray());
  }

  @Property(tries = 200, seed = "2")
  void andAndOrAreThoseOfSets(@ForAll Random random) {
    BitSet left = bits(random);
    BitSet right = bits(random);
    BitSet both = (BitSet) left.clone();
    both.and(right);
    BitSet either = (BitSet) left.clone();
    either.or(right);

    assertThat(of(left).and(of(right))).isEqualTo(of(both)).hasSameHashCodeAs(of(both));
    assertThat(of(left).or(of(right))).isEqualTo(of(either));
  }

  @Property(tries = 200, seed = "3")
  void andThenPicksRowsByTheirPlaces(@ForAll Random random) {
    BitSet first = bits(random);
    BitSet places = bits(random);
    int[] rows = first.stream().toArray();
    BitSet picked = new BitSet();
    places.stream().filter(place -> place < rows.length).forEach(place -> picked.set(rows[place]));

    assertThat(of(first).andThen(of(places))).isEqualTo(of(picked));
  }

  @Property(tries = 200, seed = "4")
  void andThenIsAssociativeAndAllIsItsUnit(@ForAll Random random) {
    RowSelection first = of(bits(random));
    RowSelection second = of(bits(random));
    RowSelection third = of(bits(random));

    assertThat(first.andThen(second).andThen(third))
        .isEqualTo(first.andThen(second.andThen(third)));
    assertThat(first.andThen(second.and(third)))
        .isEqualTo(first.andThen(second).and(first.andThen(third)));
    assertThat(RowSelection.all(ROWS).andThen(first)).isEqualTo(first);
    assertThat(first.andThen(RowSelection.all(Long.MAX_VALUE))).isEqualTo(first);
    assertThat(first.andThen(RowSelection.NONE)).isEqualTo(RowSelection.NONE);
  }

  @Test
  void numbersRowsBeyondAnInt() {
    long far = 1L << 40;
    RowSelection rows = new RowSelection.Builder().add(5, 7).add(far, 2 * far).build();
    PrimitiveIterator.OfLong each =
        rows.andThen(new RowSelection.Builder().add(1, 3).build()).rows();

    assertThat(rows.count()).isEqualTo(far + 2);
    assertThat(List.of(each.nextLong(), each.nextLong())).containsExactly(6L, far);
    assertThat(each.hasNext()).isFalse();
  }

  @Test
  void refusesRangesOutOfOrder() {
    assertThatThrownBy(() -> new RowSelection.Builder().add(5, 7).add(4, 9))
        .hasMessageContaining("row 4");
  }
}
