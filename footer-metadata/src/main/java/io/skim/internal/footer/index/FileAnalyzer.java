package io.skim.internal.footer.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.FooterParts;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.StoredType.Physical;
import io.skim.internal.footer.index.IndexedFile.Chunk;
import io.skim.internal.footer.index.IndexedFile.Measured;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.jspecify.annotations.Nullable;

/**
 * Reads data files for the index: their footers, INT96 columns and bloom columns. For one thread.
 */
public final class FileAnalyzer {
  /** Before 1900, what Spark reads from a timestamp depends on its calendar settings. */
  private static final long FIRST_SETTLED_MICROS = -2_208_988_800_000_000L;

  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  /** A file's entry, with the first bloom filter of each column asked for, and then each second. */
  public record Findings(IndexedFile file, List<FileBloom> blooms) {}

  /** Opens parquet-java's reader, if any values must be read. */
  @FunctionalInterface
  public interface Opener {
    ParquetFileReader open() throws IOException;
  }

  private final List<ColumnRequest> bloomColumns;
  private final ToLongFunction<Binary> int96Micros;
  private final FooterParser parser = new FooterParser();
  private final Map<ByteBuffer, byte[]> headers = new HashMap<>();
  private final long started = System.currentTimeMillis();

  /** An analyzer that takes an INT96 value to be the time that the given function says. */
  public FileAnalyzer(List<ColumnRequest> bloomColumns, ToLongFunction<Binary> int96Micros) {
    this.bloomColumns = bloomColumns;
    this.int96Micros = int96Micros;
  }

  /** The findings, or null for an encrypted file, of which nothing may be stored. */
  public @Nullable Findings analyze(FileVersion version, FileTail tail, Opener opener)
      throws IOException {
    Footer footer = parser.parse(tail, Selection.ALL);
    if (footer == null) {
      return null;
    }
    Map<Integer, FileBloom.Builder> blooms = new HashMap<>();
    Map<Chunk, Measured> measured = new HashMap<>();
    FileSchema schema = footer.schema();
    int[] bloomLeaves = bloomColumns.stream().mapToInt(schema::find).toArray();
    for (int leaf : bloomLeaves) {
      if (leaf >= 0
          && physical(schema, leaf) != Physical.INT96
          && physical(schema, leaf) != Physical.BOOLEAN) {
        blooms.put(leaf, new FileBloom.Builder());
      }
    }
    int[] leaves =
        IntStream.range(0, schema.leaves().size())
            .filter(
                leaf ->
                    blooms.containsKey(leaf)
                        || (physical(schema, leaf) == Physical.INT96
                            && !schema.leaves().get(leaf).repeated()))
            .toArray();
    if (leaves.length > 0) {
      try (ParquetFileReader reader = opener.open()) {
        read(reader, footer, leaves, blooms, measured);
      }
    }
    List<FileBloom> filters = new ArrayList<>();
    List<FileBloom> seconds = new ArrayList<>();
    for (int leaf : bloomLeaves) {
      FileBloom.Builder values = blooms.get(leaf);
      long fingerprint = footer.fingerprint();
      List<FileBloom> both =
          values == null ? FileBloom.none(fingerprint, leaf) : values.build(fingerprint, leaf);
      filters.add(both.get(0));
      seconds.add(both.get(1));
    }
    filters.addAll(seconds);
    byte[] header =
        headers.computeIfAbsent(ByteBuffer.wrap(FooterParts.header(tail)), ByteBuffer::array);
    return new Findings(
        new IndexedFile(version, started, header, footer, measured, null, 0), filters);
  }

  private static Physical physical(FileSchema schema, int leaf) {
    return schema.leaves().get(leaf).type().physical();
  }

  private void read(
      ParquetFileReader reader,
      Footer footer,
      int[] leaves,
      Map<Integer, FileBloom.Builder> blooms,
      Map<Chunk, Measured> measured)
      throws IOException {
    MessageType schema = reader.getFileMetaData().getSchema();
    List<ColumnDescriptor> columns = schema.getColumns();
    VersionParser.ParsedVersion writer = writer(footer);
    Set<Type> wanted = Collections.newSetFromMap(new IdentityHashMap<>());
    Arrays.stream(leaves).forEach(leaf -> wanted.add(columns.get(leaf).getPrimitiveType()));
    reader.setRequestedSchema(new MessageType(schema.getName(), only(schema, wanted)));
    for (int group = 0; group < footer.rowGroups(); group++) {
      long rows = footer.rows(group);
      if (rows == 0) {
        continue;
      }
      PageReadStore pages = reader.readRowGroup(group);
      for (int leaf : leaves) {
        ColumnDescriptor column = columns.get(leaf);
        ColumnReader values =
            new ColumnReaderImpl(column, pages.getPageReader(column), UNUSED, writer);
        FileBloom.Builder bloom = blooms.get(leaf);
        if (bloom != null) {
          forEachValue(values, rows, () -> bloom.add(values));
        } else {
          Chunk chunk = new Chunk(leaf, group);
          measure(values, rows).ifPresent(found -> measured.put(chunk, found));
        }
      }
    }
  }

  private Optional<Measured> measure(ColumnReader values, long rows) {
    LongSummaryStatistics micros = new LongSummaryStatistics();
    forEachValue(values, rows, () -> micros.accept(int96Micros.applyAsLong(values.getBinary())));
    return micros.getMin() < FIRST_SETTLED_MICROS
        ? Optional.empty()
        : Optional.of(new Measured(rows - micros.getCount(), micros.getMin(), micros.getMax()));
  }

  private static void forEachValue(ColumnReader values, long rows, Runnable action) {
    int present = values.getDescriptor().getMaxDefinitionLevel();
    for (long row = 0; row < rows; row++) {
      if (values.getCurrentDefinitionLevel() == present) {
        action.run();
      }
      values.consume();
    }
  }

  /** A group's fields, with nothing in them but the ways to some leaves. */
  private static List<Type> only(GroupType group, Set<Type> leaves) {
    List<Type> kept = new ArrayList<>();
    for (Type field : group.getFields()) {
      List<Type> inner = field.isPrimitive() ? List.of() : only(field.asGroupType(), leaves);
      if (!inner.isEmpty() || leaves.contains(field)) {
        kept.add(inner.isEmpty() ? field : field.asGroupType().withNewFields(inner));
      }
    }
    return kept;
  }

  private static VersionParser.@Nullable ParsedVersion writer(Footer footer) {
    try {
      return VersionParser.parse(footer.writer().createdBy());
    } catch (VersionParser.VersionParseException | RuntimeException unknownWriter) {
      return null;
    }
  }
}
