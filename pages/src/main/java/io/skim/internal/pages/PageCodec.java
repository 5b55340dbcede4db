package io.skim.internal.pages;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.internal.pages.decode.PageBuffer;
import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputDecompressor;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.xerial.snappy.Snappy;

/**
 * Decompresses the pages of a chunk. Snappy and Zstandard go from array to array, where Parquet's
 * codecs would copy each page three times. No size that a header claims is allocated unless the
 * page's bytes could give it.
 */
record PageCodec(CompressionCodecName name, BytesInputDecompressor library) {
  /** Deflate gives at most 1,032 bytes for one, and Snappy, LZ4 and LZO give fewer. */
  private static final int MAX_RATIO = 1_032;

  /** Zstandard has no useful limit, so its buffer starts at this ratio and grows as it fills. */
  private static final int LIKELY_RATIO = 32;

  /** Puts some bytes, once they are decompressed to a size, at an offset in a buffer. */
  byte[] decompress(ByteBuffer page, int size, PageBuffer buffer, int offset) throws IOException {
    byte[] from = page.array();
    int start = page.arrayOffset() + page.position();
    int length = page.remaining();
    if (name == CompressionCodecName.UNCOMPRESSED) {
      byte[] to = buffer.reserve(offset + length);
      System.arraycopy(from, start, to, offset, length);
      return to;
    }
    check(length, size);
    if (name == CompressionCodecName.ZSTD) {
      return zstandard(from, start, length, size, buffer, offset);
    }
    // Snappy writes as many bytes as its own header says, whatever room there is.
    if (name == CompressionCodecName.SNAPPY && length > 0) {
      checkSize(Snappy.uncompressedLength(from, start, length), size);
      byte[] to = buffer.reserve(offset + size);
      Snappy.uncompress(from, start, length, to, offset);
      return to;
    }
    byte[] to = buffer.reserve(offset + size);
    try {
      BytesInput whole = library.decompress(BytesInput.from(from, start, length), size);
      checkSize(whole.toInputStream().readNBytes(to, offset, size), size);
    } catch (RuntimeException e) {
      throw undecodable(e);
    }
    return to;
  }

  private void check(long length, int size) {
    boolean unlimited = name == CompressionCodecName.ZSTD || name == CompressionCodecName.BROTLI;
    if (size < 0 || (!unlimited && size > MAX_RATIO * (length + 1))) {
      throw new DamagedPageException("it claims that " + length + " bytes give " + size);
    }
  }

  private byte[] zstandard(
      byte[] from, int start, int length, int size, PageBuffer buffer, int offset) {
    for (long room = LIKELY_RATIO * (length + 1L); ; room *= LIKELY_RATIO) {
      int tried = (int) Math.min(room, size);
      byte[] to = buffer.reserve(offset + tried);
      try {
        checkSize(Zstd.decompressByteArray(to, offset, tried, from, start, length), size);
        return to;
      } catch (ZstdException e) {
        if (tried == size || e.getErrorCode() != Zstd.errDstSizeTooSmall()) {
          throw undecodable(e);
        }
      }
    }
  }

  private DamagedPageException undecodable(RuntimeException cause) {
    return new DamagedPageException("it is no " + name + " data: " + cause.getMessage(), cause);
  }

  private static void checkSize(long found, int claimed) {
    if (found != claimed) {
      throw new DamagedPageException("it claims " + claimed + " bytes, and has " + found);
    }
  }
}
