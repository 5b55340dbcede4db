package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.StoredType.Physical;
import io.skim.spark.internal.facts.index.IndexedFile.Chunk;
import io.skim.spark.internal.facts.index.IndexedFile.Measured;
import io.skim.spark.internal.storage.OpenFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetRowConverter;
import org.jspecify.annotations.Nullable;

/** Reads one data file for the index: its INT96 columns and its bloom columns. */
final class FileAnalyzer {
  /** Before 1900, what Spark reads from a timestamp depends on its calendar settings. */
  private static final long FIRST_SETTLED_MICROS = -2_208_988_800_000_000L;

  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  /** What was found, with the first bloom filter of each column asked for, and then each second. */
  record Findings(Map<Chunk, Measured> measured, List<FileBloom> blooms) {}

  private final Footer footer;
  private final Map<Integer, FileBloom.Builder> blooms = new HashMap<>();
  private final Map<Chunk, Measured> measured = new HashMap<>();

  FileAnalyzer(Footer footer) {
    this.footer = footer;
  }

  Findings analyze(OpenFile file, Configuration conf, List<ColumnRequest> bloomColumns)
      throws IOException {
    FileSchema schema = footer.schema();
    int[] bloomLeaves = bloomColumns.stream().mapToInt(schema::find).toArray();
    for (int leaf : bloomLeaves) {
      if (leaf >= 0 && physical(leaf) != Physical.INT96 && physical(leaf) != Physical.BOOLEAN) {
        blooms.put(leaf, new FileBloom.Builder());
      }
    }
    int[] leaves =
        IntStream.range(0, schema.leaves().size())
            .filter(
                leaf ->
                    blooms.containsKey(leaf)
                        || (physical(leaf) == Physical.INT96
                            && !schema.leaves().get(leaf).repeated()))
            .toArray();
    if (leaves.length > 0) {
      try (ParquetFileReader reader =
          new ParquetFileReader(file, HadoopReadOptions.builder(conf, file.path()).build())) {
        read(reader, leaves);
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
    return new Findings(measured, filters);
  }

  private Physical physical(int leaf) {
    return footer.schema().leaves().get(leaf).type().physical();
  }

  private void read(ParquetFileReader reader, int[] leaves) throws IOException {
    MessageType schema = reader.getFileMetaData().getSchema();
    List<ColumnDescriptor> columns = schema.getColumns();
    VersionParser.ParsedVersion writer = writer();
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
          measure(values, leaf, group);
        }
      }
    }
  }

  private void measure(ColumnReader values, int leaf, int group) {
    LongSummaryStatistics micros = new LongSummaryStatistics();
    long rows = footer.rows(group);
    forEachValue(
        values,
        rows,
        () -> micros.accept(ParquetRowConverter.binaryToSQLTimestamp(values.getBinary())));
    if (micros.getMin() >= FIRST_SETTLED_MICROS) {
      measured.put(
          new Chunk(leaf, group),
          new Measured(rows - micros.getCount(), micros.getMin(), micros.getMax()));
    }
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

  private VersionParser.@Nullable ParsedVersion writer() {
    try {
      return VersionParser.parse(footer.writer().createdBy());
    } catch (VersionParser.VersionParseException | RuntimeException unknownWriter) {
      return null;
    }
  }
}
