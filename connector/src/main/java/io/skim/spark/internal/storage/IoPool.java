package io.skim.spark.internal.storage;

import io.skim.spark.internal.bridge.Scala;
import java.io.IOException;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.spark.TaskContext;
import org.jspecify.annotations.Nullable;

/**
 * Runs many small file operations on the one bounded pool of the JVM. Callers take turns on it, and
 * one that is cancelled stops its own work without interrupting a thread that others rely on.
 */
public final class IoPool {
  /** The most operations under way at once. */
  public static final int THREADS = 32;

  private static final int OPERATIONS_PER_TURN = 16;
  private static final int CANCEL_CHECK_MILLIS = 50;
  private static final ThreadPoolExecutor POOL = newPool();

  /** One operation of many. */
  @FunctionalInterface
  public interface Operation {
    void run(int number) throws IOException;
  }

  /** The operation for one item of many. */
  @FunctionalInterface
  public interface Mapping<I, O extends @Nullable Object> {
    O apply(I item) throws IOException;
  }

  private final int count;
  private final Operation operation;
  private final UserGroupInformation user;
  private final ClassLoader classLoader = Thread.currentThread().getContextClassLoader();
  private final AtomicInteger next = new AtomicInteger();
  private final AtomicReference<Throwable> failure = new AtomicReference<>();
  private final CountDownLatch lanes;

  private IoPool(int count, int laneCount, Operation operation) throws IOException {
    this.count = count;
    this.operation = operation;
    this.user = UserGroupInformation.getCurrentUser();
    this.lanes = new CountDownLatch(laneCount);
  }

  private static ThreadPoolExecutor newPool() {
    AtomicInteger number = new AtomicInteger();
    ThreadPoolExecutor pool =
        new ThreadPoolExecutor(
            THREADS,
            THREADS,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            task -> {
              // Inherits no thread-locals, which would tie it to its first caller's session.
              Thread thread =
                  new Thread(null, task, "skim-io-" + number.incrementAndGet(), 0, false);
              thread.setDaemon(true);
              return thread;
            });
    pool.allowCoreThreadTimeOut(true);
    return pool;
  }

  /**
   * Runs the operation for each number below {@code count}, as the calling user, and throws the
   * first failure.
   *
   * @param local whether the files are local, so that more threads than processors gain nothing
   */
  public static void forEach(int count, boolean local, Operation operation) throws IOException {
    run(count, local, false, operation);
  }

  /**
   * As {@link #forEach}, with a result for each item. A failure is thrown as it is, checked or not.
   *
   * @param forQuery whether this is a query's wait for files, which can be cancelled from its start
   */
  public static <I, O extends @Nullable Object> List<O> map(
      List<I> items, boolean local, boolean forQuery, Mapping<I, O> mapping) {
    List<O> results = new ArrayList<>(Collections.nCopies(items.size(), null));
    run(items.size(), local, forQuery, i -> results.set(i, mapping.apply(items.get(i))));
    return results;
  }

  private static void run(int count, boolean local, boolean forQuery, Operation operation) {
    int threads = local ? Math.min(Runtime.getRuntime().availableProcessors(), THREADS) : THREADS;
    try {
      // The caller runs a single operation itself, unless it has to watch for cancelling meanwhile.
      if (count == 1 && !forQuery && (local || TaskContext.get() != null)) {
        operation.run(0);
      } else if (count > 0) {
        new IoPool(count, Math.min(count, threads), operation).await(forQuery);
      }
    } catch (IOException | InterruptedException e) {
      throw Scala.raise(e);
    }
  }

  private void await(boolean forQuery) throws InterruptedException {
    try (Cancellation cancellation = new Cancellation(forQuery)) {
      if (forQuery) {
        cancellation.check(true);
      }
      for (long lane = lanes.getCount(); lane > 0; lane--) {
        POOL.execute(this::turn);
      }
      while (!lanes.await(CANCEL_CHECK_MILLIS, TimeUnit.MILLISECONDS)) {
        cancellation.check(true);
      }
      cancellation.check(false);
    } finally {
      next.set(count);
    }
    Throwable first = failure.get();
    if (first != null) {
      throw Scala.raise(first);
    }
  }

  private void turn() {
    boolean more = false;
    Thread.currentThread().setContextClassLoader(classLoader);
    try {
      more = user.doAs((PrivilegedExceptionAction<Boolean>) this::runSome);
    } catch (Throwable e) {
      failure.compareAndSet(null, e);
      next.set(count);
    } finally {
      Thread.currentThread().setContextClassLoader(IoPool.class.getClassLoader());
    }
    if (more) {
      POOL.execute(this::turn);
    } else {
      lanes.countDown();
    }
  }

  private boolean runSome() throws IOException {
    for (int done = 0; done < OPERATIONS_PER_TURN; done++) {
      int number = next.getAndIncrement();
      if (number >= count) {
        return false;
      }
      operation.run(number);
    }
    return true;
  }
}
