package io.skim.spark.internal.read;

import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterStatistics;
import io.skim.internal.footer.ScanFilter;
import io.skim.internal.footer.Selection;
import io.skim.internal.pages.ParquetFile;
import io.skim.internal.pages.ParquetFiles;
import io.skim.internal.pages.RowSelector;
import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.Kernel;
import io.skim.spark.internal.compute.Kernels;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.filter.RowFilter;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Arena;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Storage;
import java.io.Closeable;
import java.io.IOException;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.crypto.DecryptionPropertiesFactory;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.parquet.hadoop.util.HadoopCodecs;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What a task sets up once for all of its files, where Spark's reader does so for each. */
final class ReadContext implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(ReadContext.class);

  final ReadPlan plan;
  final Decoders decoders;
  final Slots slots;
  final Tally tally = new Tally();
  final RowFilter filter;
  final GroupColumns columns;
  final Arena arena = new Arena();
  final Pause runningAhead = new Pause();

  /** The stored columns that something above the scan reads. */
  final BitSet wanted = new BitSet();

  /** A vector for each stored column. */
  final ColumnVector[] vectors;

  final Kernels kernels;
  final List<Kernel> functions;

  /** Every position of a batch. */
  final Rows batch;

  // Room for the rows of a window, and for a part of them.
  final Rows window;
  final Rows part;

  private final Map<Metric, Long> counts = new EnumMap<>(Metric.class);
  private final FooterStatistics statistics;
  private @Nullable Configuration conf;
  private @Nullable CompressionCodecFactory codecs;
  private @Nullable ParquetFiles files;
  private @Nullable StoredColumns latest;

  ReadContext(ReadPlan plan) {
    RowWork work = plan.work();
    int batchRows = plan.decoding().batchRows();
    boolean perEntry = plan.settings().isOn(Setting.DICTIONARY_FILTERS);
    this.plan = plan;
    this.decoders = new Decoders(plan.decoding(), this::conf);
    this.slots = new Slots(plan.schema());
    this.filter = new RowFilter(work.terms(), work.order(), slots, batchRows, perEntry, tally);
    this.columns = new GroupColumns(slots, plan.schema(), decoders, batchRows, tally);
    this.statistics = new FooterStatistics(plan.filter().columns());
    this.batch = Rows.all(batchRows);
    this.window = new Rows(batchRows);
    this.part = new Rows(batchRows);
    this.kernels =
        new Kernels(slots, batchRows, plan.settings().isOn(Setting.DICTIONARY_FUNCTIONS), tally);
    this.functions = work.functions().stream().map(kernels::optional).toList();
    StructField[] fields = plan.schema().data().fields();
    this.vectors = new ColumnVector[fields.length];
    for (int column = 0; column < fields.length; column++) {
      wanted.set(column, !work.unwanted().get(column));
      vectors[column] =
          wanted.get(column)
              ? new ValuesVector(fields[column].dataType())
              : nulls(fields[column].dataType(), batchRows);
    }
  }

  private static ColumnVector nulls(DataType type, int rows) {
    ConstantColumnVector vector = new ConstantColumnVector(rows, type);
    vector.setNull();
    return vector;
  }

  /** Where the scan's columns are in files of a dialect. */
  StoredColumns stored(FileDialect dialect) {
    if (latest == null || !latest.dialect.equals(dialect)) {
      boolean decodes = plan.settings().isOn(Setting.DECODER);
      latest = new StoredColumns(dialect, plan.schema().data(), slots, conf(), decodes);
    }
    return latest;
  }

  /** The task's metrics, once it has given so many rows and read so many bytes. */
  CustomTaskMetric[] metrics(long rows, long bytes) {
    counts.put(Metric.BYTES_READ, bytes);
    counts.put(Metric.ROWS_SKIPPED_LATE, tally.rowsFiltered);
    counts.put(Metric.ROWS_SKIPPED_BY_KEYS, tally.rowsFilteredByKeys);
    counts.put(Metric.ROWS_SKIPPED_BY_THRESHOLD, tally.rowsBelowThreshold);
    counts.put(Metric.VALUES_DECODED, tally.valuesDecoded);
    counts.put(Metric.ENTRIES_TESTED, tally.entriesTested);
    counts.put(Metric.ENTRIES_COMPUTED, tally.entriesComputed);
    counts.put(Metric.ROWS_AGGREGATED, tally.rowsAggregated);
    counts.put(Metric.OUTPUT_ROWS, rows);
    return Metric.report(counts);
  }

  void count(Metric metric, long amount) {
    counts.merge(metric, amount, Long::sum);
  }

  /** The task's own configuration, which it may change. */
  Configuration conf() {
    if (conf == null) {
      conf = Storage.restore(plan.conf());
    }
    return conf;
  }

  ParquetFile parse(OpenFile file) throws IOException {
    if (files == null) {
      codecs = HadoopCodecs.newFactory(conf(), 0);
      Selection selection = Selection.only(ScanFilter.requests(plan.filter().columns()));
      files =
          new ParquetFiles(
              selection,
              codecs,
              conf().getBoolean(ParquetInputFormat.PAGE_VERIFY_CHECKSUM_ENABLED, false));
    }
    ParquetFiles.Library library =
        () ->
            new ParquetFileReader(
                file,
                HadoopReadOptions.builder(conf(), file.path())
                    .withRecordFilter(FilterCompat.NOOP)
                    .build());
    AtomicBoolean said = new AtomicBoolean();
    ParquetFile parsed =
        files.open(
            file.tail(),
            ranges -> file.read(ranges, arena),
            library,
            cause -> {
              if (!said.getAndSet(true)) {
                LOG.warn(
                    "Reading {} without some of its optional metadata: {}",
                    file,
                    Storage.display(cause));
              }
            });
    if (parsed.footer() != null
        && conf().get(DecryptionPropertiesFactory.CRYPTO_FACTORY_CLASS_PROPERTY_NAME) != null) {
      // Whoever set up decryption may have forbidden plain files, which only parquet-java knows.
      library.open().close();
    }
    return parsed;
  }

  /** What selects rows by a footer, or null if there is none or the filter cannot skip. */
  @Nullable RowSelector selector(@Nullable Footer footer) {
    Settings on = plan.settings();
    RowSelector.Switches use =
        new RowSelector.Switches(
            on.isOn(Setting.STATISTICS),
            on.isOn(Setting.PAGE_INDEX),
            on.isOn(Setting.BLOOM_FILTER),
            on.isOn(Setting.DICTIONARY));
    boolean skips =
        plan.filter().predicate().canSkip()
            || plan.work().order() != null
            || !plan.work().terms().isEmpty();
    return footer == null || !skips
        ? null
        : new RowSelector(plan.filter(), use, statistics, footer);
  }

  @Override
  public void close() throws IOException {
    try {
      decoders.close();
    } finally {
      if (codecs != null) {
        codecs.release();
        codecs = null;
        files = null;
      }
    }
  }
}
