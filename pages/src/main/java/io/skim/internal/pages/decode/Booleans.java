package io.skim.internal.pages.decode;

import org.jspecify.annotations.Nullable;

/** Booleans, which are a bit each in PLAIN, and runs of bits in RLE. */
final class Booleans implements ValueDecoder {
  private final Input in;
  private final @Nullable Runs runs;
  private int[] bits = {};
  private long passed;

  Booleans(Input in, boolean inRuns) {
    this.in = in;
    this.runs = inRuns ? new Runs(in.slice(in.readInt()), 1) : null;
  }

  @Override
  public void read(Values out, int at, int count) {
    if (runs != null) {
      bits = bits.length < count ? new int[count] : bits;
      runs.read(bits, 0, count);
      for (int i = 0; i < count; i++) {
        out.numbers[at + i] = bits[i] == 0 ? 0 : 1;
      }
      return;
    }
    long first = passed;
    skip(count);
    for (int i = 0; i < count; i++) {
      long bit = first + i;
      out.numbers[at + i] = (in.data[in.at + (int) (bit >>> 3)] >>> (int) (bit & 7)) & 1L;
    }
  }

  @Override
  public void check(int count) {
    skip(count);
  }

  @Override
  public void skip(int count) {
    passed += count;
    if (runs != null) {
      runs.skip(count);
    } else if (passed > (long) Byte.SIZE * in.remaining()) {
      throw Input.tooShort();
    }
  }
}
