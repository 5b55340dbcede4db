package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.facts.index.Manifest.Batch;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;
import java.util.zip.CheckedOutputStream;
import org.apache.arrow.memory.BufferAllocator;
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
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one kind of Arrow IPC file, and the writing and reading of its record batches. A
 * batch is read alone, with one request, and is checked before Arrow sees it.
 */
final class ArrowTable {
  /** The types of column, which hold Integer, Long, String, byte[] and long[]. */
  enum ColumnType {
    INT,
    LONG,
    TEXT,
    BYTES,
    LONGS
  }

  /** One row, whose values may be null. */
  static final class Row {
    private final @Nullable Object[] values;

    Row(@Nullable Object... values) {
      this.values = values;
    }

    <T> @Nullable T orNull(int column, Class<T> type) {
      return type.cast(values[column]);
    }

    <T> T get(int column, Class<T> type) {
      return Objects.requireNonNull(orNull(column, type), "a value is missing");
    }
  }

  private final Schema schema;

  ArrowTable() {
    this(List.of());
  }

  private ArrowTable(List<Field> fields) {
    this.schema = new Schema(fields);
  }

  ArrowTable with(String name, ColumnType type) {
    ArrowType int64 = new ArrowType.Int(Long.SIZE, true);
    List<Field> fields = new ArrayList<>(schema.getFields());
    fields.add(
        switch (type) {
          case INT -> Field.nullable(name, new ArrowType.Int(Integer.SIZE, true));
          case LONG -> Field.nullable(name, int64);
          case TEXT -> Field.nullable(name, new ArrowType.Utf8());
          case BYTES -> Field.nullable(name, new ArrowType.Binary());
          case LONGS ->
              new Field(
                  name,
                  FieldType.nullable(new ArrowType.List()),
                  List.of(Field.nullable("item", int64)));
        });
    return new ArrowTable(fields);
  }

  /** Writes a new file, and tells where each batch is. */
  List<Batch> write(FileSystem fs, Path path, Collection<List<Row>> batches) throws IOException {
    List<Batch> written = new ArrayList<>();
    CRC32C checksum = new CRC32C();
    try (BufferAllocator allocator = allocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        OutputStream out = new CheckedOutputStream(fs.create(path, false), checksum);
        ArrowFileWriter writer = new ArrowFileWriter(root, null, Channels.newChannel(out))) {
      writer.start();
      for (List<Row> rows : batches) {
        root.allocateNew();
        for (int row = 0; row < rows.size(); row++) {
          for (int column = 0; column < schema.getFields().size(); column++) {
            set(root.getVector(column), row, rows.get(row).orNull(column, Object.class));
          }
        }
        root.setRowCount(rows.size());
        long offset = writer.bytesWritten();
        checksum.reset();
        writer.writeBatch();
        written.add(
            new Batch(
                path.getName(),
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
  static byte[] verified(FileSystem fs, Path directory, Batch batch) throws IOException {
    byte[] bytes;
    try (FSDataInputStream in = fs.open(new Path(directory, batch.file()))) {
      in.seek(batch.offset());
      // Not into an array of that length, which may itself be damaged.
      bytes = in.readNBytes(batch.length());
    }
    CRC32C checksum = new CRC32C();
    checksum.update(bytes);
    if (bytes.length != batch.length() || checksum.getValue() != batch.crc32c()) {
      throw new IOException(batch.file() + " is damaged or cut short");
    }
    return bytes;
  }

  List<Row> read(FileSystem fs, Path directory, Batch batch) throws IOException {
    byte[] bytes = verified(fs, directory, batch);
    try (BufferAllocator allocator = allocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(bytes)));
        ArrowRecordBatch records = MessageSerializer.deserializeRecordBatch(in, allocator)) {
      new VectorLoader(root).load(records);
      List<FieldVector> vectors = root.getFieldVectors();
      List<Row> rows = new ArrayList<>(root.getRowCount());
      for (int row = 0; row < root.getRowCount(); row++) {
        @Nullable Object[] values = new Object[vectors.size()];
        for (int column = 0; column < values.length; column++) {
          values[column] = get(vectors.get(column), row);
        }
        rows.add(new Row(values));
      }
      return rows;
    }
  }

  private static @Nullable Object get(FieldVector vector, int row) {
    if (vector.isNull(row)) {
      return null;
    }
    if (vector instanceof VarCharVector text) {
      return new String(text.get(row), StandardCharsets.UTF_8);
    }
    if (vector instanceof ListVector list) {
      return IntStream.range(list.getElementStartIndex(row), list.getElementEndIndex(row))
          .mapToLong(((BigIntVector) list.getDataVector())::get)
          .toArray();
    }
    return vector.getObject(row);
  }

  private static BufferAllocator allocator() {
    return ArrowUtils.rootAllocator().newChildAllocator("skim index", 0, Long.MAX_VALUE);
  }
}
