package io.skim.internal.pages;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.metadata.ColumnPath;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;

/**
 * The footer of an encrypted file, as if it were not. It goes through the same parser and the same
 * rules of trust as any other, and never leaves its task.
 */
final class DecryptedFooter {
  private DecryptedFooter() {}

  /** The footer's Thrift bytes. Other leaves than the given ones are blank, and need no key. */
  static byte[] of(ParquetMetadata footer, StoredSchema schema, int[] leaves) throws IOException {
    BitSet readable = new BitSet();
    Arrays.stream(leaves).forEach(readable::set);
    List<BlockMetaData> groups = new ArrayList<>();
    for (BlockMetaData group : footer.getBlocks()) {
      BlockMetaData plain = new BlockMetaData();
      plain.setRowCount(group.getRowCount());
      for (int leaf = 0; leaf < group.getColumns().size(); leaf++) {
        plain.addColumn(
            readable.get(leaf) ? group.getColumns().get(leaf) : blank(schema.column(leaf)));
      }
      groups.add(plain);
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Util.writeFileMetaData(
        new ParquetMetadataConverter()
            .toParquetMetadata(1, new ParquetMetadata(footer.getFileMetaData(), groups)),
        bytes);
    return bytes.toByteArray();
  }

  private static ColumnChunkMetaData blank(ColumnDescriptor column) {
    return ColumnChunkMetaData.get(
        ColumnPath.get(column.getPath()),
        column.getPrimitiveType(),
        CompressionCodecName.UNCOMPRESSED,
        null,
        Set.of(),
        null,
        0,
        0,
        0,
        0,
        0);
  }
}
