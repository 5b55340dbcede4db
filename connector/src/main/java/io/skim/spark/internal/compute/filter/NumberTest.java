package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Tests whether numbers are in a domain. One comparison tells whether a key lies between the
 * domain's ends. If the domain has gaps, a bitmap then tells more, and a search the rest.
 */
final class NumberTest implements RowTest {
  /** A bitmap of every key between the ends may have so many bits for each range. */
  private static final long BITS_PER_RANGE = 4_096;

  private static final long MAX_BITS = 1L << 26;

  /** A bitmap of hashes has at least so many bits for each key. */
  private static final int HASH_BITS_PER_KEY = 32;

  private static final long GOLDEN_RATIO = 0x9E3779B97F4A7C15L;

  private final Slot slot;
  private final Form form;
  private final KeySet keys;
  private final int takesNull;
  private final ValuesVector vector;
  private final long least;

  /** The greatest key less the least, unsigned. */
  private final long width;

  /** A bit for each key from the least on, or else for the hash of each key; empty if neither. */
  private long[] bitmap = {};

  private int hashShift;
  private long[] floatKeys = {};
  private final Marks marks = new Marks();

  // The dictionary in use, how many rows have come with it, and the mark of each entry if known.
  private @Nullable Values dictionary;
  private long rowsOfDictionary;
  private byte @Nullable [] entryMarks;

  NumberTest(Slot slot, DataType type, Domain domain) {
    this.slot = slot;
    this.form = Form.of(type);
    this.keys = domain.keys();
    this.takesNull = domain.nulls() ? 1 : 0;
    this.vector = new ValuesVector(type);
    int ranges = keys.ranges();
    this.least = ranges == 0 ? 0 : first(0);
    this.width = ranges == 0 ? 0 : last(ranges - 1) - least;
    if (ranges == 1) {
      return;
    }
    if (width >= 0 && width < Math.min(BITS_PER_RANGE * (ranges + 1), MAX_BITS)) {
      BitSet members = new BitSet();
      for (int range = 0; range < ranges; range++) {
        members.set((int) (first(range) - least), (int) (last(range) - least) + 1);
      }
      bitmap = Arrays.copyOf(members.toLongArray(), (int) (width / Long.SIZE) + 1);
    } else {
      hashMembers(keys.members(2 * ranges));
    }
  }

  private void hashMembers(@Nullable List<Key> members) {
    if (members != null) {
      hashShift = Long.numberOfLeadingZeros((members.size() + 2L) * HASH_BITS_PER_KEY);
      bitmap = new long[(int) ((-1L >>> hashShift) / Long.SIZE) + 1];
      for (Key member : members) {
        long bit = (((Key.Num) member).value() * GOLDEN_RATIO) >>> hashShift;
        bitmap[(int) (bit >>> 6)] |= 1L << bit;
      }
    }
  }

  private long first(int range) {
    return ((Key.Num) keys.start(range)).value();
  }

  private long last(int range) {
    return keys.end(range) instanceof Key.Num end ? end.value() - 1 : Long.MAX_VALUE;
  }

  @Override
  public int select(Window window, Rows rows, int[] passing) {
    Values values = window.values(slot);
    byte[] marked = marks.reserve(rows.count);
    byte[] known = values.dictionary == null ? null : marksOf(values.dictionary, rows.count);
    vector.show(values, rows);
    if (known == null) {
      mark(marked);
    } else {
      lookUp(known, vector.index(), rows.count, marked);
    }
    return marks.gather(rows, passing);
  }

  /** The entries are tested once the rows that have come outnumber them. */
  private byte @Nullable [] marksOf(Values entries, int rows) {
    if (!entries.equals(dictionary)) {
      dictionary = entries;
      rowsOfDictionary = 0;
      entryMarks = null;
    }
    rowsOfDictionary += rows;
    if (entryMarks == null && rowsOfDictionary >= entries.size) {
      vector.show(entries, entries.size);
      entryMarks = mark(new byte[entries.size]);
    }
    return entryMarks;
  }

  private static void lookUp(byte[] known, int[] ids, int count, byte[] marked) {
    for (int i = 0; i < count; i++) {
      marked[i] = known[ids[i]];
    }
  }

  /** Marks the rows that the vector shows. */
  private byte[] mark(byte[] marked) {
    int count = vector.count();
    long[] numbers = form.isFloating() ? keysOfFloats(count) : vector.numbers();
    if (keys.ranges() == 1) {
      for (int i = 0; i < count; i++) {
        marked[i] = (byte) between(numbers[i]);
      }
    } else {
      for (int i = 0; i < count; i++) {
        marked[i] = (byte) member(numbers[i]);
      }
    }
    boolean[] nulls = vector.nulls();
    for (int i = 0; nulls != null && i < count; i++) {
      int isNull = nulls[i] ? 1 : 0;
      marked[i] = (byte) ((marked[i] & ~isNull) | (takesNull & isNull));
    }
    return marked;
  }

  private long[] keysOfFloats(int count) {
    long[] bits = vector.numbers();
    floatKeys = floatKeys.length < count ? new long[bits.length] : floatKeys;
    for (int i = 0; i < count; i++) {
      floatKeys[i] = form.key(bits[i]);
    }
    return floatKeys;
  }

  /** 1 if a key lies between the ends, and otherwise 0. It has no branch that could be missed. */
  private int between(long key) {
    long offset = key - least;
    long borrow = (~width & offset) | ((~width | offset) & (width - offset));
    return (int) (~borrow >>> (Long.SIZE - 1));
  }

  private int member(long key) {
    if (bitmap.length == 0) {
      return keys.contains(key) ? 1 : 0;
    } else if (hashShift == 0) {
      int inside = between(key);
      long bit = (key - least) & -inside;
      return (int) (bitmap[(int) (bit >>> 6)] >>> bit) & inside;
    }
    long bit = (key * GOLDEN_RATIO) >>> hashShift;
    return ((bitmap[(int) (bit >>> 6)] >>> bit) & 1) == 1 && keys.contains(key) ? 1 : 0;
  }
}
