package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.FooterParts;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.StoredType.Physical;
import io.skim.spark.internal.facts.index.IndexedChunk.Measured;
import io.skim.spark.internal.storage.OpenFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.ColumnReader;
import org.apache.parquet.column.impl.ColumnReaderImpl;
import org.apache.parquet.column.page.PageReader;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.io.api.PrimitiveConverter;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.Type;
import org.apache.spark.sql.execution.datasources.parquet.ParquetRowConverter;
import org.jspecify.annotations.Nullable;

/** Reads one data file for the index: its footer, its INT96 columns and its bloom columns. */
final class FileAnalyzer {
  /** Before 1900, what Spark reads from a timestamp depends on its calendar settings. */
  private static final long FIRST_SETTLED_MICROS = -2_208_988_800_000_000L;

  private static final PrimitiveConverter UNUSED = new PrimitiveConverter() {};

  /** What was found, with a bloom filter for each column that was asked for. */
  record Findings(Footer footer, List<IndexedChunk> chunks, List<FileBloom> blooms) {}

  private final Footer footer;
  private final Map<Integer, FileBloom.Builder> blooms = new HashMap<>();
  private final Map<List<Integer>, Measured> measured = new HashMap<>();

  private FileAnalyzer(Footer footer) {
    this.footer = footer;
  }

  /** The findings, or null for an encrypted file, of which nothing may be stored. */
  static @Nullable Findings analyze(
      OpenFile file, Configuration conf, FooterParser parser, List<ColumnRequest> bloomColumns)
      throws IOException {
    Footer footer = parser.parse(file.tail(), new Selection(List.of(), Integer.MAX_VALUE));
    return footer == null ? null : new FileAnalyzer(footer).analyze(file, conf, bloomColumns);
  }

  private Findings analyze(OpenFile file, Configuration conf, List<ColumnRequest> bloomColumns)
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
    for (int leaf : bloomLeaves) {
      FileBloom.Builder values = blooms.get(leaf);
      filters.add(
          values == null
              ? new FileBloom(footer.fingerprint(), leaf, null)
              : values.build(footer.fingerprint(), leaf));
    }
    List<IndexedChunk> chunks =
        FooterParts.chunks(footer).stream()
            .filter(chunk -> !schema.leaves().get(chunk.leaf()).repeated())
            .map(
                chunk ->
                    new IndexedChunk(chunk, measured.get(List.of(chunk.leaf(), chunk.rowGroup()))))
            .toList();
    return new Findings(footer, chunks, filters);
  }

  private Physical physical(int leaf) {
    return footer.schema().leaves().get(leaf).type().physical();
  }

  private void read(ParquetFileReader reader, int[] leaves) throws IOException {
    MessageType schema = reader.getFileMetaData().getSchema();
    List<ColumnDescriptor> columns = schema.getColumns();
    VersionParser.ParsedVersion writer = writer();
    for (int leaf : leaves) {
      ColumnDescriptor column = columns.get(leaf);
      reader.setRequestedSchema(
          new MessageType(schema.getName(), only(schema, List.of(column.getPath()))));
      for (int group = 0; group < footer.rowGroups(); group++) {
        long rows = footer.rows(group);
        if (rows == 0) {
          continue;
        }
        PageReader pages = reader.readRowGroup(group).getPageReader(column);
        ColumnReader values = new ColumnReaderImpl(column, pages, UNUSED, writer);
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
          List.of(leaf, group),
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

  /** A group's field, with nothing in it but the way to one leaf. */
  private static Type only(GroupType group, List<String> path) {
    Type field = group.getType(path.get(0));
    return path.size() == 1
        ? field
        : field
            .asGroupType()
            .withNewFields(only(field.asGroupType(), path.subList(1, path.size())));
  }

  private VersionParser.@Nullable ParsedVersion writer() {
    try {
      return VersionParser.parse(footer.writer().createdBy());
    } catch (VersionParser.VersionParseException | RuntimeException unknownWriter) {
      return null;
    }
  }
}
