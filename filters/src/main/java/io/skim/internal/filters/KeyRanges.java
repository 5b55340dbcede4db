package io.skim.internal.filters;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;

/**
 * Gathers any number of keys in bounded memory. The ranges hold every key that was added, and no
 * other as long as they are few enough.
 */
public final class KeyRanges implements Serializable {
  private static final long serialVersionUID = 1;
  private static final int BATCH = 1 << 15;

  /** A longer key stands for all that start as it does. */
  private static final int MAX_KEY_BYTES = 256;

  private final int maxRanges;
  private final ArrayList<Key> pending = new ArrayList<>();
  private KeySet ranges;
  private boolean exact = true;

  public KeyRanges(Key.Kind kind, int maxRanges) {
    this.maxRanges = maxRanges;
    this.ranges = KeySet.none(kind);
  }

  public void add(Key key) {
    if (!ranges.contains(key)) {
      pending.add(
          key instanceof Key.Bytes text && text.value().length > MAX_KEY_BYTES
              ? Key.of(Arrays.copyOf(text.value(), MAX_KEY_BYTES))
              : key);
      if (pending.size() == BATCH) {
        flush();
      }
    }
  }

  public void addAll(KeyRanges other) {
    exact &= other.isExact();
    include(other.ranges());
  }

  public KeySet ranges() {
    flush();
    return ranges;
  }

  /** Whether the ranges hold only keys that were added. */
  public boolean isExact() {
    flush();
    return exact;
  }

  /** Merges the keys that wait, which makes this small enough to send. */
  public void flush() {
    if (pending.isEmpty()) {
      return;
    }
    pending.sort(null);
    KeySet.Builder batch = new KeySet.Builder(ranges.kind());
    for (Key key : pending) {
      boolean cut = key instanceof Key.Bytes text && text.value().length == MAX_KEY_BYTES;
      exact &= !cut;
      batch.add(key, cut ? KeySet.startingWith(((Key.Bytes) key).value()).end(0) : key.next());
    }
    pending.clear();
    include(batch.build());
  }

  private void include(KeySet more) {
    KeySet all = ranges.union(more);
    exact &= all.ranges() <= maxRanges;
    ranges = all.coarsen(maxRanges);
  }
}
