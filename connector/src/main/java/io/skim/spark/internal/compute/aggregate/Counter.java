package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** COUNT. */
final class Counter extends Accumulator {
  @Override
  void resize(int groups) {
    // The counts are all that it has.
  }

  @Override
  void add(ValuesVector input, int @Nullable [] groups) {
    count(input, groups);
  }

  @Override
  void write(int first, int count, List<Values> buffers) {
    writeCounts(first, count, buffers.get(0));
  }

  @Override
  long heapBytes() {
    return (long) Long.BYTES * counts.length;
  }
}
