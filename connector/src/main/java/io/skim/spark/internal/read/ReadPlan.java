package io.skim.spark.internal.read;

import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanFilter;
import io.skim.spark.internal.listing.FileSource;
import io.skim.spark.internal.settings.Settings;
import java.io.Serializable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * What every task of a scan needs to know.
 *
 * @param filter rows that fail it may be left out, but need not be
 * @param layout null if the table's layout has no part in tasks
 */
public record ReadPlan(
    ReadSchema schema,
    ScanFilter filter,
    Settings settings,
    Broadcast<String[]> conf,
    Decoding decoding,
    boolean ignoreCorruptFiles,
    boolean ignoreMissingFiles,
    @Nullable LayoutHandoff layout)
    implements Serializable {

  /** How Spark's own reader would decode the files. */
  public record Decoding(
      boolean vectorized,
      boolean offHeap,
      int batchRows,
      String datetimeRebase,
      String int96Rebase,
      boolean convertsImpalaTimestamps)
      implements Serializable {}

  public static ReadPlan of(
      FileSource source, ReadSchema schema, ScanFilter filter, @Nullable LayoutHandoff layout) {
    SQLConf conf = source.conf();
    ParquetOptions options = source.parquetOptions();
    return new ReadPlan(
        schema,
        filter,
        source.settings(),
        source.storage().broadcast(source.session().sparkContext()),
        new Decoding(
            ParquetUtils.isBatchReadSupportedForSchema(conf, schema.all()),
            conf.offHeapColumnVectorEnabled(),
            conf.parquetVectorizedReaderBatchSize(),
            options.datetimeRebaseModeInRead(),
            options.int96RebaseModeInRead(),
            conf.isParquetINT96TimestampConversion()),
        options.ignoreCorruptFiles(),
        options.ignoreMissingFiles(),
        layout);
  }

  /** Whether a scan gives batches rather than rows, by the rule of Spark's own reader. */
  public static boolean isColumnar(FileSource source, ReadSchema schema) {
    SQLConf conf = source.conf();
    return conf.wholeStageEnabled()
        && !WholeStageCodegenExec.isTooManyFields(conf, schema.all())
        && ParquetUtils.isBatchReadSupportedForSchema(conf, schema.all());
  }
}
