package io.skim.internal.footer;

/** Some consecutive bytes of a file. */
public record ByteRange(long offset, int length) {
  /** One past the last byte. */
  public long end() {
    return offset + length;
  }
}
