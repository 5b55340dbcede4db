package io.skim.internal.pages.decode;

/** BYTE_STREAM_SPLIT: the first bytes of all values, then their second bytes, and so on. */
final class SplitStreams implements ValueDecoder {
  private final byte[] data;
  private final int width;
  private final boolean isBytes;
  private final int stride;
  private final Input firstStream;

  SplitStreams(Input in, int width, boolean isBytes) {
    if (in.remaining() % width != 0) {
      throw new DamagedPageException("its streams differ in length");
    }
    this.data = in.data;
    this.width = width;
    this.isBytes = isBytes;
    this.stride = in.remaining() / width;
    this.firstStream = in.slice(stride);
  }

  @Override
  public void read(Values out, int at, int count) {
    int first = firstStream.take(count);
    if (isBytes) {
      int start = out.allot((long) count * width);
      PlainFixed.placeEvenly(out, at, count, start, width);
      for (int stream = 0; stream < width; stream++) {
        for (int i = 0; i < count; i++) {
          out.data[start + i * width + stream] = data[first + stream * stride + i];
        }
      }
      return;
    }
    // The last byte comes first, and brings the sign.
    long[] numbers = out.numbers;
    for (int i = 0; i < count; i++) {
      numbers[at + i] = data[first + (width - 1) * stride + i];
    }
    for (int stream = width - 2; stream >= 0; stream--) {
      int from = first + stream * stride;
      for (int i = 0; i < count; i++) {
        numbers[at + i] = (numbers[at + i] << Byte.SIZE) | (data[from + i] & 0xff);
      }
    }
  }

  @Override
  public void skip(int count) {
    firstStream.take(count);
  }
}
