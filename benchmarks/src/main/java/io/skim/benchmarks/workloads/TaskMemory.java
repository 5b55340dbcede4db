package io.skim.benchmarks.workloads;

import io.skim.benchmarks.harness.BenchmarkException;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.spark.SparkContext;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerTaskEnd;

/** Listens for the largest peak of execution memory that any task reports, until it is closed. */
final class TaskMemory extends SparkListener implements AutoCloseable {
  private final SparkContext context;
  private final AtomicLong peak = new AtomicLong();

  private TaskMemory(SparkContext context) {
    this.context = context;
  }

  static TaskMemory watch(SparkContext context) {
    TaskMemory memory = new TaskMemory(context);
    memory.awaitEvents();
    context.addSparkListener(memory);
    return memory;
  }

  @Override
  public void onTaskEnd(SparkListenerTaskEnd end) {
    // A task that was cancelled may have no metrics.
    if (end.taskMetrics() != null) {
      peak.accumulateAndGet(end.taskMetrics().peakExecutionMemory(), Math::max);
    }
  }

  long peakBytes() {
    awaitEvents();
    return peak.get();
  }

  @Override
  public void close() {
    context.removeSparkListener(this);
  }

  /** Listeners hear of a task some time after its query has returned. */
  private void awaitEvents() {
    try {
      context.listenerBus().waitUntilEmpty();
    } catch (TimeoutException e) {
      throw new BenchmarkException("Cannot get the metrics of Spark's tasks: " + e, e);
    }
  }
}
