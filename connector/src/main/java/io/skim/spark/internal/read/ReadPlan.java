package io.skim.spark.internal.read;

import io.skim.internal.footer.ScanFilter;
import io.skim.spark.internal.expression.FileMetadata;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.settings.Settings;
import java.io.Serializable;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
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
    RowWork work,
    Settings settings,
    Broadcast<String[]> conf,
    Decoding decoding,
    boolean ignoreCorruptFiles,
    boolean ignoreMissingFiles,
    @Nullable LayoutHandoff layout)
    implements Serializable {

  /** Whether the number of rows in a split is all that its task needs of the file. */
  boolean needsOnlyRowCounts() {
    return schema.data().isEmpty()
        && schema.metadataFields().getFieldIndex(FileMetadata.ROW_INDEX).isEmpty()
        && !ignoreCorruptFiles
        && !ignoreMissingFiles;
  }

  /** How Spark's own reader would decode the files. */
  public record Decoding(
      boolean vectorized,
      boolean offHeap,
      int batchRows,
      String datetimeRebase,
      String int96Rebase,
      boolean convertsImpalaTimestamps)
      implements Serializable {
    public static Decoding of(SQLConf conf, ParquetOptions options, boolean vectorized) {
      return new Decoding(
          vectorized,
          conf.offHeapColumnVectorEnabled(),
          conf.parquetVectorizedReaderBatchSize(),
          options.datetimeRebaseModeInRead(),
          options.int96RebaseModeInRead(),
          conf.isParquetINT96TimestampConversion());
    }
  }
}
