package io.skim.internal.pages;

import io.skim.internal.footer.ByteRange;
import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.Selection;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.OffsetIndex;
import org.apache.parquet.format.PageLocation;
import org.apache.parquet.format.Util;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.OutputFile;
import org.apache.parquet.io.PositionOutputStream;
import org.apache.parquet.io.SeekableInputStream;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/**
 * A file in memory of one row group, whose metadata can be edited. Row r has the id r, one of ten
 * colours, and a list of three times r. Each page holds 100 rows.
 */
final class MemoryFile {
  static final int ROWS = 1_000;
  static final int ID = 0;
  static final int COLOUR = 1;
  static final int LIST = 2;
  static final MessageType SCHEMA =
      MessageTypeParser.parseMessageType(
          "message m { required int64 id; optional binary colour (STRING); repeated int32 list; }");

  private static final Configuration CONF = new Configuration(false);

  final FileMetaData footer;
  final List<Exception> ignored = new ArrayList<>();
  long bytesRead;
  int libraryOpens;
  private final ByteArrayOutputStream body = new ByteArrayOutputStream();

  MemoryFile(WriterVersion version) throws IOException {
    try (ParquetWriter<Group> writer =
        ExampleParquetWriter.builder(new Output())
            .withConf(CONF)
            .withType(SCHEMA)
            .withWriterVersion(version)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withPageRowCountLimit(100)
            .withBloomFilterNDV("id", ROWS)
            .build()) {
      for (int row = 0; row < ROWS; row++) {
        Group group =
            new SimpleGroup(SCHEMA).append("id", (long) row).append("colour", "c" + row % 10);
        writer.write(group.append("list", row).append("list", row).append("list", row));
      }
    }
    byte[] bytes = body.toByteArray();
    int end = bytes.length - FileTail.TRAILER_BYTES;
    int length = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).getInt(end);
    footer = Util.readFileMetaData(new ByteArrayInputStream(bytes, end - length, length));
  }

  ColumnChunk chunk(int leaf) {
    return footer.getRow_groups().get(0).getColumns().get(leaf);
  }

  void editOffsets(int leaf, Consumer<List<PageLocation>> edit) throws IOException {
    OffsetIndex index =
        Util.readOffsetIndex(
            new ByteArrayInputStream(
                body.toByteArray(), (int) chunk(leaf).getOffset_index_offset(), body.size()));
    edit.accept(index.getPage_locations());
    int start = body.size();
    Util.writeOffsetIndex(index, body);
    chunk(leaf).setOffset_index_offset(start).setOffset_index_length(body.size() - start);
  }

  RowGroup open() throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    body.writeTo(out);
    Util.writeFileMetaData(footer, out);
    out.write(
        ByteBuffer.allocate(4)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putInt(out.size() - body.size())
            .array());
    out.write("PAR1".getBytes(StandardCharsets.US_ASCII));
    byte[] bytes = out.toByteArray();
    FileTail tail =
        FileTail.read(
            (position, buffer, offset, length) ->
                System.arraycopy(bytes, (int) position, buffer, offset, length),
            bytes.length,
            0);
    ParquetFile file =
        new ParquetFiles(Selection.only(List.of()), HadoopCodecs.newFactory(CONF, 0), true)
            .open(
                tail,
                ranges -> ranges.stream().map(range -> slice(bytes, range)).toList(),
                () -> {
                  libraryOpens++;
                  return new ParquetFileReader(
                      new Input(bytes), ParquetReadOptions.builder().build());
                },
                ignored::add);
    return file.rowGroup(file.groups(0, bytes.length).get(0));
  }

  private ByteBuffer slice(byte[] bytes, ByteRange range) {
    bytesRead += range.length();
    return ByteBuffer.wrap(bytes).slice((int) range.offset(), range.length());
  }

  private record Input(byte[] bytes) implements InputFile {
    @Override
    public long getLength() {
      return bytes.length;
    }

    @Override
    public SeekableInputStream newStream() {
      ByteArrayInputStream in = new ByteArrayInputStream(bytes);
      return new DelegatingSeekableInputStream(in) {
        @Override
        public long getPos() {
          return bytes.length - in.available();
        }

        @Override
        public void seek(long position) throws IOException {
          in.reset();
          in.skipNBytes(position);
        }
      };
    }
  }

  private final class Output extends PositionOutputStream implements OutputFile {
    @Override
    public long getPos() {
      return body.size();
    }

    @Override
    public void write(int value) {
      body.write(value);
    }

    @Override
    public PositionOutputStream create(long blockSize) {
      return this;
    }

    @Override
    public PositionOutputStream createOrOverwrite(long blockSize) {
      return this;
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
