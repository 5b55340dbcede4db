package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Tests whether texts or bytes are in a domain, without copying them. */
final class BytesTest extends EachValueTest {
  private final Slot slot;
  private final boolean takesNull;
  private final boolean perEntry;
  private final ValuesVector vector;

  /** The keys at which membership flips, ascending. */
  private final Values cuts = new Values().clear(true);

  BytesTest(Slot slot, DataType type, Domain domain, boolean perEntry, Tally tally) {
    super(tally);
    this.slot = slot;
    this.takesNull = domain.nulls();
    this.perEntry = perEntry;
    this.vector = new ValuesVector(type);
    KeySet keys = domain.keys();
    cuts.reserve(2 * keys.ranges());
    for (int range = 0; range < keys.ranges(); range++) {
      addCut(keys.start(range));
      addCut(keys.end(range));
    }
  }

  private void addCut(@Nullable Key cut) {
    if (cut instanceof Key.Bytes bytes) {
      cuts.putBytes(cuts.size++, bytes.value(), 0, bytes.value().length);
    }
  }

  @Override
  @Nullable ValuesVector load(Window window, Rows rows) {
    return vector.show(window.values(slot), rows).isCoded() && perEntry ? vector : null;
  }

  @Override
  boolean passes(int place) {
    if (vector.isNullAt(place)) {
      return takesNull;
    }
    int at = vector.index()[place];
    int low = 0;
    for (int high = cuts.size; low < high; ) {
      int middle = (low + high) >>> 1;
      if (cuts.compareBytes(middle, vector.base(), at) <= 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low % 2 == 1;
  }
}
