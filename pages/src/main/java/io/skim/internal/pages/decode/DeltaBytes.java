package io.skim.internal.pages.decode;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * DELTA_LENGTH_BYTE_ARRAY, which is all the lengths and then all the bytes, and DELTA_BYTE_ARRAY,
 * which first tells how many bytes each value shares with the one before.
 */
final class DeltaBytes implements ValueDecoder {
  private static final int STEP = 256;

  private final @Nullable Deltas prefixes;
  private final Deltas lengths;
  private final Input in;
  private final int width;
  private byte[] latest;
  private int latestLength;

  /**
   * Reads the headers.
   *
   * @param width the length that each value must have, or 0 for any
   * @param before that of the page before. Old parquet-java let a value share bytes across pages.
   */
  DeltaBytes(Input in, boolean sharesPrefixes, int width, @Nullable DeltaBytes before) {
    this.prefixes = sharesPrefixes ? takeIntegers(in) : null;
    this.lengths = takeIntegers(in);
    this.in = in;
    this.width = width;
    this.latest = before == null ? new byte[0] : before.latest;
    this.latestLength = before == null ? 0 : before.latestLength;
  }

  private static Deltas takeIntegers(Input in) {
    Deltas integers = new Deltas(in.copy(), Integer.BYTES);
    Deltas.passOver(in);
    return integers;
  }

  @Override
  public void read(Values out, int at, int count) {
    for (int i = at; i < at + count; i++) {
      if (prefixes == null) {
        int length = (int) lengths.next();
        out.putBytes(i, in.data, in.take(length), length);
      } else {
        advance(prefixes);
        out.putBytes(i, latest, 0, latestLength);
      }
    }
  }

  private void advance(Deltas shared) {
    int prefix = (int) shared.next();
    int suffix = (int) lengths.next();
    measure(prefix, suffix);
    if (latest.length < latestLength) {
      latest = Arrays.copyOf(latest, Math.max(latestLength, 2 * latest.length));
    }
    System.arraycopy(in.data, in.at - suffix, latest, prefix, suffix);
  }

  /** Passes over the next value, and notes its length. */
  private void measure(int prefix, int suffix) {
    in.take(suffix);
    if (prefix < 0 || prefix > latestLength) {
      throw new DamagedPageException("it has a value that shares more than the one before it has");
    }
    latestLength = prefix + suffix;
    if (width > 0 && latestLength != width) {
      throw new DamagedPageException("it has a value of " + latestLength + " bytes, not " + width);
    }
  }

  @Override
  public void check(int count) {
    if (prefixes == null) {
      return;
    }
    long[] shared = new long[STEP];
    long[] own = new long[STEP];
    for (int rest = count; rest > 0; rest -= STEP) {
      int step = Math.min(rest, STEP);
      prefixes.read(shared, 0, step);
      lengths.read(own, 0, step);
      for (int i = 0; i < step; i++) {
        measure((int) shared[i], (int) own[i]);
      }
    }
  }

  @Override
  public void skip(int count) {
    for (int i = 0; i < count; i++) {
      if (prefixes == null) {
        in.take(lengths.next());
      } else {
        advance(prefixes);
      }
    }
  }
}
