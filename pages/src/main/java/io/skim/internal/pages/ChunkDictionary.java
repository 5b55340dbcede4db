package io.skim.internal.pages;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.AbstractList;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Dictionary;
import org.apache.parquet.column.page.DictionaryPage;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The entries of a column chunk's dictionary, each in its plain encoding with no length before. */
final class ChunkDictionary extends AbstractList<byte[]> {
  private final Dictionary dictionary;
  private final PrimitiveTypeName type;

  ChunkDictionary(ColumnDescriptor column, DictionaryPage page) throws IOException {
    this.dictionary = page.getEncoding().initDictionary(column, page);
    this.type = column.getPrimitiveType().getPrimitiveTypeName();
  }

  @Override
  public int size() {
    return dictionary.getMaxId() + 1;
  }

  @Override
  public byte[] get(int id) {
    return switch (type) {
      case INT32 -> buffer(Integer.BYTES).putInt(dictionary.decodeToInt(id)).array();
      case INT64 -> buffer(Long.BYTES).putLong(dictionary.decodeToLong(id)).array();
      case FLOAT -> buffer(Float.BYTES).putFloat(dictionary.decodeToFloat(id)).array();
      case DOUBLE -> buffer(Double.BYTES).putDouble(dictionary.decodeToDouble(id)).array();
      default -> dictionary.decodeToBinary(id).getBytes();
    };
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
