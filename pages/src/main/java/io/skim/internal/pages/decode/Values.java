package io.skim.internal.pages.decode;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The decoded values of a column, by position. They are either ids into a dictionary, or plain:
 * numbers or bytes. Only the positions that were asked for hold anything. The arrays are open to
 * the loops that fill and read them, and are used again for the next rows.
 *
 * <p>Every type of a fixed width is a long: an integer as it is, a decimal unscaled, a boolean as 0
 * or 1, and a float or a double as its bits.
 */
public final class Values {
  /** The longest array that a JVM is sure to allow. */
  private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;

  /** What the ids refer to, or null if the values are plain. NULL is an entry like any other. */
  public @Nullable Values dictionary;

  public int[] ids = {};

  /**
   * How many values there are, if they are the entries of a dictionary or the elements of lists.
   */
  public int size;

  /** False only if no value is NULL. */
  public boolean hasNulls;

  public boolean[] nulls = {};

  /** Whether plain values are in {@link #data} rather than in {@link #numbers}. */
  public boolean isBytes;

  public long[] numbers = {};
  public byte[] data = {};

  /** Where each value starts in {@link #data}, or each list among its {@link #elements}. */
  public int[] starts = {};

  public int[] lengths = {};

  /** The elements of all the lists, or null if the values are no lists. */
  public @Nullable Values elements;

  /** For a field of a struct, each row's definition level, which tells which structs are NULL. */
  public int[] levels = {};

  private int used;

  /** Forgets the values, and keeps their arrays. */
  public Values clear(boolean holdsBytes) {
    dictionary = null;
    hasNulls = false;
    isBytes = holdsBytes;
    used = 0;
    return this;
  }

  /** Makes room for so many plain values, and keeps those that are there. */
  public Values reserve(int count) {
    reserveNulls(count);
    if (isBytes) {
      reserveRanges(count);
    } else if (numbers.length < count) {
      numbers = Arrays.copyOf(numbers, grown(numbers.length, count));
    }
    return this;
  }

  public Values reserveNulls(int count) {
    if (nulls.length < count) {
      nulls = Arrays.copyOf(nulls, grown(nulls.length, count));
    }
    return this;
  }

  /** Makes room for so many {@link #starts} and {@link #lengths}. */
  public Values reserveRanges(int count) {
    if (starts.length < count) {
      starts = Arrays.copyOf(starts, grown(starts.length, count));
      lengths = Arrays.copyOf(lengths, starts.length);
    }
    return this;
  }

  void reserveIds(int count) {
    if (ids.length < count) {
      ids = Arrays.copyOf(ids, grown(ids.length, count));
    }
  }

  void reserveLevels(int count) {
    if (levels.length < count) {
      levels = new int[grown(levels.length, count)];
    }
  }

  /** The {@link #elements}, which are made if there are none yet. */
  public Values elements() {
    if (elements == null) {
      elements = new Values();
    }
    return elements;
  }

  /** Sets aside so many more bytes of {@link #data}, which may move, and tells where they start. */
  public int allot(long length) {
    long end = used + length;
    if (end > MAX_ARRAY) {
      throw new IllegalStateException(
          "a batch would hold more than 2 GB of one column. Lower"
              + " spark.sql.parquet.columnarReaderBatchSize.");
    }
    if (end > data.length) {
      data = Arrays.copyOf(data, grown(data.length, (int) end));
    }
    int start = used;
    used = (int) end;
    return start;
  }

  /** Copies some bytes to the end of {@link #data}, and tells where they start. */
  int append(byte[] from, int start, int length) {
    int at = allot(length);
    System.arraycopy(from, start, data, at, length);
    return at;
  }

  /** Copies in all the bytes of other values, and tells how far they have moved. */
  int appendAll(Values other) {
    return append(other.data, 0, other.used);
  }

  public void putNull(int at) {
    nulls[at] = true;
    hasNulls = true;
  }

  public void putNumber(int at, long value) {
    nulls[at] = false;
    numbers[at] = value;
  }

  public void putBytes(int at, byte[] from, int start, int length) {
    nulls[at] = false;
    starts[at] = append(from, start, length);
    lengths[at] = length;
  }

  /** Copies one of some other plain values of the same form. */
  public void put(int at, Values other, int from) {
    if (other.nulls[from]) {
      putNull(at);
    } else if (isBytes) {
      putBytes(at, other.data, other.starts[from], other.lengths[from]);
    } else {
      putNumber(at, other.numbers[from]);
    }
  }

  /** A copy of a dictionary, for a conversion. The bytes are shared, as none changes them. */
  Values copy() {
    Values copy = new Values().clear(isBytes);
    copy.size = size;
    copy.hasNulls = hasNulls;
    copy.nulls = nulls;
    copy.numbers = numbers.clone();
    copy.data = data;
    copy.starts = starts;
    copy.lengths = lengths;
    copy.used = used;
    return copy;
  }

  /** A copy of the bytes of a plain value. */
  public byte[] bytes(int at) {
    return Arrays.copyOfRange(data, starts[at], starts[at] + lengths[at]);
  }

  /** Compares the bytes of a plain value with those of another, unsigned. */
  public int compareBytes(int at, Values other, int otherAt) {
    int start = starts[at];
    int otherStart = other.starts[otherAt];
    return Arrays.compareUnsigned(
        data,
        start,
        start + lengths[at],
        other.data,
        otherStart,
        otherStart + other.lengths[otherAt]);
  }

  /** The size of its own arrays, and those of its elements. */
  public long heapBytes() {
    long ints = (long) ids.length + starts.length + lengths.length + levels.length;
    long own =
        Integer.BYTES * ints + (long) Long.BYTES * numbers.length + nulls.length + data.length;
    return elements == null ? own : own + elements.heapBytes();
  }

  private static int grown(int length, int needed) {
    return (int) Math.max(needed, Math.min(2L * length, MAX_ARRAY));
  }
}
