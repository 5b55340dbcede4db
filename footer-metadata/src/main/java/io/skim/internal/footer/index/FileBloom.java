package io.skim.internal.footer.index;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.index.Manifest.Batch;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.LongStream;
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
public record FileBloom(long fingerprint, int leaf, byte @Nullable [] bitset) {
  static final int BLOCK_BYTES = 32;

  private static final ArrowTable TABLE =
      new ArrowTable("fingerprint long, leaf int, bitset bytes");

  /** 16 bits a value, at which about one lookup in 750 finds a value that is not there. */
  private static final int VALUES_PER_BLOCK = 16;

  private static final int MAX_VALUES = 1 << 23;

  /**
   * Gathers the distinct hashes of a leaf's values, as the filter's size depends on their number.
   */
  static final class Builder {
    private final BlockSplitBloomFilter hasher = hasher();
    private long[] hashes = new long[1 << 10];
    private int size;
    private boolean overflowed;

    /** Adds the reader's current value. */
    void add(ColumnReader values) {
      add(
          switch (values.getDescriptor().getPrimitiveType().getPrimitiveTypeName()) {
            case INT32 -> hasher.hash(values.getInteger());
            case INT64 -> hasher.hash(values.getLong());
            case FLOAT -> hasher.hash(values.getFloat());
            case DOUBLE -> hasher.hash(values.getDouble());
            default -> hasher.hash(values.getBinary());
          });
    }

    void add(long hash) {
      if (size == hashes.length && !overflowed) {
        compact();
        if (size > hashes.length / 2 && !overflowed) {
          hashes = Arrays.copyOf(hashes, 2 * hashes.length);
        }
      }
      if (!overflowed) {
        hashes[size++] = hash;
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

    /** The leaf's first filter and its {@link SecondFilters second}. */
    List<FileBloom> build(long fingerprint, int leaf) throws IOException {
      compact();
      if (overflowed) {
        return none(fingerprint, leaf);
      }
      byte[] bitset = bitset(size / VALUES_PER_BLOCK + 1, Arrays.stream(hashes, 0, size));
      FileBloom first = new FileBloom(fingerprint, leaf, bitset);
      return List.of(first, SecondFilters.of(first, Arrays.stream(hashes, 0, size)));
    }
  }

  /** What is stored in place of a leaf's two filters. */
  static List<FileBloom> none(long fingerprint, int leaf) {
    return Collections.nCopies(2, new FileBloom(fingerprint, leaf, null));
  }

  static byte[] bitset(int blocks, LongStream hashes) throws IOException {
    BlockSplitBloomFilter filter = new BlockSplitBloomFilter(new byte[blocks * BLOCK_BYTES]);
    hashes.forEach(filter::insertHash);
    ByteArrayOutputStream bitset = new ByteArrayOutputStream();
    filter.writeTo(bitset);
    return bitset.toByteArray();
  }

  /** parquet-java hashes values only through a filter, and not on several threads at once. */
  static BlockSplitBloomFilter hasher() {
    return new BlockSplitBloomFilter(BLOCK_BYTES);
  }

  /** The hashes of all the ways that a file may store some keys, if those are known. */
  static Optional<long[]> hashes(ColumnSummarizer column, Footer footer, List<Key> keys) {
    BlockSplitBloomFilter hasher = hasher();
    LongStream.Builder hashes = LongStream.builder();
    for (Key key : keys) {
      List<byte[]> encodings = column.encodings(footer, key);
      if (encodings == null) {
        return Optional.empty();
      }
      encodings.forEach(value -> hashes.add(hasher.hash(Binary.fromConstantByteArray(value))));
    }
    return Optional.of(hashes.build().toArray());
  }

  int bytes() {
    return bitset == null ? 0 : bitset.length;
  }

  int blocks() {
    return bytes() / BLOCK_BYTES;
  }

  /** Writes a bloom file, with a row for each data file and a batch for each of its filters. */
  static List<Batch> write(IndexFiles directory, String name, List<List<FileBloom>> files)
      throws IOException {
    List<List<List<?>>> batches = new ArrayList<>();
    for (int number = 0; number < files.get(0).size(); number++) {
      batches.add(new ArrayList<>());
      for (List<FileBloom> file : files) {
        FileBloom filter = file.get(number);
        batches.get(number).add(Arrays.asList(filter.fingerprint, filter.leaf, filter.bitset));
      }
    }
    return TABLE.write(directory, name, batches);
  }

  static List<FileBloom> read(IndexFiles directory, Batch batch) throws IOException {
    List<FileBloom> all = new ArrayList<>();
    TABLE.read(
        directory,
        batch,
        row -> all.add(new FileBloom(row.getLong(0), row.getInt(1), row.bytes(2))));
    return all;
  }
}
