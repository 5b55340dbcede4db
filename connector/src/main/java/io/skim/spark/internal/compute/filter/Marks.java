package io.skim.spark.internal.compute.filter;

import io.skim.internal.pages.decode.Rows;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A byte for each of some rows, whose lowest bit tells whether the row passes. Rows are marked
 * first and gathered after, 64 at a time, so that no row waits for the test of the one before.
 */
final class Marks {
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long LOWEST_BITS = 0x0101010101010101L;

  /** Multiplying by this brings the lowest bits of a long's bytes together in its highest byte. */
  private static final long PACKING = 0x0102040810204080L;

  /** With more of 64 rows passing, going through all beats going from one to the next. */
  private static final int MAX_SPARSE = 20;

  private byte[] marks = {};

  /** The array in which to mark so many rows. */
  byte[] reserve(int rows) {
    marks = marks.length < rows + Long.SIZE ? new byte[2 * rows + Long.SIZE] : marks;
    return marks;
  }

  /** The first of so many rows, from one on, whose mark is 0, or else at least their count. */
  int nextBlank(int from, int rows) {
    for (int at = from; at < rows; at += Long.BYTES) {
      long eight = (long) LONG.get(marks, at);
      // Taking 1 from each byte sets the highest bit of the first that is 0, and of none before it.
      long blanks = (eight - LOWEST_BITS) & ~eight & (LOWEST_BITS << (Byte.SIZE - 1));
      if (blanks != 0) {
        return at + Long.numberOfTrailingZeros(blanks) / Byte.SIZE;
      }
    }
    return rows;
  }

  /** Puts the positions of the rows that pass, and counts them. */
  int gather(Rows rows, int[] passing) {
    int[] positions = rows.positions;
    int count = 0;
    for (int first = 0; first < rows.count; first += Long.SIZE) {
      int length = Math.min(Long.SIZE, rows.count - first);
      long word = word(first) & (-1L >>> (Long.SIZE - length));
      if (Long.bitCount(word) <= MAX_SPARSE) {
        for (; word != 0; word &= word - 1) {
          passing[count++] = positions[first + Long.numberOfTrailingZeros(word)];
        }
      } else {
        for (int i = first; i < first + length; i++, word >>>= 1) {
          passing[count] = positions[i];
          count += (int) word & 1;
        }
      }
    }
    return count;
  }

  private long word(int first) {
    long word = 0;
    for (int at = 0; at < Long.SIZE; at += Long.BYTES) {
      long eight = (long) LONG.get(marks, first + at) & LOWEST_BITS;
      word |= ((eight * PACKING) >>> (Long.SIZE - Byte.SIZE)) << at;
    }
    return word;
  }
}
