package io.skim.internal.pages.decode;

import java.util.Arrays;

/** Reads Parquet's mix of repeated and bit-packed runs, in which levels and ids are stored. */
final class Runs {
  private static final int GROUP = 8;

  /** Some writers do not fill up the last run, but none leaves out this many bytes. */
  private static final int MAX_SHORTFALL = 1 << 16;

  private final Input in;
  private final int width;
  private final long mask;
  private long left;
  private boolean packed;
  private int repeated;
  private long bit;

  Runs(Input in, int width) {
    if (width > Integer.SIZE) {
      throw new DamagedPageException("its ids are " + width + " bits wide");
    }
    this.in = in;
    this.width = width;
    this.mask = (1L << width) - 1;
    // Values of no bits are all 0, and some writers store no runs for them.
    this.left = width == 0 ? Long.MAX_VALUE : 0;
  }

  static Runs zeros() {
    return new Runs(new Input(new byte[0], 0, 0), 0);
  }

  /** How many of the next so many values lie in one run. It is at least 1. */
  private int available(int wanted) {
    while (left == 0) {
      long header = in.readVarint() & 0xffffffffL;
      packed = (header & 1) == 1;
      if (packed) {
        long claimed = (header >>> 1) * width;
        if (claimed - in.remaining() > MAX_SHORTFALL) {
          throw Input.tooShort();
        }
        long bytes = Math.min(claimed, in.remaining());
        bit = (long) in.take(bytes) * Byte.SIZE;
        left = Math.min((header >>> 1) * GROUP, bytes * Byte.SIZE / width);
      } else {
        int bytes = (width + Byte.SIZE - 1) / Byte.SIZE;
        repeated =
            (int) (Input.longAt(in.data, in.take(bytes)) & ((1L << (bytes * Byte.SIZE)) - 1));
        left = header >>> 1;
      }
    }
    return (int) Math.min(left, wanted);
  }

  private void advance(int count) {
    left -= count;
    bit += (long) count * width;
  }

  void read(int[] out, int at, int count) {
    for (int end = at + count; at < end; ) {
      int taken = available(end - at);
      if (packed) {
        unpack(out, at, at + taken);
      } else {
        Arrays.fill(out, at, at + taken, repeated);
      }
      advance(taken);
      at += taken;
    }
  }

  private void unpack(int[] out, int from, int to) {
    byte[] data = in.data;
    int bits = width;
    long low = mask;
    long next = bit;
    int i = from;
    if (4 * bits <= Input.BITS_PER_LOAD) {
      for (; i < to - 3; i += 4, next += 4L * bits) {
        long word = Input.longAt(data, (int) (next >>> 3)) >>> (next & 7);
        out[i] = (int) (word & low);
        out[i + 1] = (int) ((word >>> bits) & low);
        out[i + 2] = (int) ((word >>> (2 * bits)) & low);
        out[i + 3] = (int) ((word >>> (3 * bits)) & low);
      }
    } else if (2 * bits <= Input.BITS_PER_LOAD) {
      for (; i < to - 1; i += 2, next += 2L * bits) {
        long word = Input.longAt(data, (int) (next >>> 3)) >>> (next & 7);
        out[i] = (int) (word & low);
        out[i + 1] = (int) ((word >>> bits) & low);
      }
    }
    for (; i < to; i++, next += bits) {
      out[i] = packedAt(next);
    }
  }

  private int packedAt(long place) {
    return (int) ((Input.longAt(in.data, (int) (place >>> 3)) >>> (place & 7)) & mask);
  }

  void skip(int count) {
    while (count > 0) {
      int taken = available(count);
      advance(taken);
      count -= taken;
    }
  }

  /** Passes over the next values, and tells how many of them are a given one. */
  int skipCounting(int count, int value) {
    int found = 0;
    while (count > 0) {
      int taken = available(count);
      if (packed) {
        found += countPacked(taken, value);
      } else if (repeated == value) {
        found += taken;
      }
      advance(taken);
      count -= taken;
    }
    return found;
  }

  private int countPacked(int count, int value) {
    int found = 0;
    if (width == 1 && value == 1) {
      for (int i = 0; i < count; i += Input.BITS_PER_LOAD) {
        long word = Input.longAt(in.data, (int) ((bit + i) >>> 3)) >>> ((bit + i) & 7);
        found += Long.bitCount(word & ((1L << Math.min(count - i, Input.BITS_PER_LOAD)) - 1));
      }
      return found;
    }
    for (int i = 0; i < count; i++) {
      found += packedAt(bit + (long) i * width) == value ? 1 : 0;
    }
    return found;
  }

  /** Passes over the next values, and tells how many of them are at least a limit. */
  int skipCountingFrom(int count, int limit) {
    // Every second value of a load is taken, so that the sum of each with what the limit lacks of
    // a power of two can carry into a bit of its own.
    int pairs = width == 0 ? 0 : Input.BITS_PER_LOAD / (2 * width);
    long ones = 0;
    for (int pair = 0; pair < pairs; pair++) {
      ones |= 1L << (2 * width * pair);
    }
    long fields = ones * mask;
    long lacking = ones * (mask + 1 - limit);
    long carries = ones << width;
    int found = 0;
    while (count > 0) {
      int taken = available(count);
      if (!packed) {
        found += Integer.compareUnsigned(repeated, limit) >= 0 ? taken : 0;
      } else if (limit <= mask) {
        int rest = taken;
        long next = bit;
        for (; pairs > 0 && rest > 0; rest -= 2 * pairs, next += 2L * pairs * width) {
          long word = Input.longAt(in.data, (int) (next >>> 3)) >>> (next & 7);
          long even = ((word & fields) + lacking) & carries;
          long odd = (((word >>> width) & fields) + lacking) & carries;
          long reached = even >>> width | odd;
          found += Long.bitCount(reached & ((1L << (Math.min(rest, 2 * pairs) * width)) - 1));
        }
        for (; rest > 0; rest--, next += width) {
          found += Integer.compareUnsigned(packedAt(next), limit) >= 0 ? 1 : 0;
        }
      }
      advance(taken);
      count -= taken;
    }
    return found;
  }

  /** Passes over the next definition levels, and notes the places of all but a given one. */
  void findNulls(int count, int defined, Spreading gaps) {
    for (int place = 0; place < count; ) {
      int taken = available(count - place);
      if (packed) {
        findPackedNulls(place, taken, defined, gaps);
      } else if (repeated != defined) {
        for (int i = 0; i < taken; i++) {
          gaps.addNull(place + i);
        }
      }
      advance(taken);
      place += taken;
    }
  }

  private void findPackedNulls(int first, int count, int defined, Spreading gaps) {
    if (width == 1 && defined == 1) {
      for (int i = 0; i < count; i += Input.BITS_PER_LOAD) {
        long word = ~Input.longAt(in.data, (int) ((bit + i) >>> 3)) >>> ((bit + i) & 7);
        word &= (1L << Math.min(count - i, Input.BITS_PER_LOAD)) - 1;
        for (; word != 0; word &= word - 1) {
          gaps.addNull(first + i + Long.numberOfTrailingZeros(word));
        }
      }
      return;
    }
    for (int i = 0; i < count; i++) {
      if (packedAt(bit + (long) i * width) != defined) {
        gaps.addNull(first + i);
      }
    }
  }
}
