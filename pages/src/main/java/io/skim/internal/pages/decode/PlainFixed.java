package io.skim.internal.pages.decode;

import java.util.Arrays;

/** PLAIN values of one width, one after the other. */
record PlainFixed(Input in, int width, boolean isBytes) implements ValueDecoder {
  @Override
  public void read(Values out, int at, int count) {
    byte[] data = in.data;
    int start = in.take((long) count * width);
    long[] numbers = out.numbers;
    if (isBytes) {
      placeEvenly(out, at, count, out.append(data, start, count * width), width);
    } else if (width == Long.BYTES) {
      for (int i = 0; i < count; i++) {
        numbers[at + i] = Input.longAt(data, start + Long.BYTES * i);
      }
    } else {
      for (int i = 0; i < count; i++) {
        numbers[at + i] = Input.intAt(data, start + Integer.BYTES * i);
      }
    }
  }

  /** Notes where values of one width lie, from a place in the data on. */
  static void placeEvenly(Values out, int at, int count, int start, int width) {
    int[] starts = out.starts;
    for (int i = 0; i < count; i++) {
      starts[at + i] = start + i * width;
    }
    Arrays.fill(out.lengths, at, at + count, width);
  }

  @Override
  public void skip(int count) {
    in.take((long) count * width);
  }
}
