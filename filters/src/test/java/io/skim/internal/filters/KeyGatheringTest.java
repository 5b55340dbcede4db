package io.skim.internal.filters;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What stands for a join's keys never loses one, and stays small. */
class KeyGatheringTest {
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 100, 101, 200_000})
  void rangesHoldEveryKeyAndAreExactWhileFew(int count) {
    List<Key> keys = new Random(count).longs(count).mapToObj(Key::of).toList();
    KeyRanges all = new KeyRanges(Key.Kind.NUMBER, 100);
    KeyRanges half = new KeyRanges(Key.Kind.NUMBER, 100);
    for (int i = 0; i < count; i++) {
      (i % 2 == 0 ? all : half).add(keys.get(i));
    }
    all.addAll(half);

    assertThat(keys).allMatch(all.ranges()::contains);
    assertThat(all.ranges().ranges()).isLessThanOrEqualTo(100);
    assertThat(all.isExact()).isEqualTo(count <= 100);
    assertThat(all.ranges().equals(KeySet.of(Key.Kind.NUMBER, keys))).isEqualTo(count <= 100);
  }

  @Test
  void rangesKeepAWideGapAmongManyKeys() {
    KeyRanges ranges = new KeyRanges(Key.Kind.NUMBER, 2);
    new Random(1).longs(100_000, 0, 1_000_000).forEach(n -> ranges.add(Key.of(n + (n % 2 << 40))));

    assertThat(ranges.ranges().contains(1L << 39)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(bytes = {'a', -1})
  void rangesKeepOnlyTheStartOfALongKey(byte filling) {
    byte[] key = new byte[100_000];
    Arrays.fill(key, filling);
    KeyRanges ranges = new KeyRanges(Key.Kind.BYTES, 100);
    ranges.add(Key.of(key));

    assertThat(ranges.ranges().contains(Key.of(key))).isTrue();
    assertThat(((Key.Bytes) ranges.ranges().start(0)).value()).hasSizeLessThan(1_000);
    assertThat(ranges.isExact()).isFalse();
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 1_200, 1L << 32, 1L << 44})
  void aBloomFilterHoldsEveryKeyAndFewOthers(long step) {
    int count = 65_536;
    // Sized for rows that repeat each key 50 times.
    KeyBloom all = new KeyBloom(new long[KeyBloom.wordsFor(50L * count, 1 << 30)]);
    KeyBloom half = new KeyBloom(new long[all.words().length]);
    LongStream.range(0, count).forEach(n -> (n % 2 == 0 ? all : half).add(n * step));
    all.addAll(half);
    KeyBloom compact = all.compact();

    assertThat(LongStream.range(0, count).allMatch(n -> compact.mayContain(n * step))).isTrue();
    assertThat(LongStream.range(count, 2 * count).filter(n -> compact.mayContain(n * step)).count())
        .isLessThan(count / 100);
    assertThat(compact.words().length * Long.BYTES).isLessThanOrEqualTo(4 * count);
  }

  @Test
  void aBloomFilterKeepsToItsLimitOrIsNotMade() {
    assertThat(KeyBloom.wordsFor(10_000_000, 16 << 20) * Long.BYTES).isEqualTo(16 << 20);
    assertThat(KeyBloom.wordsFor(1_000_000_000, 16 << 20)).isZero();
    assertThat(KeyBloom.wordsFor(1, 0)).isZero();
  }
}
