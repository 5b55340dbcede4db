package io.skim.spark.internal.storage;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * The arrays that a task fetches row groups into, each used again for the next row group. A new
 * array of several megabytes must be cleared and paged in, which costs more than reading into it.
 */
public final class Arena {
  /** A smaller array is cheap to make. */
  private static final int MIN_KEPT = 64 << 10;

  private List<byte[]> free = new ArrayList<>();
  private List<byte[]> taken = new ArrayList<>();

  /** An array of at least a length, with anything in it. */
  byte[] take(int length) {
    if (length < MIN_KEPT) {
      return new byte[length];
    }
    byte[] array =
        free.stream()
            .filter(each -> each.length >= length && each.length / 2 <= length)
            .min(Comparator.comparingInt(each -> each.length))
            .orElse(null);
    if (array == null) {
      // One that no longer fits goes for each that is made, so that both are never held.
      free.stream()
          .max(Comparator.comparingInt(each -> -Math.abs(each.length - length)))
          .ifPresent(free::remove);
      // With some room to spare, as the next row group's may be a little longer.
      array = new byte[length + Math.min(length / 32, Integer.MAX_VALUE - length)];
    }
    free.remove(array);
    taken.add(array);
    return array;
  }

  /** Says that nothing which was fetched is in use any more. */
  public void reset() {
    if (!taken.isEmpty()) {
      free = taken;
      taken = new ArrayList<>();
    }
  }
}
