package io.skim.internal.footer.index;

import io.skim.internal.footer.index.Manifest.Batch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarBinaryVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorLoader;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.ListVector;
import org.apache.arrow.vector.ipc.ArrowFileWriter;
import org.apache.arrow.vector.ipc.ReadChannel;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.ipc.message.MessageSerializer;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one kind of Arrow IPC file, and the writing and reading of its record batches. A
 * batch is read alone, with one request, and is checked before Arrow sees it.
 */
final class ArrowTable {
  /** Takes one row of a batch. */
  @FunctionalInterface
  interface RowReader {
    void read(Cursor row) throws IOException;
  }

  /** A position in the columns of a batch, which are named by their numbers. */
  static final class Cursor {
    private final List<FieldVector> columns;
    private int row;

    private Cursor(List<FieldVector> columns) {
      this.columns = columns;
    }

    boolean isNull(int column) {
      return columns.get(column).isNull(row);
    }

    int getInt(int column) {
      return ((IntVector) columns.get(column)).get(row);
    }

    long getLong(int column) {
      return ((BigIntVector) columns.get(column)).get(row);
    }

    String text(int column) {
      return new String(((VarCharVector) columns.get(column)).get(row), StandardCharsets.UTF_8);
    }

    byte @Nullable [] bytes(int column) {
      return isNull(column) ? null : ((VarBinaryVector) columns.get(column)).get(row);
    }

    long[] longs(int column) {
      ListVector list = (ListVector) columns.get(column);
      return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
          .mapToLong(((BigIntVector) list.getDataVector())::get)
          .toArray();
    }
  }

  private final Schema schema;

  /** A table with columns such as "id long, name text". */
  ArrowTable(String columns) {
    this.schema = new Schema(Stream.of(columns.split(", ")).map(ArrowTable::field).toList());
  }

  private static Field field(String column) {
    String name = column.substring(0, column.indexOf(' '));
    return switch (column.substring(name.length() + 1)) {
      case "int" -> Field.nullable(name, new ArrowType.Int(Integer.SIZE, true));
      case "long" -> Field.nullable(name, new ArrowType.Int(Long.SIZE, true));
      case "text" -> Field.nullable(name, new ArrowType.Utf8());
      case "bytes" -> Field.nullable(name, new ArrowType.Binary());
      case "longs" ->
          new Field(name, FieldType.nullable(new ArrowType.List()), List.of(field("item long")));
      default -> throw new IllegalArgumentException(column);
    };
  }

  /** Writes a new file from batches of rows, and tells where each batch is. */
  List<Batch> write(IndexFiles files, String name, Collection<List<List<?>>> batches)
      throws IOException {
    List<Batch> written = new ArrayList<>();
    CRC32C checksum = new CRC32C();
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        OutputStream out = new CheckedOutputStream(files.create(name), checksum);
        ArrowFileWriter writer = new ArrowFileWriter(root, null, Channels.newChannel(out))) {
      writer.start();
      for (List<List<?>> rows : batches) {
        root.allocateNew();
        for (int row = 0; row < rows.size(); row++) {
          for (int column = 0; column < schema.getFields().size(); column++) {
            set(root.getVector(column), row, rows.get(row).get(column));
          }
        }
        root.setRowCount(rows.size());
        long offset = writer.bytesWritten();
        checksum.reset();
        writer.writeBatch();
        written.add(
            new Batch(
                name,
                offset,
                Math.toIntExact(writer.bytesWritten() - offset),
                rows.size(),
                checksum.getValue()));
      }
      // Closing the writer would end the file too, but turn a failure into an unchecked one.
      writer.end();
    }
    return written;
  }

  private static void set(FieldVector vector, int row, @Nullable Object value) {
    if (value instanceof Integer number) {
      ((IntVector) vector).setSafe(row, number);
    } else if (value instanceof Long number) {
      ((BigIntVector) vector).setSafe(row, number);
    } else if (value instanceof String text) {
      ((VarCharVector) vector).setSafe(row, text.getBytes(StandardCharsets.UTF_8));
    } else if (value instanceof byte[] bytes) {
      ((VarBinaryVector) vector).setSafe(row, bytes);
    } else if (value instanceof long[] numbers) {
      ListVector list = (ListVector) vector;
      int at = list.startNewValue(row);
      for (long number : numbers) {
        ((BigIntVector) list.getDataVector()).setSafe(at++, number);
      }
      list.endValue(row, numbers.length);
    }
  }

  /** A batch's bytes, if they are the ones that were written. */
  static byte[] verified(IndexFiles files, Batch batch) throws IOException {
    byte[] bytes;
    try (IndexFiles.Input in = files.open(batch.file())) {
      bytes = in.read(batch.offset(), batch.length());
    }
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    if (bytes.length != batch.length() || checksum.getValue() != batch.crc32c()) {
      throw new IOException(batch.file() + " is damaged or cut short");
    }
    return bytes;
  }

  void read(IndexFiles files, Batch batch, RowReader reader) throws IOException {
    byte[] bytes = verified(files, batch);
    try (BufferAllocator allocator = new RootAllocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(bytes)));
        ArrowRecordBatch records = MessageSerializer.deserializeRecordBatch(in, allocator)) {
      new VectorLoader(root).load(records);
      Cursor cursor = new Cursor(root.getFieldVectors());
      for (; cursor.row < root.getRowCount(); cursor.row++) {
        reader.read(cursor);
      }
    }
  }
}
