package io.skim.spark.internal.compute.aggregate;

import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.EntryNotes;
import io.skim.spark.internal.compute.ValuesVector;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.unsafe.Platform;

/** Numbers the distinct values of a grouping key, from 0 in the order in which they come. */
final class KeyCodes {
  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;
  private static final int FIRST_BITS = 10;
  private static final int NONE = -1;

  /** The value of each code. */
  final Values values = new Values();

  /** For each entry of the dictionary in use, one more than its code. */
  private final EntryNotes byEntry = new EntryNotes();

  /** An open table of one more than each code, or 0 where it is free. */
  private int[] table = new int[1 << FIRST_BITS];

  private int shift = Long.SIZE - FIRST_BITS;
  private int nullCode = NONE;

  KeyCodes(boolean isBytes) {
    values.clear(isBytes);
  }

  /** Puts the code of each row of a vector. */
  void encode(ValuesVector keys, int[] codes) {
    Values base = keys.base();
    int[] index = keys.index();
    if (!keys.isCoded()) {
      for (int i = 0; i < keys.count(); i++) {
        codes[i] = codeOf(base, index[i]);
      }
      return;
    }
    int[] known = byEntry.of(base);
    for (int i = byEntry.nextUnknown(keys, 0);
        i < keys.count();
        i = byEntry.nextUnknown(keys, i + 1)) {
      known[index[i]] = codeOf(base, index[i]) + 1;
    }
    lookUp(known, index, keys.count(), codes);
  }

  private static void lookUp(int[] known, int[] index, int count, int[] codes) {
    for (int i = 0; i < count; i++) {
      codes[i] = known[index[i]] - 1;
    }
  }

  private int codeOf(Values from, int at) {
    if (from.nulls[at]) {
      if (nullCode == NONE) {
        nullCode = values.size++;
        values.reserve(values.size).putNull(nullCode);
      }
      return nullCode;
    } else if (!values.isBytes) {
      return codeOf(from.numbers[at]);
    }
    int place = home(hash(from, at));
    for (; table[place] != 0; place = (place + 1) & (table.length - 1)) {
      if (values.compareBytes(table[place] - 1, from, at) == 0) {
        return table[place] - 1;
      }
    }
    values.reserve(values.size + 1).put(values.size, from, at);
    return added(place);
  }

  int codeOf(long number) {
    int place = home(number);
    for (int found = table[place]; found != 0; found = table[place]) {
      if (values.numbers[found - 1] == number) {
        return found - 1;
      }
      place = (place + 1) & (table.length - 1);
    }
    values.reserve(values.size + 1).putNumber(values.size, number);
    return added(place);
  }

  private int home(long hash) {
    return (int) ((hash * GOLDEN_RATIO) >>> shift);
  }

  private static long hash(Values from, int at) {
    if (!from.isBytes) {
      return from.numbers[at];
    }
    long start = Platform.BYTE_ARRAY_OFFSET + (long) from.starts[at];
    return XXH64.hashUnsafeBytes(from.data, start, from.lengths[at], 0);
  }

  private int added(int place) {
    table[place] = ++values.size;
    if (values.size > table.length / 3) {
      table = new int[2 * table.length];
      shift--;
      for (int code = 0; code < values.size; code++) {
        if (code != nullCode) {
          int free = home(hash(values, code));
          while (table[free] != 0) {
            free = (free + 1) & (table.length - 1);
          }
          table[free] = code + 1;
        }
      }
    }
    return values.size - 1;
  }

  long heapBytes() {
    return values.heapBytes() + (long) Integer.BYTES * table.length;
  }
}
