package io.skim.spark.internal.plan;

import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.FileSplit;
import io.skim.spark.internal.read.ReducingReaderFactory;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.layout.Snapshot;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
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
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * A table that exists only as rows and facts in memory. Each partition {@code day} has 4 files, and
 * {@code id} and {@code n} count the rows from 0. {@code user_id} is scattered. {@code maybe} is
 * the id, or NULL in the first 100 rows and in every tenth.
 */
final class MemoryTable implements Facts {
  static final ReadSchema SCHEMA =
      new ReadSchema(
          StructType.fromDDL("id BIGINT, n INT, user_id BIGINT, maybe BIGINT"),
          StructType.fromDDL("day INT"),
          null);
  static final int GROUP_BYTES = 10_000;

  private static final MessageType STORED =
      MessageTypeParser.parseMessageType(
          "message m { optional int64 id; optional int32 n; optional int64 user_id; optional int64 maybe; }");
  private static final int FILES_PER_DAY = 4;

  /** The files whose footers have been fetched, and are known from then on. */
  final BitSet fetched = new BitSet();

  /** The files that jobs have read during planning. */
  final BitSet readFirst = new BitSet();

  final Map<String, String> options = new HashMap<>();
  Function<RowGroups, List<StatisticsSource>> sources = groups -> List.of();
  SplitPacker.Limits limits = new SplitPacker.Limits(1 << 27, 1 << 22, 2, Integer.MAX_VALUE);
  boolean ignoresBadFiles;

  private final int groupsPerFile;
  private final int rowsPerGroup;
  private final Listing listing;
  private final FooterParser parser = new FooterParser();
  private final Map<Integer, Footer> footers = new HashMap<>();

  MemoryTable(int days, int groupsPerFile, int rowsPerGroup) {
    this.groupsPerFile = groupsPerFile;
    this.rowsPerGroup = rowsPerGroup;
    List<Snapshot.Partition> partitions = new ArrayList<>();
    for (int day = 0; day < days; day++) {
      List<FileStatus> files =
          IntStream.range(day * FILES_PER_DAY, (day + 1) * FILES_PER_DAY)
              .mapToObj(
                  file ->
                      new FileStatus(
                          (long) GROUP_BYTES * groupsPerFile,
                          false,
                          1,
                          1,
                          1,
                          new Path("file:/t/" + file)))
              .toList();
      partitions.add(new Snapshot.Partition(new GenericInternalRow(new Object[] {day}), files));
    }
    this.listing = new Listing(partitions, UnaryOperator.identity(), null);
  }

  ScanOptions scanOptions() {
    return new ScanOptions(
        new Settings(new SQLConf(), new CaseInsensitiveStringMap(options)),
        new ScanColumns.Matching(false, false, true),
        ignoresBadFiles);
  }

  ScanPlan plan(ScanSpec spec) {
    return new ScanPlanner(listing, scanOptions(), this, limits, null, this::runJob)
        .plan(spec, false);
  }

  List<InternalRow> rows() {
    return rowsOfGroups(IntStream.range(0, listing.files() * groupsPerFile));
  }

  /** The rows that some tasks read, if they skip nothing more. */
  List<InternalRow> rows(ScanPlan.Reading reading) {
    return rowsOfGroups(
        splits(reading)
            .flatMapToInt(
                split ->
                    (split.planned() == null
                            ? IntStream.range(0, groupsPerFile)
                            : split.planned().rowGroups().stream().mapToInt(Integer::intValue))
                        .map(group -> file(split) * groupsPerFile + group)));
  }

  static Stream<FileSplit> splits(ScanPlan.Reading reading) {
    return reading.tasks().stream().flatMap(task -> task.splits().stream());
  }

  static int file(FileSplit split) {
    return Integer.parseInt(split.file().uri().replaceAll(".*/", ""));
  }

  private List<InternalRow> rowsOfGroups(IntStream groups) {
    return groups
        .flatMap(group -> IntStream.range(group * rowsPerGroup, (group + 1) * rowsPerGroup))
        .mapToObj(this::row)
        .toList();
  }

  private InternalRow row(int id) {
    Long maybe = id < 100 || id % 10 == 0 ? null : (Long) (long) id;
    return new GenericInternalRow(
        new Object[] {
          (long) id,
          id,
          id * 7_919L % 4_001,
          maybe,
          id / (FILES_PER_DAY * groupsPerFile * rowsPerGroup)
        });
  }

  private List<InternalRow> runJob(
      ScanPlan.Reading reading, ReducingReaderFactory.Reducer reducer) {
    splits(reading).forEach(split -> readFirst.set(file(split)));
    Iterator<InternalRow> rows = rows(reading).iterator();
    try {
      return reducer.reduce(
          new PartitionReader<>() {
            @Override
            public boolean next() {
              return rows.hasNext();
            }

            @Override
            public InternalRow get() {
              return rows.next();
            }

            @Override
            public void close() {}
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Footer footer(int file) {
    var header =
        new org.apache.parquet.hadoop.metadata.FileMetaData(
            STORED, Map.of(), "parquet-mr version 1.15.2");
    FileMetaData thrift =
        new ParquetMetadataConverter().toParquetMetadata(1, new ParquetMetadata(header, List.of()));
    for (int group = 0; group < groupsPerFile; group++) {
      List<InternalRow> rows = rowsOfGroups(IntStream.of(file * groupsPerFile + group));
      long start = (long) group * GROUP_BYTES;
      thrift.addToRow_groups(
          new RowGroup(
              IntStream.range(0, STORED.getFieldCount())
                  .mapToObj(leaf -> chunk(leaf, rows, start))
                  .toList(),
              GROUP_BYTES,
              rows.size()));
    }
    try {
      ByteArrayOutputStream out = new ByteArrayOutputStream();
      Util.writeFileMetaData(thrift, out);
      return parser.parse(
          out.toByteArray(), 0, out.size(), new Selection(List.of(), Integer.MAX_VALUE));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ColumnChunk chunk(int leaf, List<InternalRow> rows, long start) {
    StructField field = SCHEMA.field(leaf);
    int width = field.dataType().defaultSize();
    long[] values =
        rows.stream()
            .filter(row -> !row.isNullAt(leaf))
            .mapToLong(row -> ((Number) row.get(leaf, field.dataType())).longValue())
            .sorted()
            .toArray();
    Statistics statistics = new Statistics().setNull_count(rows.size() - values.length);
    if (values.length > 0) {
      statistics
          .setMin_value(plain(values[0], width))
          .setMax_value(plain(values[values.length - 1], width));
    }
    long size = GROUP_BYTES / STORED.getFieldCount();
    ColumnMetaData chunk =
        new ColumnMetaData(
            width == Long.BYTES ? Type.INT64 : Type.INT32,
            List.of(Encoding.PLAIN),
            List.of(field.name()),
            CompressionCodec.UNCOMPRESSED,
            rows.size(),
            size,
            size,
            start + leaf * size);
    return new ColumnChunk(0).setMeta_data(chunk.setStatistics(statistics));
  }

  private static byte[] plain(long value, int width) {
    return Arrays.copyOf(
        ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(value).array(),
        width);
  }

  @Override
  public View open(List<ScanColumn> columns, int[] files, int columnsRead) {
    return new View() {
      @Override
      public Footer known(int file) {
        return footers.get(file);
      }

      @Override
      public Footer[] fetch(int[] wanted) {
        Arrays.stream(wanted).forEach(fetched::set);
        return Arrays.stream(wanted)
            .mapToObj(file -> footers.computeIfAbsent(file, MemoryTable.this::footer))
            .toArray(Footer[]::new);
      }

      @Override
      public List<StatisticsSource> sources(RowGroups groups) {
        return sources.apply(groups);
      }

      @Override
      public Coverage coverage() {
        return null;
      }

      @Override
      public boolean isIndexed(int file) {
        return false;
      }

      @Override
      public boolean hasBloomFilters(int column) {
        return false;
      }
    };
  }

  /** Makes every footer known. */
  MemoryTable warm() {
    int[] files = IntStream.range(0, listing.files()).toArray();
    open(List.of(), files, 0).fetch(files);
    fetched.clear();
    return this;
  }
}
