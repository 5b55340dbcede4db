package io.skim.internal.pages;

import io.skim.internal.pages.decode.ColumnReader;
import io.skim.internal.pages.decode.Conversion;
import io.skim.internal.pages.decode.Leaf;
import io.skim.internal.pages.decode.Page;
import io.skim.internal.pages.decode.PageBuffer;
import io.skim.internal.pages.decode.Values;
import java.util.AbstractList;
import java.util.Objects;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The entries of a column chunk's dictionary, each in its plain encoding with no length before. */
final class ChunkDictionary extends AbstractList<byte[]> {
  private final Values entries;
  private final boolean isLong;

  ChunkDictionary(ColumnDescriptor column, Page page) {
    Leaf stored = new Leaf(column, Conversion.NONE, 0, false, false);
    this.entries =
        Objects.requireNonNull(ColumnReader.of(stored, new PageBuffer()).dictionary(page));
    PrimitiveTypeName type = column.getPrimitiveType().getPrimitiveTypeName();
    this.isLong = type == PrimitiveTypeName.INT64 || type == PrimitiveTypeName.DOUBLE;
  }

  /** The decoder's entry for NULL is left out. */
  @Override
  public int size() {
    return entries.size - 1;
  }

  @Override
  public byte[] get(int id) {
    if (entries.isBytes) {
      return entries.bytes(id);
    }
    byte[] plain = new byte[isLong ? Long.BYTES : Integer.BYTES];
    for (int i = 0; i < plain.length; i++) {
      plain[i] = (byte) (entries.numbers[id] >> (Byte.SIZE * i));
    }
    return plain;
  }
}
