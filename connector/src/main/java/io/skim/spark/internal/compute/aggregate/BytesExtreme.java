package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MIN or MAX of texts or bytes. */
final class BytesExtreme extends Accumulator {
  private static final int ARRAY_BYTES = 24;

  private final boolean greatest;
  private byte[] @Nullable [] best = {};
  private long held;

  BytesExtreme(boolean greatest) {
    this.greatest = greatest;
  }

  @Override
  void resize(int groups) {
    best = Arrays.copyOf(best, groups);
    held = groups == 0 ? 0 : held;
  }

  @Override
  void add(ValuesVector input, int @Nullable [] groups) {
    Values base = input.base();
    int[] index = input.index();
    for (int i = 0; i < input.count(); i++) {
      if (input.isNullAt(i)) {
        continue;
      }
      int group = groups == null ? 0 : groups[i];
      int start = base.starts[index[i]];
      int end = start + base.lengths[index[i]];
      byte[] own = best[group];
      int order =
          own == null ? 0 : Arrays.compareUnsigned(base.data, start, end, own, 0, own.length);
      if (own == null || (greatest ? order > 0 : order < 0)) {
        best[group] = base.bytes(index[i]);
        held += end - start + (own == null ? ARRAY_BYTES : -own.length);
      }
    }
  }

  @Override
  void write(int first, int count, List<Values> buffers) {
    Values out = buffers.get(0).clear(true).reserve(count);
    for (int i = 0; i < count; i++) {
      byte[] own = best[first + i];
      if (own == null) {
        out.putNull(i);
      } else {
        out.putBytes(i, own, 0, own.length);
      }
    }
  }

  @Override
  long heapBytes() {
    return held + 2L * Long.BYTES * counts.length;
  }
}
