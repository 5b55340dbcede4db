package io.skim.spark.internal.read;

import io.skim.internal.pages.decode.Rows;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/**
 * A batch of a scan. Its vectors belong to the task, which goes on to fill them from other files.
 */
final class ScanBatch extends ColumnarBatch {
  /** The rows, by their positions among the task's {@link GroupColumns}. */
  Rows positions = new Rows(0);

  ScanBatch(ColumnVector[] vectors) {
    super(vectors);
  }

  @Override
  public void close() {
    // The task closes its decoders.
  }
}
