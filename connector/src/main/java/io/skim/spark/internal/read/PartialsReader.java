package io.skim.spark.internal.read;

import io.skim.spark.internal.compute.aggregate.Aggregator;
import io.skim.spark.internal.compute.aggregate.Allowance;
import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.settings.Setting;
import java.io.IOException;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives the partial aggregates of a task's rows. */
final class PartialsReader implements PartitionReader<ColumnarBatch> {
  private final SplitsReader<ColumnarBatch> rows;
  private final Allowance allowance;
  private final Aggregator aggregator;
  private @Nullable ColumnarBatch batch;
  private boolean ended;
  private long given;

  PartialsReader(SplitsReader<ColumnarBatch> rows, PartialAggregate aggregate) {
    ReadContext context = rows.context();
    this.rows = rows;
    this.allowance =
        new Allowance(
            TaskContext.get().taskMemoryManager(),
            context.plan.settings().number(Setting.MAX_PARTIALS_BYTES));
    this.aggregator =
        new Aggregator(
            aggregate,
            context.kernels,
            context.plan.decoding().batchRows(),
            allowance,
            context.tally);
  }

  @Override
  public boolean next() throws IOException {
    batch = batch == null ? null : aggregator.next();
    while (batch == null && !ended) {
      TaskContext.get().killTaskIfInterrupted();
      ended = !rows.next();
      if (ended || aggregator.add(rows.context().columns, ((ScanBatch) rows.get()).positions)) {
        batch = aggregator.next();
      }
    }
    given += batch == null ? 0 : batch.numRows();
    return batch != null;
  }

  @Override
  public ColumnarBatch get() {
    return Objects.requireNonNull(batch);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return rows.metrics(given);
  }

  @Override
  public void close() throws IOException {
    allowance.release();
    rows.close();
  }
}
