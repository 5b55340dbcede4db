package io.skim.internal.pages.decode;

/**
 * DELTA_BINARY_PACKED: a first integer, and then blocks of differences. A block has its least
 * difference and the width of each of its miniblocks, which hold the rest as packed bits.
 */
final class Deltas implements ValueDecoder {
  /** Writers put 128 to 2,048 values in a block, and Spark's decoder allocates by that number. */
  private static final int MAX_PER_BLOCK = 1 << 22;

  private final Input in;
  private final boolean isInt;
  private final int miniblocks;
  private final int perMiniblock;
  private long left;
  private long value;
  private boolean started;
  private long leastDelta;
  private int widthsAt;
  private int miniblock;
  private int leftInMiniblock;
  private int width;
  private long bit;

  /** Reads the header, for integers of so many bytes. */
  Deltas(Input in, int bytes) {
    this.in = in;
    this.isInt = bytes == Integer.BYTES;
    long perBlock = in.readVarint();
    long parts = in.readVarint();
    if (perBlock <= 0
        || perBlock > MAX_PER_BLOCK
        || parts <= 0
        || parts > perBlock
        || perBlock % (parts * Byte.SIZE) != 0) {
      throw new DamagedPageException(
          "its blocks have " + perBlock + " values in " + parts + " miniblocks");
    }
    this.miniblocks = (int) parts;
    this.perMiniblock = (int) (perBlock / parts);
    this.miniblock = miniblocks;
    this.left = in.readVarint() & 0xffffffffL;
    this.value = in.readZigzag();
  }

  /** Moves an input past the integers that start there, and decodes none of them. */
  static void passOver(Input in) {
    Deltas deltas = new Deltas(in, Integer.BYTES);
    for (deltas.left--; deltas.left > 0; deltas.left -= deltas.perMiniblock) {
      deltas.nextMiniblock();
    }
  }

  private void nextMiniblock() {
    if (miniblock == miniblocks) {
      leastDelta = in.readZigzag();
      widthsAt = in.take(miniblocks);
      miniblock = 0;
    }
    width = in.data[widthsAt + miniblock++] & 0xff;
    if (width > Long.SIZE) {
      throw new DamagedPageException("its differences are " + width + " bits wide");
    }
    leftInMiniblock = (int) Math.min(perMiniblock, left);
    // Some writers do not fill up the last miniblock.
    long needed = ((long) leftInMiniblock * width + Byte.SIZE - 1) / Byte.SIZE;
    long whole = (long) perMiniblock * width / Byte.SIZE;
    bit = (long) in.take(Math.max(needed, Math.min(whole, in.remaining()))) * Byte.SIZE;
  }

  long next() {
    if (left <= 0) {
      throw Input.tooShort();
    }
    if (started) {
      if (leftInMiniblock == 0) {
        nextMiniblock();
      }
      value += leastDelta + packed();
      leftInMiniblock--;
      bit += width;
    }
    started = true;
    left--;
    return isInt ? (int) value : value;
  }

  private long packed() {
    int at = (int) (bit >>> 3);
    int shift = (int) (bit & 7);
    long word = Input.longAt(in.data, at) >>> shift;
    if (shift + width > Long.SIZE) {
      word |= (long) in.data[at + Long.BYTES] << (Long.SIZE - shift);
    }
    return width == Long.SIZE ? word : word & ((1L << width) - 1);
  }

  @Override
  public void read(Values out, int at, int count) {
    read(out.numbers, at, count);
  }

  void read(long[] out, int at, int count) {
    for (int end = at + count; at < end; ) {
      // This one starts a miniblock if need be.
      out[at++] = next();
      int taken = width > Input.BITS_PER_LOAD ? 0 : Math.min(leftInMiniblock, end - at);
      unpack(out, at, at + taken);
      at += taken;
    }
  }

  /** Reads on within the miniblock. */
  private void unpack(long[] out, int from, int to) {
    byte[] data = in.data;
    long mask = (1L << width) - 1;
    long sum = value;
    long next = bit;
    for (int i = from; i < to; i++, next += width) {
      sum += leastDelta + ((Input.longAt(data, (int) (next >>> 3)) >>> (next & 7)) & mask);
      out[i] = isInt ? (int) sum : sum;
    }
    value = sum;
    bit = next;
    left -= to - from;
    leftInMiniblock -= to - from;
  }

  /** Each value rests on all before it, so even those that are passed over must be added up. */
  @Override
  public void skip(int count) {
    for (int i = 0; i < count; i++) {
      next();
    }
  }
}
