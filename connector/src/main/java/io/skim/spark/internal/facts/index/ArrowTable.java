package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.facts.index.Manifest.Batch;
import io.skim.spark.internal.storage.AtomicFiles;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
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
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ArrowColumnVector;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one kind of Arrow IPC file, and the writing and reading of its record batches. A
 * batch is read alone, with one request, and is checked before Arrow sees it.
 */
final class ArrowTable {
  /** Takes one row from the columns of a batch, which are valid only during the call. */
  @FunctionalInterface
  interface RowReader {
    void read(ColumnVector[] columns, int row) throws IOException;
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
  List<Batch> write(Configuration conf, Path path, Collection<List<List<?>>> batches)
      throws IOException {
    FileSystem fs = AtomicFiles.fileSystem(path, conf);
    List<Batch> written = new ArrayList<>();
    CRC32C checksum = new CRC32C();
    try (BufferAllocator allocator = allocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        OutputStream out = new CheckedOutputStream(fs.create(path, false), checksum);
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
  private static byte[] verified(Configuration conf, Path directory, Batch batch)
      throws IOException {
    FileSystem fs = AtomicFiles.fileSystem(directory, conf);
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

  static boolean isIntact(Configuration conf, Path directory, Batch batch) {
    try {
      verified(conf, directory, batch);
      return true;
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  void read(Configuration conf, Path directory, Batch batch, RowReader reader) throws IOException {
    byte[] bytes = verified(conf, directory, batch);
    try (BufferAllocator allocator = allocator();
        VectorSchemaRoot root = VectorSchemaRoot.create(schema, allocator);
        ReadChannel in = new ReadChannel(Channels.newChannel(new ByteArrayInputStream(bytes)));
        ArrowRecordBatch records = MessageSerializer.deserializeRecordBatch(in, allocator)) {
      new VectorLoader(root).load(records);
      ColumnVector[] columns =
          root.getFieldVectors().stream().map(ArrowColumnVector::new).toArray(ColumnVector[]::new);
      for (int row = 0; row < root.getRowCount(); row++) {
        reader.read(columns, row);
      }
    }
  }

  private static BufferAllocator allocator() {
    return ArrowUtils.rootAllocator().newChildAllocator("skim index", 0, Long.MAX_VALUE);
  }
}
