package io.skim.spark.internal.read;

import io.skim.internal.pages.decode.DamagedPageException;
import io.skim.spark.internal.bridge.DecoderInternals;
import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.VersionParser;
import org.apache.parquet.column.page.PageReadStore;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.parquet.ParquetReadSupport;
import org.apache.spark.sql.execution.datasources.parquet.ParquetToSparkSchemaConverter;
import org.apache.spark.sql.execution.datasources.parquet.VectorizedParquetRecordReader;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Spark's vectorized decoder, fed row groups that skim has chosen and read, from any number of
 * files of one dialect. Its own {@code initialize} would open a file, so that is done here instead.
 */
final class BatchDecoder extends VectorizedParquetRecordReader {
  private static final DecoderInternals INTERNALS = DecoderInternals.check();

  private @Nullable PageReadStore pending;
  private long rowsLeft;

  BatchDecoder(
      FileDialect dialect, StructType columns, Configuration conf, ReadPlan.Decoding decoding) {
    super(
        dialect.int96Zone(),
        dialect.datetimeRebase().mode().toString(),
        dialect.datetimeRebase().timeZone(),
        dialect.int96Rebase().mode().toString(),
        dialect.int96Rebase().timeZone(),
        decoding.offHeap(),
        decoding.batchRows());
    fileSchema = dialect.schema();
    requestedSchema = ParquetReadSupport.getRequestedSchema(fileSchema, columns, conf, true);
    sparkRequestedSchema = columns;
    parquetColumn =
        new ParquetToSparkSchemaConverter(conf)
            .convertParquetColumn(requestedSchema, Option.apply(columns));
    sparkSchema = (StructType) parquetColumn.sparkType();
    try {
      writerVersion = VersionParser.parse(dialect.createdBy());
    } catch (VersionParser.VersionParseException | RuntimeException unknownWriter) {
      writerVersion = null;
    }
    INTERNALS.initialize(this, conf, this::take);
    initBatch(new StructType(), InternalRow.empty());
  }

  private @Nullable PageReadStore take() {
    PageReadStore pages = pending;
    pending = null;
    return pages;
  }

  /** Whether the last row group was decoded to its end, so that another can follow. */
  boolean isIdle() {
    return rowsLeft == 0;
  }

  void load(PageReadStore pages) {
    pending = pages;
    rowsLeft = pages.getRowCount();
    totalRowCount += rowsLeft;
  }

  /** Decodes the next rows of the row group into {@link #resultBatch}; false at its end. */
  boolean decode() throws IOException {
    try {
      if (rowsLeft == 0 || !nextBatch()) {
        return false;
      }
    } catch (ParquetDecodingException | IndexOutOfBoundsException | IllegalArgumentException e) {
      if (e instanceof DamagedPageException.Named || e instanceof SparkThrowable) {
        throw e;
      }
      // A value's length is wrong, or its page ends too soon. Spark does not say in which column.
      String names = String.join(" or ", sparkRequestedSchema.fieldNames());
      throw new ParquetDecodingException(
          "column " + names + " cannot be decoded: " + e.getMessage(), e);
    }
    rowsLeft -= resultBatch().numRows();
    return true;
  }
}
