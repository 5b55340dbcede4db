package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.ValuesVector;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** MIN or MAX of numbers. Of equal values, such as 0.0 and -0.0, the first is kept, as in Spark. */
final class NumberExtreme extends Accumulator {
  private final Form form;

  /** Flips the bits of keys, and so their order, for MIN. */
  private final long flip;

  private long[] best = {};

  NumberExtreme(Form form, boolean greatest) {
    this.form = form;
    this.flip = greatest ? 0 : -1;
  }

  @Override
  void resize(int groups) {
    best = Arrays.copyOf(best, groups);
  }

  @Override
  void add(ValuesVector input, int @Nullable [] groups) {
    long[] numbers = input.numbers();
    boolean[] nulls = nulls(input);
    long[] own = best;
    long[] seen = counts;
    for (int i = 0; i < input.count(); i++) {
      int group = groups == null ? 0 : groups[i];
      boolean better = (form.key(numbers[i]) ^ flip) > (form.key(own[group]) ^ flip);
      if ((better || seen[group] == 0) && !nulls[i]) {
        own[group] = numbers[i];
        seen[group] = 1;
      }
    }
  }

  @Override
  void write(int first, int count, List<Values> buffers) {
    writeOrNull(first, count, best, buffers.get(0));
  }

  @Override
  long heapBytes() {
    return 2L * Long.BYTES * counts.length;
  }
}
