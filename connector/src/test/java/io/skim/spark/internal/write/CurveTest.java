package io.skim.spark.internal.write;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CurveTest {
  private static final int BITS = 3;

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4})
  void visitsEveryPointOnceInStepsOfOne(int axes) {
    int[][] byPosition = new int[1 << (BITS * axes)][];
    for (int number = 0; number < byPosition.length; number++) {
      int digits = number;
      int[] point =
          IntStream.range(0, axes).map(axis -> (digits >> (BITS * axis)) % (1 << BITS)).toArray();
      byPosition[(int) Curve.hilbert(point.clone(), BITS)] = point;
    }

    assertThat((Object[]) byPosition).doesNotContainNull();
    for (int position = 1; position < byPosition.length; position++) {
      int[] from = byPosition[position - 1];
      int[] to = byPosition[position];
      assertThat(IntStream.range(0, axes).map(axis -> Math.abs(from[axis] - to[axis])).sum())
          .isOne();
    }
  }
}
