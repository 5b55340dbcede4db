package io.skim.spark.internal.storage;

import io.skim.spark.internal.bridge.Scala;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.regex.Pattern;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.VoidFunction;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.storage.BlockId;
import org.apache.spark.storage.BroadcastBlockId;
import org.jspecify.annotations.Nullable;

/**
 * Tells a thread that waits for file operations whether its task or query has been cancelled.
 *
 * <p>Spark cancels jobs and nothing else: a job group or tag with no running job is not told. So on
 * the driver a job of one idle task stands in for the work, and ends when the work does.
 */
final class Cancellation implements AutoCloseable {
  /**
   * Without a job group or tag, only "cancel all" can reach a query. Most waits end before this.
   */
  private static final long PATIENCE_MILLIS = 1_000;

  private static final int IDLE_MILLIS = 10;

  /** The tags that Spark gives every query. It cancels a broadcast by interrupting its thread. */
  private static final Pattern SPARKS_TAG =
      Pattern.compile(
          "spark-session-[0-9a-f-]{36}(-execution-root-id-\\d+)?|broadcast exchange .*");

  private final long started = System.currentTimeMillis();
  private final @Nullable TaskContext task = TaskContext.get();
  private final @Nullable SparkContext context = Scala.orNull(SparkContext$.MODULE$.getActive());
  private final boolean endsWithQuery;
  private @Nullable Broadcast<Boolean> working;
  private @Nullable Future<Void> standIn;

  /** Watches the calling thread, and if {@code forQuery} also whether its query still runs. */
  Cancellation(boolean forQuery) {
    this.endsWithQuery = forQuery && isQueryRunning();
  }

  /** Throws if the work is no longer wanted. Any stand-in starts only while it is {@code going}. */
  void check(boolean going) throws InterruptedException {
    if (task != null) {
      task.killTaskIfInterrupted();
    } else if (endsWithQuery && !isQueryRunning()) {
      // Adaptive execution has found a join's other side empty, or the query was interrupted.
      throw new CancellationException("The query has ended");
    } else if (standIn != null && standIn.isDone()) {
      try {
        standIn.get();
      } catch (ExecutionException cancelled) {
        throw Scala.raise(Objects.requireNonNull(cancelled.getCause()));
      }
    } else if (going && standIn == null && context != null && isStandInDue(context)) {
      JavaSparkContext spark = JavaSparkContext.fromSparkContext(context);
      working = spark.broadcast(true);
      BlockId signal = new BroadcastBlockId(working.id(), "piece0");
      standIn =
          spark
              .parallelize(List.of(0), 1)
              .setName("skim is reading on the driver")
              .foreachAsync(new IdleWhileExists(signal));
    }
  }

  private boolean isQueryRunning() {
    String id = context == null ? null : context.getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    return id != null && SQLExecution.getQueryExecution(Long.parseLong(id)) != null;
  }

  private boolean isStandInDue(SparkContext spark) {
    return System.currentTimeMillis() - started > PATIENCE_MILLIS
        || spark.getLocalProperty("spark.jobGroup.id") != null
        || !Scala.list(spark.getJobTags()).stream().allMatch(SPARKS_TAG.asMatchPredicate());
  }

  private record IdleWhileExists(BlockId signal) implements VoidFunction<Integer> {
    @Override
    public void call(Integer unused) throws InterruptedException {
      while (SparkEnv.get().blockManager().master().contains(signal)) {
        Thread.sleep(IDLE_MILLIS);
      }
    }
  }

  @Override
  public void close() {
    if (working != null) {
      working.destroy();
    }
  }
}
