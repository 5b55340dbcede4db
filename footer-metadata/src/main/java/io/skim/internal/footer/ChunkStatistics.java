package io.skim.internal.footer;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The statistics of one column chunk or page as they were written, with no trust applied. It is a
 * view that is moved from chunk to chunk, so that judging allocates nothing for each.
 *
 * <p>The packed form is a byte of flags; then, as unsigned varints, the NULL count, the min's
 * length and the max's length, each plus one so that 0 means absent; then the two bounds. The ninth
 * flag is an extra lowest bit of the min's length, which saves a byte for each chunk.
 */
final class ChunkStatistics {
  /** The bounds are from the deprecated fields, which are in signed order. */
  static final int DEPRECATED = 1;

  // What the footer says of whether some row holds a bound, and of whether any holds NaN.
  static final int MIN_EXACT = 2;
  static final int MIN_INEXACT = 4;
  static final int MAX_EXACT = 8;
  static final int MAX_INEXACT = 16;
  static final int NO_NAN = 32;
  static final int SOME_NAN = 64;

  /** The chunk's own figures contradict its row group's. */
  static final int CONTRADICTED = 128;

  /** The chunk has no dictionary page. Without this flag it may or may not have one. */
  static final int NO_DICTIONARY = 256;

  /** The statistics are a page's, from the column index. This flag is never packed. */
  static final int PAGE = 512;

  static final int ABSENT = -1;

  int flags;
  long nulls = ABSENT;
  byte[] data = new byte[0];
  int minAt;
  int minLength = ABSENT;
  int maxAt;
  int maxLength = ABSENT;

  private int position;

  void clear() {
    flags = 0;
    nulls = ABSENT;
    minLength = ABSENT;
    maxLength = ABSENT;
  }

  boolean has(int flag) {
    return (flags & flag) != 0;
  }

  boolean hasBounds() {
    return minLength != ABSENT || maxLength != ABSENT;
  }

  boolean boundsAreEqual() {
    return minLength != ABSENT
        && minLength == maxLength
        && Arrays.equals(data, minAt, minAt + minLength, data, maxAt, maxAt + maxLength);
  }

  /** Moves the view to a page of a chunk, with no bounds yet. A negative count is absent. */
  void viewPage(ChunkStatistics chunk, long nullCount) {
    clear();
    flags = PAGE | MIN_INEXACT | MAX_INEXACT | (chunk.flags & (NO_NAN | SOME_NAN | NO_DICTIONARY));
    nulls = Math.max(nullCount, ABSENT);
  }

  void viewBounds(ByteBuffer min, ByteBuffer max) {
    minAt = 0;
    minLength = min.remaining();
    maxAt = minLength;
    maxLength = max.remaining();
    data = ByteBuffer.allocate(minLength + maxLength).put(min.slice()).put(max.slice()).array();
  }

  /** Moves the view to a packed chunk. */
  void unpack(byte[] packed, int at) {
    data = packed;
    position = at;
    flags = packed[position++] & 0xff;
    nulls = varint() - 1;
    long flaggedLength = varint();
    flags |= (flaggedLength & 1) == 0 ? 0 : NO_DICTIONARY;
    minLength = (int) (flaggedLength >> 1) - 1;
    maxLength = (int) varint() - 1;
    minAt = position;
    maxAt = minAt + Math.max(minLength, 0);
  }

  private long varint() {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      int next = data[position++];
      value |= (long) (next & 0x7f) << shift;
      if (next >= 0) {
        return value;
      }
    }
  }

  /** Packs chunks one after another. */
  static final class Packer {
    private byte[] packed = new byte[256];
    private int size;

    /** Appends a chunk and returns where it starts. */
    int add(ChunkStatistics chunk) {
      int start = size;
      int minLength = Math.max(chunk.minLength, 0);
      int maxLength = Math.max(chunk.maxLength, 0);
      int needed = size + 21 + minLength + maxLength;
      if (needed > packed.length) {
        packed = Arrays.copyOf(packed, Math.max(needed, 2 * packed.length));
      }
      packed[size++] = (byte) chunk.flags;
      varint(chunk.nulls + 1);
      varint((chunk.minLength + 1L) << 1 | (chunk.has(NO_DICTIONARY) ? 1 : 0));
      varint(chunk.maxLength + 1L);
      append(chunk.data, chunk.minAt, minLength);
      append(chunk.data, chunk.maxAt, maxLength);
      return start;
    }

    byte[] toBytes() {
      return Arrays.copyOf(packed, size);
    }

    private void append(byte[] source, int at, int length) {
      if (length > 0) {
        System.arraycopy(source, at, packed, size, length);
        size += length;
      }
    }

    private void varint(long value) {
      long rest = value;
      for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
        packed[size++] = (byte) (rest | 0x80);
      }
      packed[size++] = (byte) rest;
    }
  }
}
