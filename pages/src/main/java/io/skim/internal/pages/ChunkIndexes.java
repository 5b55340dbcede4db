package io.skim.internal.pages;

import io.skim.internal.footer.ByteRange;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.parquet.column.values.bloomfilter.BlockSplitBloomFilter;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.crypto.ModuleCipherFactory.ModuleType;
import org.apache.parquet.format.BloomFilterHeader;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;

/** Fetches the page indexes and bloom filters of a row group's chunks, each named by its leaf. */
record ChunkIndexes(FetchedRanges file, long fileLength, StoredSchema schema, Chunks chunks) {
  /** The offset indexes of chunks that all have one. */
  List<OffsetIndex> offsetIndexes(int[] leaves) throws IOException {
    List<ByteRange> places = new ArrayList<>();
    for (int leaf : leaves) {
      places.add(Objects.requireNonNull(chunks.regular(leaf).offsetIndex()));
    }
    file.prefetch(places);
    List<OffsetIndex> indexes = new ArrayList<>();
    for (int i = 0; i < leaves.length; i++) {
      ByteBuffer bytes = file.get(places.get(i));
      indexes.add(
          ParquetMetadataConverter.fromParquetOffsetIndex(
              next(leaves[i], bytes, ModuleType.OffsetIndex, Util::readOffsetIndex)));
    }
    return indexes;
  }

  @Nullable ColumnIndex columnIndex(int leaf) throws IOException {
    ByteRange place = chunks.regular(leaf).columnIndex();
    return place == null
        ? null
        : ParquetMetadataConverter.fromParquetColumnIndex(
            schema.column(leaf).getPrimitiveType(),
            next(leaf, file.get(place), ModuleType.ColumnIndex, Util::readColumnIndex));
  }

  @Nullable BloomFilter bloomFilter(int leaf) throws IOException {
    ByteRange place = Objects.requireNonNull(chunks.regular(leaf).bloomFilter());
    ChunkCipher cipher = chunks.cipher(leaf);
    ByteRange first =
        place.length() > 0 ? place : new ByteRange(place.offset(), cipher.headerBytes());
    ByteBuffer bytes = file.get(first);
    BloomFilterHeader header =
        cipher.next(bytes, ModuleType.BloomFilterHeader, 0, Util::readBloomFilterHeader);
    int size = header.getNumBytes();
    long room =
        place.length() > 0
            ? bytes.remaining() - cipher.overhead()
            : Math.min(BlockSplitBloomFilter.UPPER_BOUND_BYTES, fileLength - place.offset());
    boolean usable =
        header.getHash().isSetXXHASH()
            && header.getAlgorithm().isSetBLOCK()
            && header.getCompression().isSetUNCOMPRESSED()
            && size > 0
            && size <= room;
    if (!usable) {
      return null;
    }
    // What came with the header is not fetched again, so that the store's stream only goes on.
    ByteBuffer stored = ByteBuffer.allocate(size + cipher.overhead());
    stored.put(bytes.slice(bytes.position(), Math.min(stored.limit(), bytes.remaining())));
    if (stored.hasRemaining()) {
      stored.put(file.get(new ByteRange(first.end(), stored.remaining())));
    }
    return new BlockSplitBloomFilter(
        cipher.open(stored.flip(), ModuleType.BloomFilterBitset, 0).array());
  }

  private <T> T next(int leaf, ByteBuffer bytes, ModuleType kind, ChunkCipher.Parser<T> parser)
      throws IOException {
    return chunks.cipher(leaf).next(bytes, kind, 0, parser);
  }
}
