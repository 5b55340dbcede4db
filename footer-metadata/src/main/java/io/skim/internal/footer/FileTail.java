package io.skim.internal.footer;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** The last bytes of a Parquet file, fetched in one read if the footer is of the size guessed. */
public final class FileTail {
  /** A larger footer is left to parquet-java, and nothing in its file is skipped. */
  public static final int MAX_FOOTER_BYTES = 32 << 20;

  /** The footer's length and the magic number. */
  public static final int TRAILER_BYTES = 8;

  private static final int MAGIC_BYTES = 4;

  /** Reads a range of the file whole. */
  @FunctionalInterface
  public interface Source {
    void readFully(long position, byte[] buffer, int offset, int length) throws IOException;
  }

  private final byte[] bytes;
  private final long fileLength;
  private final int footerLength;
  private final boolean plain;

  private FileTail(byte[] bytes, long fileLength, int footerLength, boolean plain) {
    this.bytes = bytes;
    this.fileLength = fileLength;
    this.footerLength = footerLength;
    this.plain = plain;
  }

  /** Reads the last {@code guess} bytes, and then the rest of the footer if there is more. */
  public static FileTail read(Source source, long fileLength, int guess) throws IOException {
    if (fileLength < MAGIC_BYTES + TRAILER_BYTES) {
      throw new BadFooterException(
          "it is not a Parquet file, or it is cut short: it has only " + fileLength + " bytes");
    }
    byte[] bytes = new byte[(int) Math.min(fileLength, Math.max(guess, TRAILER_BYTES))];
    source.readFully(fileLength - bytes.length, bytes, 0, bytes.length);
    String magic =
        new String(bytes, bytes.length - MAGIC_BYTES, MAGIC_BYTES, StandardCharsets.ISO_8859_1);
    if (!magic.equals("PAR1") && !magic.equals("PARE")) {
      throw new BadFooterException(
          "it is not a Parquet file, or it is cut short: it does not end with PAR1");
    }
    int footerLength =
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(bytes.length - TRAILER_BYTES);
    if (footerLength <= 0 || footerLength > fileLength - MAGIC_BYTES - TRAILER_BYTES) {
      throw ThriftReader.corrupt("it claims " + footerLength + " of the " + fileLength + " bytes");
    }
    if (magic.equals("PARE") || footerLength > MAX_FOOTER_BYTES) {
      return new FileTail(bytes, fileLength, footerLength, false);
    }
    int missing = footerLength + TRAILER_BYTES - bytes.length;
    if (missing > 0) {
      byte[] whole = new byte[footerLength + TRAILER_BYTES];
      source.readFully(fileLength - whole.length, whole, 0, missing);
      System.arraycopy(bytes, 0, whole, missing, bytes.length);
      bytes = whole;
    }
    return new FileTail(bytes, fileLength, footerLength, true);
  }

  /** The bytes read, which end where the file does. */
  public byte[] bytes() {
    return bytes;
  }

  public long fileLength() {
    return fileLength;
  }

  public int footerLength() {
    return footerLength;
  }

  /** Whether the whole footer is here, and is not encrypted. */
  boolean holdsPlainFooter() {
    return plain;
  }

  int footerAt() {
    return bytes.length - TRAILER_BYTES - footerLength;
  }
}
