package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.facts.index.ArrowTable.ColumnType;
import io.skim.spark.internal.facts.index.ArrowTable.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Parquet's split-block bloom filter, over all the values of one leaf in one file. It holds them as
 * they are stored, so it is the same whatever type and settings a query reads them with.
 *
 * @param fingerprint of the file's footer
 * @param bitset null if the file has no such leaf, or too many values
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record FileBloom(long fingerprint, int leaf, byte @Nullable [] bitset) {
  static final ArrowTable TABLE =
      new ArrowTable()
          .with("fingerprint", ColumnType.LONG)
          .with("leaf", ColumnType.INT)
          .with("bitset", ColumnType.BYTES);

  private static final int BLOCK_BYTES = 32;

  /** 16 bits a value, at which about one lookup in 750 finds a value that is not there. */
  private static final int VALUES_PER_BLOCK = 16;

  private static final int MAX_VALUES = 1 << 23;

  /**
   * Gathers the distinct hashes of a leaf's values, as the filter's size depends on their number.
   */
  static final class Builder {
    private final BlockSplitBloomFilter hasher = new BlockSplitBloomFilter(BLOCK_BYTES);
    private long[] hashes = new long[1 << 10];
    private int size;
    private boolean overflowed;

    /** Adds the reader's current value. */
    void add(ColumnReader values) {
      if (size == hashes.length && !overflowed) {
        compact();
        hashes =
            size > hashes.length / 2 && !overflowed
                ? Arrays.copyOf(hashes, 2 * hashes.length)
                : hashes;
      }
      if (!overflowed) {
        hashes[size++] =
            switch (values.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
              case INT32 -> hasher.hash(values.getInteger());
              case INT64 -> hasher.hash(values.getLong());
              case FLOAT -> hasher.hash(values.getFloat());
              case DOUBLE -> hasher.hash(values.getDouble());
              default -> hasher.hash(values.getBinary());
            };
      }
    }

    private void compact() {
      Arrays.sort(hashes, 0, size);
      int distinct = 0;
      for (int i = 0; i < size; i++) {
        if (distinct == 0 || hashes[i] != hashes[distinct - 1]) {
          hashes[distinct++] = hashes[i];
        }
      }
      size = distinct;
      overflowed |= size > MAX_VALUES;
    }

    FileBloom build(long fingerprint, int leaf) throws IOException {
      compact();
      if (overflowed) {
        return new FileBloom(fingerprint, leaf, null);
      }
      BlockSplitBloomFilter filter =
          new BlockSplitBloomFilter(new byte[(size / VALUES_PER_BLOCK + 1) * BLOCK_BYTES]);
      Arrays.stream(hashes, 0, size).forEach(filter::insertHash);
      ByteArrayOutputStream bitset = new ByteArrayOutputStream();
      filter.writeTo(bitset);
      return new FileBloom(fingerprint, leaf, bitset.toByteArray());
    }
  }

  /** The hashes of some plain-encoded values. */
  static long[] hashes(List<byte[]> values) {
    BlockSplitBloomFilter hasher = new BlockSplitBloomFilter(BLOCK_BYTES);
    return values.stream()
        .mapToLong(value -> hasher.hash(Binary.fromConstantByteArray(value)))
        .toArray();
  }

  /** Whether the leaf surely holds no value with any of the hashes. */
  boolean lacksAll(long[] hashes) {
    return bitset != null
        && Arrays.stream(hashes).noneMatch(new BlockSplitBloomFilter(bitset)::findHash);
  }

  int bytes() {
    return bitset == null ? 0 : bitset.length;
  }

  Row toRow() {
    return new Row(fingerprint, leaf, bitset);
  }

  static List<FileBloom> read(FileSystem fs, Path directory, Manifest.Batch batch)
      throws IOException {
    return TABLE.read(fs, directory, batch).stream()
        .map(
            row ->
                new FileBloom(
                    row.get(0, Long.class), row.get(1, Integer.class), row.orNull(2, byte[].class)))
        .toList();
  }
}
