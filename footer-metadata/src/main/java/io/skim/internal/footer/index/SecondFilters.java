package io.skim.internal.footer.index;

import io.skim.internal.footer.index.Manifest.Batch;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import java.util.zip.CRC32C;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.jspecify.annotations.Nullable;

/**
 * The second bloom filters of a batch of files, which weed out the false finds of the first. A
 * first filter finds one absent key in 750, so 500 keys would keep half of all files. A second one
 * is as large, but is never loaded: each of its blocks has a checksum, and is read alone when the
 * first filter has found a key.
 */
final class SecondFilters implements Closeable {
  /** With fewer keys, a first filter keeps under 2% of files by mistake. */
  private static final int MIN_KEYS = 16;

  private static final int CELL_BYTES = FileBloom.BLOCK_BYTES + Integer.BYTES;

  private final IndexFiles files;
  private final List<FileBloom> firsts;
  private final @Nullable Batch batch;
  // How many blocks the filters in the rows before each have.
  private final long[] blocksBefore;
  private IndexFiles.@Nullable Input in;

  /** Opens nothing yet. The batch is null in an index that was built without second filters. */
  SecondFilters(IndexFiles files, List<FileBloom> firsts, @Nullable Batch batch) {
    this.files = files;
    this.firsts = firsts;
    this.batch = batch;
    this.blocksBefore = new long[firsts.size() + 1];
    for (int row = 0; row < firsts.size(); row++) {
      blocksBefore[row + 1] = blocksBefore[row] + firsts.get(row).blocks();
    }
  }

  /** The second filter that goes with a first one over some hashes. */
  static FileBloom of(FileBloom first, LongStream hashes) throws IOException {
    byte[] bitset = FileBloom.bitset(first.blocks(), hashes.map(FileBloom.hasher()::hash));
    ByteBuffer cells = ByteBuffer.allocate(first.blocks() * CELL_BYTES);
    for (int block = 0; block < first.blocks(); block++) {
      ByteBuffer bits =
          ByteBuffer.wrap(bitset, block * FileBloom.BLOCK_BYTES, FileBloom.BLOCK_BYTES);
      cells.put(bits.duplicate()).putInt(checksum(first, block, bits));
    }
    return new FileBloom(first.fingerprint(), first.leaf(), cells.array());
  }

  /** It covers whose block this is too, so that bytes from a wrong place prove nothing. */
  private static int checksum(FileBloom first, int block, ByteBuffer bits) {
    CRC32C checksum = new CRC32C();
    checksum.update(
        ByteBuffer.allocate(2 * Long.BYTES)
            .putLong(first.fingerprint())
            .putInt(first.leaf())
            .putInt(block)
            .flip());
    checksum.update(bits);
    return (int) checksum.getValue();
  }

  /** Whether the file in a row of the first filters may hold a value with one of the hashes. */
  boolean mayHoldAny(int row, long[] hashes) throws IOException {
    byte[] bitset = firsts.get(row).bitset();
    if (bitset == null) {
      return true;
    }
    BlockSplitBloomFilter first = new BlockSplitBloomFilter(bitset);
    for (long hash : hashes) {
      if (first.findHash(hash)
          && (batch == null || hashes.length < MIN_KEYS || finds(batch, row, first.hash(hash)))) {
        return true;
      }
    }
    return false;
  }

  private boolean finds(Batch seconds, int row, long hash) throws IOException {
    if (in == null) {
      in = files.open(seconds.file());
    }
    // The filters' bytes are the last buffer of the batch, which Arrow pads to a multiple of 8.
    long padded = (CELL_BYTES * blocksBefore[firsts.size()] + 7) / 8 * 8;
    long start = seconds.offset() + seconds.length() - padded;
    int block = (int) (((hash >>> 32) * firsts.get(row).blocks()) >>> 32);
    ByteBuffer cell = ByteBuffer.allocate(CELL_BYTES);
    cell.put(in.read(start + CELL_BYTES * (blocksBefore[row] + block), CELL_BYTES));
    byte[] bits = Arrays.copyOf(cell.array(), FileBloom.BLOCK_BYTES);
    if (cell.getInt(bits.length) != checksum(firsts.get(row), block, ByteBuffer.wrap(bits))) {
      throw new IOException(seconds.file() + " is damaged");
    }
    return new BlockSplitBloomFilter(bits).findHash(hash);
  }

  @Override
  public void close() throws IOException {
    if (in != null) {
      in.close();
    }
  }
}
