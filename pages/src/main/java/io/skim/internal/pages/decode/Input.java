package io.skim.internal.pages.decode;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * A part of a page, read from front to back. Its array goes on for at least 8 bytes past its end,
 * with bytes that mean nothing.
 */
final class Input {
  /** A load of 8 bytes has this many bits of use, wherever in its first byte a value starts. */
  static final int BITS_PER_LOAD = 57;

  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  final byte[] data;
  final int end;
  int at;

  Input(byte[] data, int start, int end) {
    this.data = data;
    this.at = start;
    this.end = end;
  }

  static int intAt(byte[] data, int at) {
    return (int) INT.get(data, at);
  }

  static long longAt(byte[] data, int at) {
    return (long) LONG.get(data, at);
  }

  int remaining() {
    return end - at;
  }

  /** Passes over some bytes, and tells where they start. */
  int take(long length) {
    if (length < 0 || length > end - at) {
      throw tooShort();
    }
    int start = at;
    at += (int) length;
    return start;
  }

  static DamagedPageException tooShort() {
    return new DamagedPageException("it ends before its last value");
  }

  /** Takes the next bytes as an input of their own. */
  Input slice(int length) {
    int start = take(length);
    return new Input(data, start, at);
  }

  /** An input that reads the same bytes again. */
  Input copy() {
    return new Input(data, at, end);
  }

  int readByte() {
    return data[take(1)] & 0xff;
  }

  int readInt() {
    return intAt(data, take(Integer.BYTES));
  }

  long readVarint() {
    long value = 0;
    for (int shift = 0; shift < Long.SIZE; shift += 7) {
      int next = readByte();
      value |= (long) (next & 0x7f) << shift;
      if (next < 0x80) {
        return value;
      }
    }
    throw new DamagedPageException("it holds a number of more than 64 bits");
  }

  long readZigzag() {
    long value = readVarint();
    return (value >>> 1) ^ -(value & 1);
  }
}
