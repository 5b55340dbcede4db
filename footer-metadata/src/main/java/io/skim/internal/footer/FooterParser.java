package io.skim.internal.footer;

import static io.skim.internal.footer.ThriftReader.BINARY;
import static io.skim.internal.footer.ThriftReader.LIST;
import static io.skim.internal.footer.ThriftReader.STRUCT;
import static io.skim.internal.footer.ThriftReader.corrupt;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Reads Parquet's FileMetaData. Unlike parquet-java it decodes only the columns asked for, builds
 * no object for a column chunk, and sees fields that are newer than Spark's Parquet. Footers that
 * one parser reads share their schemas. Safe for many threads.
 */
public final class FooterParser {
  private static final int MAX_SHARED = 64;
  private static final int MAX_WRITER_CHARS = 1 << 16;
  private static final int REQUIRED_FIELDS = ThriftReader.fields(1, 2, 3, 4);
  private static final String SPARK_VERSION = "org.apache.spark.version";
  private static final String SPARK_LEGACY = "org.apache.spark.legacyDateTime";
  private static final String SPARK_LEGACY_INT96 = "org.apache.spark.legacyINT96";
  // parquet-java's rewriter copies chunks with their statistics, and notes here who wrote them.
  private static final String ORIGINAL_WRITERS = "original.created.by";
  private static final Set<String> KEPT_PROPERTIES =
      Set.of(SPARK_VERSION, SPARK_LEGACY, SPARK_LEGACY_INT96, ORIGINAL_WRITERS);

  private record KnownSchema(ByteBuffer bytes, FileSchema schema) {}

  private final Map<ByteBuffer, KnownSchema> schemas = new ConcurrentHashMap<>();
  private final Map<Writer, Writer> writers = new ConcurrentHashMap<>();
  private volatile @Nullable KnownSchema latest;

  /** Parses the footer at the end of a file, or returns null if it is encrypted or too large. */
  public @Nullable Footer parse(FileTail tail, Selection selection) throws BadFooterException {
    return parse(tail, selection, null);
  }

  /** Parses the footer at the end of a file, and notes where its chunks are described. */
  public @Nullable Footer parse(FileTail tail, Selection selection, @Nullable ChunkPlaces places)
      throws BadFooterException {
    return tail.holdsPlainFooter()
        ? parse(tail.bytes(), tail.footerAt(), tail.footerLength(), selection, places)
        : null;
  }

  /** Parses a footer's Thrift bytes, or returns null if they say that the file is encrypted. */
  public @Nullable Footer parse(byte[] data, int start, int length, Selection selection)
      throws BadFooterException {
    return parse(data, start, length, selection, null);
  }

  /** Parses a footer's Thrift bytes, and notes where its chunks are described. */
  public @Nullable Footer parse(
      byte[] data, int start, int length, Selection selection, @Nullable ChunkPlaces places)
      throws BadFooterException {
    if (places != null) {
      places.begin(data, start, length);
    }
    ThriftReader in = new ThriftReader(data, start, start + length);
    FileSchema schema = null;
    RowGroupParser rowGroups = null;
    int rowGroupsAt = -1;
    int sharedWeight = 0;
    long total = -1;
    String createdBy = "";
    String orders = "";
    Map<String, String> properties = Map.of();
    int seen = 0;
    for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
      seen = ThriftReader.see(seen, id);
      int valueAt = in.position();
      boolean ofRows = (id == 3 && in.is(ThriftReader.I64)) || (id == 4 && in.is(LIST));
      if (id == 2 && in.is(LIST)) {
        schema = knownSchema(in, start + length);
        if (schema == null) {
          schema = newSchema(in);
          sharedWeight = schema.weight();
        }
      } else if (id == 3 && in.is(ThriftReader.I64)) {
        total = in.readLong();
      } else if (id == 4 && in.is(LIST) && schema != null) {
        rowGroups = new RowGroupParser(in, schema, selection, length, places);
        rowGroups.parse();
      } else if (id == 4 && in.is(LIST)) {
        rowGroupsAt = in.position();
        in.skip();
      } else if (id == 5 && in.is(LIST)) {
        properties = properties(in);
      } else if (id == 6 && in.is(BINARY)) {
        createdBy = in.readString();
      } else if (id == 7 && in.is(LIST)) {
        orders = columnOrders(in);
      } else if (id == 8 && in.is(STRUCT)) {
        return null;
      } else {
        in.skip();
      }
      if (ofRows && places != null) {
        // The number 0, or a list of no structs.
        places.blank(valueAt, in.position(), id == 3 ? 0 : STRUCT);
      }
    }
    ThriftReader.require(seen, REQUIRED_FIELDS, "it");
    if (schema == null || (rowGroups == null && rowGroupsAt < 0)) {
      throw corrupt("it has no schema or no list of row groups");
    }
    if (rowGroups == null) {
      in.seek(rowGroupsAt);
      rowGroups = new RowGroupParser(in, schema, selection, length, places);
      rowGroups.parse();
    }
    return new Footer(
        schema,
        shared(writer(createdBy, orders, properties)),
        fingerprint(data, start, length),
        length,
        total == rowGroups.total(),
        rowGroups.groups(),
        rowGroups.chunks(),
        sharedWeight);
  }

  /** Passes over the schema and returns it if it was seen before; otherwise does not move. */
  private @Nullable FileSchema knownSchema(ThriftReader in, int end) throws BadFooterException {
    int start = in.position();
    KnownSchema known = latest;
    int length = known == null ? 0 : Math.min(known.bytes().remaining(), end - start);
    if (known == null || !known.bytes().equals(ByteBuffer.wrap(in.data(), start, length))) {
      in.skipList();
      known = schemas.get(ByteBuffer.wrap(in.data(), start, in.position() - start));
    }
    in.seek(known == null ? start : start + known.bytes().remaining());
    return known == null ? null : known.schema();
  }

  private FileSchema newSchema(ThriftReader in) throws BadFooterException {
    int start = in.position();
    FileSchema schema = SchemaParser.parse(in);
    ByteBuffer bytes = ByteBuffer.wrap(Arrays.copyOfRange(in.data(), start, in.position()));
    if (schemas.size() >= MAX_SHARED) {
      schemas.clear();
    }
    KnownSchema known = schemas.computeIfAbsent(bytes, key -> new KnownSchema(key, schema));
    latest = known;
    return known.schema();
  }

  private Writer shared(Writer writer) {
    if (writers.size() >= MAX_SHARED) {
      writers.clear();
    }
    return writers.computeIfAbsent(writer, key -> key);
  }

  private static String columnOrders(ThriftReader in) throws BadFooterException {
    char[] orders = new char[in.beginStructs()];
    for (int leaf = 0; leaf < orders.length; leaf++) {
      orders[leaf] = (char) SchemaParser.unionMember(in);
    }
    return new String(orders);
  }

  /** The entries of the key-value metadata that say how the file was written. */
  private static Map<String, String> properties(ThriftReader in) throws BadFooterException {
    Map<String, String> properties = new HashMap<>();
    for (int entries = in.beginStructs(); entries > 0; entries--) {
      String key = "";
      int valueAt = 0;
      int valueLength = 0;
      for (int id = in.nextField(0); id != 0; id = in.nextField(id)) {
        if (id == 1 && in.is(BINARY)) {
          key = in.readString();
        } else if (id == 2 && in.is(BINARY)) {
          valueLength = in.passBinary();
          valueAt = in.position() - valueLength;
        } else {
          in.skip();
        }
      }
      if (KEPT_PROPERTIES.contains(key)) {
        properties.put(key, new String(in.data(), valueAt, valueLength, StandardCharsets.UTF_8));
      }
    }
    return properties;
  }

  private static Writer writer(String createdBy, String orders, Map<String, String> properties)
      throws BadFooterException {
    String original = properties.get(ORIGINAL_WRITERS);
    String all = original == null ? createdBy : createdBy + "\n" + original;
    if (all.length() > MAX_WRITER_CHARS) {
      throw corrupt("the name of its writer is too long");
    }
    String sparkVersion = properties.get(SPARK_VERSION);
    Writer.Calendar calendar =
        sparkVersion == null ? Writer.Calendar.UNSTATED : Writer.Calendar.MODERN;
    // Spark too compares the versions as text.
    if (properties.containsKey(SPARK_LEGACY)
        || (sparkVersion != null && sparkVersion.compareTo("3.0.0") < 0)) {
      calendar = Writer.Calendar.HYBRID;
    }
    boolean modernInt96 =
        sparkVersion != null
            && sparkVersion.compareTo("3.1.0") >= 0
            && !properties.containsKey(SPARK_LEGACY_INT96);
    return new Writer(all, orders, calendar, modernInt96);
  }

  /** Two checksums with different polynomials, both of which the processor computes. */
  private static long fingerprint(byte[] data, int start, int length) {
    CRC32 first = new CRC32();
    CRC32C second = new CRC32C();
    first.update(data, start, length);
    second.update(data, start, length);
    return first.getValue() << 32 | second.getValue();
  }
}
