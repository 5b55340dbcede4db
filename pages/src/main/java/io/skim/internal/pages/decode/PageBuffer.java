package io.skim.internal.pages.decode;

import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.Encoding;
import org.jspecify.annotations.Nullable;

/** The body of an open page. A column's pages all use one, in turn. */
public final class PageBuffer {
  /** Decoders load 8 bytes at a time, also at the last byte of a page. */
  private static final int SLACK = Long.BYTES;

  private static final int MAX_LENGTH = Integer.MAX_VALUE - 8 - SLACK;

  private byte[] data = new byte[SLACK];
  private int length;
  private int repetitionLength;
  private int definitionLength;
  private @Nullable Encoding repetitionEncoding;
  private @Nullable Encoding definitionEncoding;

  /** The array for a body of a length. What it held is lost. */
  public byte[] reserve(int bytes) {
    if (bytes < 0 || bytes > MAX_LENGTH) {
      throw new DamagedPageException("it claims a size of " + bytes + " bytes");
    }
    if (data.length - SLACK < bytes) {
      // With some room to spare, as the next page is often a little longer.
      data = new byte[(int) Math.min(bytes + bytes / 8L, MAX_LENGTH) + SLACK];
    }
    length = bytes;
    return data;
  }

  /** Says that the body is that of a V1 page, in which each run of levels follows its length. */
  public void holdsV1(Encoding repetition, Encoding definition) {
    repetitionEncoding = repetition;
    definitionEncoding = definition;
  }

  /** Says that the body is that of a V2 page, whose header tells the lengths of its levels. */
  public void holdsV2(int repetitionBytes, int definitionBytes) {
    repetitionEncoding = null;
    definitionEncoding = null;
    repetitionLength = repetitionBytes;
    definitionLength = definitionBytes;
  }

  public int length() {
    return length;
  }

  /** Not a ByteBuffer: Spark's decoder of DELTA_BYTE_ARRAY overlooks its offset in its array. */
  public BytesInput bytes(int from, int to) {
    return BytesInput.from(data, from, to - from);
  }

  Input body() {
    return new Input(data, 0, length);
  }

  /** Takes the repetition levels from the start of the body. */
  Runs repetition(Input body, int greatest) {
    return levels(body, greatest, repetitionEncoding, repetitionLength);
  }

  /** Takes the definition levels, which follow the repetition levels. */
  Runs definition(Input body, int greatest) {
    return levels(body, greatest, definitionEncoding, definitionLength);
  }

  private static Runs levels(Input body, int greatest, @Nullable Encoding v1, int v2Length) {
    if (greatest > 0 && v1 != null && v1 != Encoding.RLE) {
      throw new DamagedPageException("its levels are in the encoding " + v1 + ", not in RLE");
    }
    Input own = body.slice(v1 == null ? v2Length : greatest == 0 ? 0 : body.readInt());
    return greatest == 0
        ? Runs.zeros()
        : new Runs(own, Integer.SIZE - Integer.numberOfLeadingZeros(greatest));
  }
}
