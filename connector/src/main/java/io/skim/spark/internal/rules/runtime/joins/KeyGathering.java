package io.skim.spark.internal.rules.runtime.joins;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import io.skim.internal.filters.KeyBloom;
import io.skim.spark.internal.expression.JoinKeys;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Shipped;
import java.io.Serializable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.CoalescedPartitionSpec;
import org.apache.spark.sql.execution.ShufflePartitionSpec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeLike;
import org.apache.spark.sql.execution.joins.HashedRelation;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Reads keys out of an exchange that has run: on the driver from a broadcast, and by a job from a
 * shuffle's files. Each is read once, so scans that are alike get equal filters and stay alike.
 */
final class KeyGathering {
  // By identity, for as long as the exchange lives. A query's subqueries share its exchanges and
  // run on other threads, so a tag on the exchange would not be safe.
  private static final LoadingCache<Exchange, KeyGathering> OF_EXCHANGE =
      Caffeine.newBuilder()
          .weakKeys()
          .executor(Runnable::run)
          .build(exchange -> new KeyGathering());

  private static final int ROWS_PER_TASK = 50_000;

  /** Each task sends the driver whole bloom filters, which together must not be more than this. */
  private static final long MAX_RESULT_BYTES = 128 << 20;

  /** What is gathered of each row. */
  private record Request(List<Expression> keys, int maxRanges, int bloomWords)
      implements Serializable {}

  private record Name(Expression key, int maxRanges, int bloomWords) {}

  // A null value is a key that could not be computed.
  private final Map<Name, @Nullable JoinKeys> gathered = new HashMap<>();
  private final ReentrantLock lock = new ReentrantLock();

  private KeyGathering() {}

  /**
   * The values of each of some keys of one exchange, or null where computing one raised an error.
   * The rows may be more than the join gets to see, so that is not the query's error.
   */
  static List<@Nullable JoinKeys> gather(List<KeySource> sources, Settings settings) {
    if (!sources.get(0).isReady()) {
      throw new IllegalStateException("Cannot gather join keys from an exchange that has not run");
    }
    Exchange exchange = sources.get(0).exchange();
    Volume volume = Volume.of(sources.get(0).node());
    int maxRanges = settings.count(Setting.MAX_RANGES);
    int words =
        KeyBloom.wordsFor((long) volume.rows(), settings.number(Setting.MAX_KEY_BLOOM_BYTES));
    return OF_EXCHANGE
        .get(exchange)
        .get(
            exchange,
            volume,
            new Request(sources.stream().map(KeySource::key).toList(), maxRanges, words));
  }

  private List<@Nullable JoinKeys> get(Exchange exchange, Volume volume, Request request) {
    Function<Expression, Name> name = key -> new Name(key, request.maxRanges, request.bloomWords);
    lock.lock();
    try {
      List<Expression> missing =
          request.keys.stream()
              .distinct()
              .filter(key -> !gathered.containsKey(name.apply(key)))
              .toList();
      if (!missing.isEmpty()) {
        Request rest = new Request(missing, request.maxRanges, request.bloomWords);
        Partial all =
            exchange instanceof ShuffleExchangeLike shuffle
                ? fromShuffle(shuffle, (long) volume.rows(), rest)
                : fromBroadcast(exchange, rest);
        for (int i = 0; i < missing.size(); i++) {
          JoinKeys.Builder keys = all.builders[i];
          gathered.put(
              name.apply(missing.get(i)),
              keys == null ? null : keys.build(exchange.sparkContext(), volume.filtered()));
        }
      }
      return request.keys.stream().map(name).map(gathered::get).toList();
    } finally {
      lock.unlock();
    }
  }

  private static Partial fromBroadcast(Exchange broadcast, Request request) {
    Partial partial = new Partial(request);
    if (broadcast.supportsColumnar()) {
      // Comet's: each partition is the whole broadcast, and needs no task to be read.
      RDD<ColumnarBatch> copies = broadcast.executeColumnar();
      if (copies.partitions().length > 0) {
        for (var batches = copies.compute(copies.partitions()[0], null); batches.hasNext(); ) {
          partial.addBatch(batches.next());
        }
      }
      return partial;
    }
    HashedRelation table = broadcast.<HashedRelation>executeBroadcast().value().asReadOnlyCopy();
    for (var keys = table.keys(); keys.hasNext(); ) {
      InternalRow row = table.getValue(keys.next());
      if (row != null) {
        partial.add(row);
      }
    }
    return partial;
  }

  private static Partial fromShuffle(ShuffleExchangeLike shuffle, long rows, Request request) {
    if (shuffle.numMappers() == 0) {
      return new Partial(request);
    }
    int partitions = shuffle.numPartitions();
    long resultBytes = (long) request.bloomWords * Long.BYTES * request.keys.size();
    long affordable = Math.max(1, MAX_RESULT_BYTES / Math.max(1, resultBytes));
    int parallelism =
        Math.min(partitions, ((SparkPlan) shuffle).sparkContext().defaultParallelism());
    int tasks = (int) Math.min(Math.min(parallelism, affordable), 1 + rows / ROWS_PER_TASK);
    ShufflePartitionSpec[] parts = new ShufflePartitionSpec[tasks];
    for (int task = 0; task < tasks; task++) {
      int start = (int) ((long) partitions * task / tasks);
      int end = (int) ((long) partitions * (task + 1) / tasks);
      parts[task] = new CoalescedPartitionSpec(start, end, Option.empty());
    }
    List<byte[]> results =
        shuffle
            .getShuffleRDD(parts)
            .toJavaRDD()
            .mapPartitions(
                input -> {
                  Partial partial = new Partial(request);
                  input.forEachRemaining(
                      next -> {
                        if (next instanceof ColumnarBatch batch) {
                          partial.addBatch(batch);
                        } else {
                          partial.add((InternalRow) next);
                        }
                      });
                  return List.of(partial.toBytes()).iterator();
                })
            .setName("skim is gathering join keys")
            .collect();
    Partial all = new Partial(request);
    results.forEach(bytes -> all.addAll(Shipped.fromBytes(bytes)));
    return all;
  }

  /** The keys of some rows. */
  private static final class Partial implements Serializable {
    private static final long serialVersionUID = 1;

    private final Expression[] keys;
    private final JoinKeys.@Nullable Builder[] builders;

    Partial(Request request) {
      keys = request.keys.toArray(Expression[]::new);
      builders = new JoinKeys.Builder[keys.length];
      Arrays.setAll(
          builders,
          i -> new JoinKeys.Builder(keys[i].dataType(), request.maxRanges, request.bloomWords));
    }

    void add(InternalRow row) {
      for (int i = 0; i < keys.length; i++) {
        JoinKeys.Builder builder = builders[i];
        try {
          if (builder != null) {
            builder.add(keys[i].eval(row));
          }
        } catch (Exception raisedIfTheJoinGetsTheRow) {
          builders[i] = null;
        }
      }
    }

    void addBatch(ColumnarBatch batch) {
      batch.rowIterator().forEachRemaining(this::add);
    }

    void addAll(Partial other) {
      for (int i = 0; i < keys.length; i++) {
        JoinKeys.Builder mine = builders[i];
        JoinKeys.Builder theirs = other.builders[i];
        if (mine == null || theirs == null) {
          builders[i] = null;
        } else {
          mine.addAll(theirs);
        }
      }
    }

    /** Bytes need no registration with Kryo. */
    byte[] toBytes() {
      Arrays.stream(builders).filter(Objects::nonNull).forEach(JoinKeys.Builder::flush);
      return Shipped.toBytes(this);
    }
  }
}
