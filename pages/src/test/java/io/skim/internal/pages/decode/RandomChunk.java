package io.skim.internal.pages.decode;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.values.ValuesWriter;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForInteger;
import org.apache.parquet.column.values.delta.DeltaBinaryPackingValuesWriterForLong;
import org.apache.parquet.column.values.deltalengthbytearray.DeltaLengthByteArrayValuesWriter;
import org.apache.parquet.column.values.deltastrings.DeltaByteArrayWriter;
import org.apache.parquet.column.values.plain.BooleanPlainValuesWriter;
import org.apache.parquet.column.values.plain.FixedLenByteArrayPlainValuesWriter;
import org.apache.parquet.column.values.plain.PlainValuesWriter;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridEncoder;
import org.apache.parquet.column.values.rle.RunLengthBitPackingHybridValuesWriter;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;

/**
 * A random column chunk in memory, from parquet-java's encoders. Each page has an encoding of its
 * own, so a dictionary may be left and taken up again. A value is a Long, or its bytes in hex.
 */
final class RandomChunk {
  private static final HeapByteBufferAllocator HEAP = HeapByteBufferAllocator.getInstance();
  private static final int FIXED_BYTES = 5;

  /** One level with its value, which is null for a NULL and for a list that has no element. */
  private record Item(int row, int repetition, int definition, Object value) {}

  /** A page whose body can be damaged, and which knows whether it was opened. */
  static final class Stored implements Page {
    byte[] body;
    int values;
    boolean opened;
    int start;
    int end;
    private Encoding encoding = Encoding.PLAIN;
    private boolean placed;
    private int[] v2Lengths;

    @Override
    public int values() {
      return values;
    }

    @Override
    public long firstRow() {
      return placed ? start : -1;
    }

    @Override
    public int rows() {
      return placed ? end - start : -1;
    }

    @Override
    public Encoding encoding() {
      return encoding;
    }

    @Override
    public void open(PageBuffer buffer) {
      opened = true;
      System.arraycopy(body, 0, buffer.reserve(body.length), 0, body.length);
      if (v2Lengths == null) {
        buffer.holdsV1(Encoding.RLE, Encoding.RLE);
      } else {
        buffer.holdsV2(v2Lengths[0], v2Lengths[1]);
      }
    }
  }

  final boolean isList;

  /** Whether the places of pages are known, as they are with an offset index. */
  final boolean placed;

  final List<Object> rows = new ArrayList<>();
  final List<Stored> pages = new ArrayList<>();
  final Stored dictionary = new Stored();

  private final Random random;
  private final PrimitiveTypeName type;
  private final ColumnDescriptor column;
  private final List<Object> entries = new ArrayList<>();

  RandomChunk(Random random) throws IOException {
    this.random = random;
    this.isList = random.nextInt(3) == 0;
    this.placed = random.nextBoolean();
    this.type =
        pick(
            List.of(
                PrimitiveTypeName.BOOLEAN,
                PrimitiveTypeName.INT32,
                PrimitiveTypeName.INT64,
                PrimitiveTypeName.BINARY,
                PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY));
    this.column =
        new ColumnDescriptor(
            new String[] {"st", "c"},
            new PrimitiveType(Type.Repetition.OPTIONAL, type, FIXED_BYTES, "c"),
            isList ? 1 : 0,
            isList ? 3 : random.nextInt(3));
    int bits = random.nextInt(1, Long.SIZE + 1);
    for (int i = pick(List.of(1, 2, 40, 600)); i > 0; i--) {
      entries.add(draw(bits));
    }
    dictionary.values = entries.size();
    dictionary.body = encode(Encoding.PLAIN, entries);
    cut(items(random.nextInt(1, 3_000), pick(List.of(0.0, 0.1, 0.9, 1.0))));
  }

  ColumnReader reader(List<Stored> fetched) {
    ColumnReader reader =
        ColumnReader.of(new Leaf(column, Conversion.NONE, 1, true, false), new PageBuffer());
    Iterator<Stored> left = fetched.iterator();
    reader.start(
        new PageSource() {
          @Override
          public Page dictionaryPage() {
            return dictionary;
          }

          @Override
          public Page nextPage() {
            return left.hasNext() ? left.next() : null;
          }
        });
    return reader;
  }

  private Object draw(int bits) {
    long number = random.nextLong() >> (Long.SIZE - bits);
    byte[] bytes = new byte[type == PrimitiveTypeName.BINARY ? random.nextInt(12) : FIXED_BYTES];
    for (int i = 0; i < bytes.length; i++) {
      bytes[i] = (byte) (random.nextInt(3) - 1);
    }
    return switch (type) {
      case BOOLEAN -> number & 1;
      case INT32 -> (long) (int) number;
      case INT64 -> number;
      default -> HexFormat.of().formatHex(bytes);
    };
  }

  private List<Item> items(int count, double nullShare) {
    List<Item> items = new ArrayList<>();
    int defined = column.getMaxDefinitionLevel();
    Object value = pick(entries);
    for (int row = 0; row < count; row++) {
      List<Object> list = new ArrayList<>();
      int length = !isList ? 1 : random.nextInt(50) == 0 ? 1_500 : random.nextInt(-1, 4);
      for (int i = 0; i < length; i++) {
        // Long stretches of one value make repeated runs.
        value = row % 400 < 150 ? value : pick(entries);
        boolean isNull = defined > 0 && row % 500 < 300 && random.nextDouble() < nullShare;
        int level = !isNull ? defined : isList ? defined - 1 : random.nextInt(defined);
        list.add(isNull ? null : value);
        items.add(new Item(row, Math.min(i, 1), level, list.get(i)));
      }
      if (length <= 0) {
        items.add(new Item(row, 0, length + 1, null));
      }
      rows.add(!isList ? list.get(0) : length < 0 ? null : list);
    }
    return items;
  }

  private void cut(List<Item> items) throws IOException {
    int longest = Math.max(items.size() / pick(List.of(1, 5, 40)), 1);
    double idShare = type == PrimitiveTypeName.BOOLEAN ? 0 : pick(List.of(0.0, 0.7, 1.0));
    for (int from = 0; from < items.size(); ) {
      int to = Math.min(from + 1 + random.nextInt(longest), items.size());
      // Only a chunk without an offset index may split a row across pages.
      while (placed && to < items.size() && items.get(to).repetition() > 0) {
        to++;
      }
      boolean ids = random.nextDouble() < idShare;
      pages.add(page(items.subList(from, to), ids ? Encoding.RLE_DICTIONARY : pick(encodings())));
      from = to;
    }
  }

  private List<Encoding> encodings() {
    return switch (type) {
      case BOOLEAN -> List.of(Encoding.PLAIN, Encoding.RLE);
      case BINARY ->
          List.of(Encoding.PLAIN, Encoding.DELTA_BYTE_ARRAY, Encoding.DELTA_LENGTH_BYTE_ARRAY);
      case FIXED_LEN_BYTE_ARRAY ->
          List.of(Encoding.PLAIN, Encoding.DELTA_BYTE_ARRAY, Encoding.BYTE_STREAM_SPLIT);
      default -> List.of(Encoding.PLAIN, Encoding.DELTA_BINARY_PACKED, Encoding.BYTE_STREAM_SPLIT);
    };
  }

  private Stored page(List<Item> items, Encoding encoding) throws IOException {
    Stored page = new Stored();
    page.values = items.size();
    page.encoding = encoding;
    page.placed = placed;
    page.start = items.get(0).row();
    page.end = items.get(items.size() - 1).row() + 1;
    byte[] repetition =
        levels(items.stream().map(Item::repetition), column.getMaxRepetitionLevel());
    byte[] definition =
        levels(items.stream().map(Item::definition), column.getMaxDefinitionLevel());
    page.v2Lengths = random.nextBoolean() ? new int[] {repetition.length, definition.length} : null;
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    for (byte[] levels : List.of(repetition, definition)) {
      if (page.v2Lengths == null && levels.length > 0) {
        BytesUtils.writeIntLittleEndian(body, levels.length);
      }
      body.write(levels);
    }
    body.write(encode(encoding, items.stream().map(Item::value).filter(Objects::nonNull).toList()));
    page.body = body.toByteArray();
    return page;
  }

  private static byte[] levels(Stream<Integer> levels, int greatest) throws IOException {
    return greatest == 0 ? new byte[0] : runs(levels, BytesUtils.getWidthFromMaxInt(greatest));
  }

  private static byte[] runs(Stream<Integer> values, int width) throws IOException {
    var encoder = new RunLengthBitPackingHybridEncoder(width, 64, 1 << 20, HEAP);
    for (int value : values.toList()) {
      encoder.writeInt(value);
    }
    return encoder.toBytes().toByteArray();
  }

  private byte[] encode(Encoding encoding, List<Object> values) throws IOException {
    if (encoding == Encoding.RLE_DICTIONARY) {
      // A writer may use more bits than it needs.
      int width = random.nextInt(BytesUtils.getWidthFromMaxInt(entries.size() - 1), 33);
      BytesInput ids = BytesInput.from(runs(values.stream().map(entries::indexOf), width));
      return BytesInput.concat(BytesInput.from(new byte[] {(byte) width}), ids).toByteArray();
    } else if (encoding == Encoding.BYTE_STREAM_SPLIT) {
      byte[] plain = encode(Encoding.PLAIN, values);
      byte[] split = new byte[plain.length];
      for (int i = 0, width = plain.length / Math.max(values.size(), 1); i < plain.length; i++) {
        split[i % width * values.size() + i / width] = plain[i];
      }
      return split;
    }
    ValuesWriter writer = writer(encoding);
    for (Object value : values) {
      switch (type) {
        case BOOLEAN -> writer.writeBoolean((Long) value == 1);
        case INT32 -> writer.writeInteger((int) (long) value);
        case INT64 -> writer.writeLong((Long) value);
        default ->
            writer.writeBytes(
                Binary.fromConstantByteArray(HexFormat.of().parseHex((String) value)));
      }
    }
    return writer.getBytes().toByteArray();
  }

  private ValuesWriter writer(Encoding encoding) {
    int most = 1 << 20;
    return switch (encoding) {
      case RLE -> new RunLengthBitPackingHybridValuesWriter(1, 64, most, HEAP);
      case DELTA_BYTE_ARRAY -> new DeltaByteArrayWriter(64, most, HEAP);
      case DELTA_LENGTH_BYTE_ARRAY -> new DeltaLengthByteArrayValuesWriter(64, most, HEAP);
      case DELTA_BINARY_PACKED ->
          type == PrimitiveTypeName.INT32
              ? new DeltaBinaryPackingValuesWriterForInteger(64, most, HEAP)
              : new DeltaBinaryPackingValuesWriterForLong(256, 4, 64, most, HEAP);
      default ->
          switch (type) {
            case BOOLEAN -> new BooleanPlainValuesWriter();
            case FIXED_LEN_BYTE_ARRAY ->
                new FixedLenByteArrayPlainValuesWriter(FIXED_BYTES, 64, most, HEAP);
            default -> new PlainValuesWriter(64, most, HEAP);
          };
    };
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
