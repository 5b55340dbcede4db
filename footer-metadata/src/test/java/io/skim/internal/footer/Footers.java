package io.skim.internal.footer;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.parquet.format.ColumnChunk;
import org.apache.parquet.format.ColumnMetaData;
import org.apache.parquet.format.CompressionCodec;
import org.apache.parquet.format.Encoding;
import org.apache.parquet.format.FileMetaData;
import org.apache.parquet.format.RowGroup;
import org.apache.parquet.format.Statistics;
import org.apache.parquet.format.Type;
import org.apache.parquet.format.Util;
import org.apache.parquet.format.converter.ParquetMetadataConverter;
import org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Makes footers from parquet-java's Thrift structures, and puts summaries into words. */
final class Footers {
  static final int ROWS = 10;
  static final Selection EVERYTHING = new Selection(List.of(), Integer.MAX_VALUE);

  private Footers() {}

  /** A footer with the given fields and row groups of ten rows, without statistics. */
  static FileMetaData thrift(String createdBy, String fields, int rowGroups) {
    MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
    var header = new org.apache.parquet.hadoop.metadata.FileMetaData(schema, Map.of(), createdBy);
    FileMetaData file =
        new ParquetMetadataConverter().toParquetMetadata(1, new ParquetMetadata(header, List.of()));
    for (int group = 0; group < rowGroups; group++) {
      List<ColumnChunk> chunks = new ArrayList<>();
      for (String[] path : schema.getPaths()) {
        String physical = schema.getType(path).asPrimitiveType().getPrimitiveTypeName().name();
        ColumnMetaData chunk =
            new ColumnMetaData(
                Type.valueOf(physical.replace("BINARY", "BYTE_ARRAY")),
                List.of(Encoding.PLAIN),
                List.of(path),
                CompressionCodec.UNCOMPRESSED,
                ROWS,
                100,
                100,
                4 + 100L * (group * schema.getPaths().size() + chunks.size()));
        chunks.add(new ColumnChunk(0).setMeta_data(chunk));
      }
      file.addToRow_groups(new RowGroup(chunks, 100, ROWS));
    }
    return file.setNum_rows((long) rowGroups * ROWS);
  }

  static ColumnMetaData chunk(FileMetaData file, int group, int leaf) {
    return file.getRow_groups().get(group).getColumns().get(leaf).getMeta_data();
  }

  static Statistics statistics(byte[] min, byte[] max, long nulls) {
    return new Statistics().setMin_value(min).setMax_value(max).setNull_count(nulls);
  }

  /** Gives the first chunk the bounds, and two NULLs. */
  static FileMetaData withBounds(FileMetaData file, String bounds) {
    ColumnMetaData chunk = chunk(file, 0, 0);
    String[] values = bounds.split(" ");
    chunk.setStatistics(
        statistics(plain(chunk.getType(), values[0]), plain(chunk.getType(), values[1]), 2));
    return file;
  }

  static byte[] bytes(FileMetaData file) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    try {
      Util.writeFileMetaData(file, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return out.toByteArray();
  }

  static Footer parse(byte[] bytes, Selection selection) throws BadFooterException {
    return new FooterParser().parse(bytes, 0, bytes.length, selection);
  }

  /** A type such as "bytes", "integer 32" or "decimal 9 2". */
  static ValueType type(String text) {
    String[] words = (text + " 0 0").split(" ");
    return new ValueType(
        ValueType.Family.valueOf(words[0].toUpperCase(Locale.ROOT)),
        Integer.parseInt(words[1]),
        Integer.parseInt(words[2]));
  }

  /** The plain encoding of a value, given as a number, as text or as 0x and its bytes. */
  static byte[] plain(Type type, String value) {
    if (value.startsWith("0x")) {
      return HexFormat.of().parseHex(value.substring(2));
    }
    return switch (type) {
      case INT32 -> buffer(4).putInt(Integer.parseInt(value)).array();
      case INT64 -> buffer(8).putLong(Long.parseLong(value)).array();
      case FLOAT -> buffer(4).putFloat(Float.parseFloat(value)).array();
      case DOUBLE -> buffer(8).putDouble(Double.parseDouble(value)).array();
      default -> value.getBytes(StandardCharsets.UTF_8);
    };
  }

  private static ByteBuffer buffer(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** What the footer proves of a column in its first row group, as {@link #describe} words it. */
  static String summary(Footer footer, ColumnRequest column) {
    Summaries out = new Summaries(column.type().kind(), footer.rowGroups());
    new ColumnSummarizer(column).rowGroups(footer, out, 0);
    return describe(out, 0, column.type());
  }

  /** Min, max and NULL count. A ? is not known, and a ~ marks a bound that no row need hold. */
  static String describe(Summaries out, int container, ValueType type) {
    return bound(out.min(container), out.isMinExact(container), type)
        + " "
        + bound(out.max(container), out.isMaxExact(container), type)
        + " "
        + (out.nulls(container) == Summaries.UNKNOWN ? "?" : out.nulls(container));
  }

  private static String bound(Key key, boolean exact, ValueType type) {
    if (key == null) {
      return "?";
    }
    Object value = key;
    if (key instanceof Key.Bytes bytes) {
      value =
          type.family() == ValueType.Family.DECIMAL
              ? Key.decodeInteger(bytes.value())
              : new String(bytes.value(), StandardCharsets.UTF_8);
    } else if (type.isFloating()) {
      value = Key.decodeDouble(((Key.Num) key).value());
    }
    return (exact ? "" : "~") + value;
  }
}
