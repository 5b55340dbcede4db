package io.skim.spark.internal.read;

import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads a {@link SkimPartition}, which carries all that was decided in planning. */
public record SkimReaderFactory(boolean columnar) implements PartitionReaderFactory {
  @Override
  public PartitionReader<InternalRow> createReader(InputPartition partition) {
    SkimPartition task = (SkimPartition) partition;
    return RowReader.of(task.plan().get(), task.splits());
  }

  @Override
  public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
    SkimPartition task = (SkimPartition) partition;
    return batches(task.plan().get(), task.splits());
  }

  static PartitionReader<ColumnarBatch> batches(ReadPlan plan, List<FileSplit> splits) {
    SplitsReader<ColumnarBatch> rows = new SplitsReader<>(plan, splits, BatchCursor::new);
    PartialAggregate partial = plan.work().partial();
    return partial == null ? rows : new PartialsReader(rows, partial);
  }

  @Override
  public boolean supportColumnarReads(InputPartition partition) {
    return columnar;
  }
}
