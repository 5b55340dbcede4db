package io.skim.benchmarks.workloads;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.lang.management.MemoryUsage;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Samples the live heap until it is closed. Each sample stops the JVM for a full collection. */
final class LiveHeap implements AutoCloseable {
  private static final long MILLIS_BETWEEN_SAMPLES = 50;

  private final ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor();
  private final AtomicLong peak = new AtomicLong();
  private final long atStart;

  @SuppressWarnings("FutureReturnValueIgnored") // The sampling has no result, and ends on close.
  LiveHeap() {
    // Spark drops the broadcasts of earlier queries only after a collection finds them unused.
    collect();
    LockSupport.parkNanos(Duration.ofMillis(200).toNanos());
    atStart = collect();
    peak.set(atStart);
    sampler.scheduleWithFixedDelay(
        this::sample, MILLIS_BETWEEN_SAMPLES, MILLIS_BETWEEN_SAMPLES, TimeUnit.MILLISECONDS);
  }

  void sample() {
    peak.accumulateAndGet(collect(), Math::max);
  }

  long bytesAtStart() {
    return atStart;
  }

  long peakBytes() {
    return peak.get();
  }

  @Override
  public void close() {
    sampler.shutdown();
  }

  /** What the collection left, without what other threads have allocated since. */
  private static long collect() {
    System.gc();
    return ManagementFactory.getMemoryPoolMXBeans().stream()
        .filter(pool -> pool.getType() == MemoryType.HEAP)
        .map(MemoryPoolMXBean::getCollectionUsage)
        .filter(Objects::nonNull)
        .mapToLong(MemoryUsage::getUsed)
        .sum();
  }
}
