package io.skim.spark.internal.read;

import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Gives a task's rows one at a time, in the form that Spark's operators expect. */
final class RowReader<T> implements PartitionReader<InternalRow> {
  private final PartitionReader<T> items;
  private final Function<T, Iterator<InternalRow>> rowsOf;
  private final UnsafeProjection toUnsafe;
  private Iterator<InternalRow> rows = Collections.emptyIterator();
  private @Nullable InternalRow row;

  private RowReader(
      ReadPlan plan, PartitionReader<T> items, Function<T, Iterator<InternalRow>> rowsOf) {
    this.items = items;
    this.rowsOf = rowsOf;
    this.toUnsafe = UnsafeProjection.create(plan.work().types(plan.schema()));
  }

  static PartitionReader<InternalRow> of(ReadPlan plan, List<FileSplit> splits) {
    if (plan.decoding().vectorized()) {
      return new RowReader<>(
          plan, SkimReaderFactory.batches(plan, splits), ColumnarBatch::rowIterator);
    }
    return new RowReader<>(
        plan, new SplitsReader<>(plan, splits, RecordCursor::new), one -> List.of(one).iterator());
  }

  @Override
  public boolean next() throws IOException {
    while (!rows.hasNext()) {
      if (!items.next()) {
        return false;
      }
      rows = rowsOf.apply(items.get());
    }
    row = toUnsafe.apply(rows.next());
    return true;
  }

  @Override
  public InternalRow get() {
    return Objects.requireNonNull(row);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return items.currentMetricsValues();
  }

  @Override
  public void close() throws IOException {
    items.close();
  }
}
