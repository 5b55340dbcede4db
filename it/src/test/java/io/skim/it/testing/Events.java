package io.skim.it.testing;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * Parquet files of events, made without Spark: {@code id} ascends, {@code amount} is id % 97, and
 * {@code noise} and {@code more_noise} are random.
 */
public final class Events {
  private static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          "message event { optional int64 id; optional int64 noise; optional int32 amount;"
              + " optional int64 more_noise; }");
  private static final Configuration CONF = new Configuration(false);

  private Events() {}

  /** A table partitioned by {@code day}, as the content of each relative path. */
  public static Map<String, byte[]> table(int days, int filesPerDay, int rowsPerFile)
      throws IOException {
    Map<String, byte[]> files = new LinkedHashMap<>();
    for (int file = 0; file < days * filesPerDay; file++) {
      files.put(
          "day=%d/part-%05d.parquet".formatted(file / filesPerDay, file),
          file((long) file * rowsPerFile, rowsPerFile));
    }
    return files;
  }

  /** Writes files to a local directory, and returns it. */
  public static Path write(Path directory, Map<String, byte[]> files) throws IOException {
    for (Map.Entry<String, byte[]> file : files.entrySet()) {
      Path path = directory.resolve(file.getKey());
      Files.createDirectories(path.getParent());
      Files.write(path, file.getValue());
      // Never a whole second, which would make skim fetch the footer again after each load.
      Files.setLastModifiedTime(path, FileTime.fromMillis(System.currentTimeMillis() | 1));
    }
    return directory;
  }

  /** One file. Its length depends on the number of rows alone, if the first ids are alike. */
  public static byte[] file(long firstId, int rows) throws IOException {
    Memory memory = new Memory();
    Random random = new Random(firstId);
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(memory)
            .withConf(CONF)
            .withType(SCHEMA)
            .withDictionaryEncoding(false)
            .build()) {
      for (long id = firstId; id < firstId + rows; id++) {
        writer.write(
            new SimpleGroup(SCHEMA)
                .append("id", id)
                .append("noise", (long) random.nextInt())
                .append("amount", (int) (id % 97))
                .append("more_noise", (long) random.nextInt()));
      }
    }
    return memory.bytes.toByteArray();
  }

  private static final class Memory implements OutputFile {
    final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    @Override
    public PositionOutputStream create(long blockSize) {
      return new DelegatingPositionOutputStream(bytes) {
        @Override
        public long getPos() {
          return bytes.size();
        }
      };
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return create(blockSize);
    }

    @Override
    public boolean supportsBlockSize() {
      return false;
    }

    @Override
    public long defaultBlockSize() {
      return 0;
    }
  }
}
