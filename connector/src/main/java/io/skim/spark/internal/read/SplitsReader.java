package io.skim.spark.internal.read;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.filter.RowFailure;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.storage.BadFiles;
import io.skim.spark.internal.storage.FileChangedException;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import org.apache.spark.TaskContext;
import org.apache.spark.rdd.InputFileBlockHolder;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;

/** Reads a task's splits in turn, and decides what becomes of a file that fails. */
final class SplitsReader<T> implements PartitionReader<T> {
  /** Makes the cursor for a split. */
  @FunctionalInterface
  interface Cursors<T> {
    SplitCursor<T> over(ReadContext context, FileSplit split, SplitSource source);
  }

  private record Current<T>(FileSplit split, SplitSource source, SplitCursor<T> cursor) {}

  private final ReadContext context;
  private final Iterator<FileSplit> splits;
  private final Cursors<T> cursors;
  private @Nullable Current<T> current;
  private @Nullable T item;
  private long rows;
  private long rowsBeforeSplit;
  private long bytesOfEndedSplits;

  SplitsReader(ReadPlan plan, List<FileSplit> splits, Cursors<T> cursors) {
    this.context = new ReadContext(plan);
    this.splits = splits.iterator();
    this.cursors = cursors;
  }

  ReadContext context() {
    return context;
  }

  @Override
  public boolean next() throws IOException {
    while (current != null || startSplit()) {
      Current<T> reading = Objects.requireNonNull(current);
      try {
        item = reading.cursor().next();
      } catch (RowFailure e) {
        throw Scala.raise(Objects.requireNonNull(e.getCause()));
      } catch (IOException | RuntimeException | InternalError e) {
        item = null;
        if (e instanceof FileChangedException && reading.split().planned() != null) {
          e.addSuppressed(new FactCache.Misled(reading.split().file()));
        }
        new BadFiles(context.plan.ignoreCorruptFiles(), context.plan.ignoreMissingFiles())
            .passOverOrThrow(context.conf(), reading.split().file(), e);
      }
      if (item != null) {
        rows += item instanceof ColumnarBatch batch ? batch.numRows() : 1;
        return true;
      }
      endSplit();
    }
    InputFileBlockHolder.unset();
    return false;
  }

  private boolean startSplit() {
    if (!splits.hasNext()) {
      return false;
    }
    // Spark checks between items, and a task may pass over many files without giving one.
    TaskContext task = TaskContext.get();
    if (task != null) {
      task.killTaskIfInterrupted();
    }
    FileSplit split = splits.next();
    context.count(Metric.SPLITS_READ, 1);
    rowsBeforeSplit = rows;
    InputFileBlockHolder.set(split.file().uri(), split.start(), split.length());
    LayoutHandoff layout = context.plan.layout();
    if (layout != null) {
      layout.beforeRead(split, context.conf());
    }
    SplitSource source = new SplitSource(context, split);
    current = new Current<>(split, source, cursors.over(context, split, source));
    return true;
  }

  private void endSplit() throws IOException {
    Current<T> ended = current;
    current = null;
    if (ended != null) {
      bytesOfEndedSplits += ended.source().bytesRead();
      context.count(Metric.SPLITS_WITH_ROWS, rows > rowsBeforeSplit ? 1 : 0);
      ended.source().close();
    }
  }

  @Override
  public T get() {
    return Objects.requireNonNull(item);
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return metrics(rows);
  }

  /** The task's metrics, once it has given so many rows. */
  CustomTaskMetric[] metrics(long given) {
    return context.metrics(
        given, bytesOfEndedSplits + (current == null ? 0 : current.source().bytesRead()));
  }

  @Override
  public void close() throws IOException {
    try (context) {
      endSplit();
    }
  }
}
