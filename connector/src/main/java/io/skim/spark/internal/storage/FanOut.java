package io.skim.spark.internal.storage;

import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.jspecify.annotations.Nullable;

/**
 * Does the same work for many items, on driver threads or as a job, and gives the results in the
 * items' order. Either way it stops when the caller's query is cancelled.
 */
public record FanOut(Supplier<SparkContext> context, Storage storage) {
  /** The work for one item on an executor. Many threads run it at once. */
  @FunctionalInterface
  public interface Work<I, O extends @Nullable Object> extends Serializable {
    O apply(Configuration conf, I item) throws IOException;
  }

  /** What the job is called in the Spark UI, and the fewest and most items worth a task. */
  public record Job(String name, int minPerTask, int maxPerTask) {}

  private record Task<I, O extends @Nullable Object>(List<I> items, boolean local, Work<I, O> work)
      implements Serializable {
    List<O> run(Configuration conf) {
      return IoPool.map(items, local, false, item -> work.apply(conf, item));
    }
  }

  /**
   * Runs the work on the driver.
   *
   * @param where one of the files that it reads, which tells how many threads are of use
   */
  public <I, O extends @Nullable Object> List<O> onDriver(
      List<I> items, Path where, IoPool.Mapping<I, O> work) {
    return IoPool.map(items, Storage.isLocal(where), true, work);
  }

  /** Runs the work on executors. It, the items and the results must be serializable. */
  public <I, O extends @Nullable Object> List<O> asJob(
      Job job, List<I> items, Path where, Work<I, O> work) {
    if (items.isEmpty()) {
      return List.of();
    }
    int even = (items.size() - 1) / context.get().defaultParallelism() + 1;
    List<byte[]> tasks = new ArrayList<>();
    for (List<I> part :
        parts(items, Math.max(job.minPerTask(), Math.min(even, job.maxPerTask())))) {
      tasks.add(Shipped.toBytes(new Task<>(part, Storage.isLocal(where), work)));
    }
    Broadcast<String[]> conf = storage.broadcast(context.get());
    List<O> results = new ArrayList<>();
    JavaSparkContext.fromSparkContext(context.get())
        .parallelize(tasks, tasks.size())
        .setName(job.name())
        .map(
            task -> Shipped.toBytes(Shipped.<Task<I, O>>fromBytes(task).run(Storage.restore(conf))))
        .collect()
        .forEach(part -> results.addAll(Shipped.<List<O>>fromBytes(part)));
    return results;
  }

  /** Cuts a list into serializable parts of at most a size. */
  public static <I> List<List<I>> parts(List<I> items, int size) {
    List<List<I>> parts = new ArrayList<>();
    for (int from = 0; from < items.size(); from += size) {
      parts.add(List.copyOf(items.subList(from, Math.min(from + size, items.size()))));
    }
    return parts;
  }
}
