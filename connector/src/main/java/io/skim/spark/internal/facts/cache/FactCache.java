package io.skim.spark.internal.facts.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.FooterParser;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.lang.ref.SoftReference;
import java.util.Comparator;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * One read's access to the JVM's cache of footers and of parts of indexes. A read sees only what
 * was cached for the same user and credentials. Safe for many threads, and a lookup takes no lock.
 */
public final class FactCache implements Serializable {
  /** Neither finds nor keeps anything. */
  public static final FactCache OFF = new FactCache("", 0);

  /** Footers that one parser reads share their schemas. */
  static final FooterParser PARSER = new FooterParser();

  private static final long serialVersionUID = 1;
  private static final int ENTRY_BYTES = 250;

  /** 128 MB, which is meant for footers, and a quarter of the heap, which is meant for indexes. */
  private static final long DEFAULT_BYTES = (128 << 20) + Runtime.getRuntime().maxMemory() / 4;

  /** Room is made for one part in this many of the cache at a time. */
  private static final int ROOM_SHARE = 16;

  private static final Cache<Key, Entry> ENTRIES =
      Caffeine.newBuilder()
          .maximumWeight(DEFAULT_BYTES)
          .weigher((Key key, Entry entry) -> entry.bytes)
          .executor(Runnable::run)
          .build();
  private static final Policy.Eviction<Key, Entry> SIZE = ENTRIES.policy().eviction().orElseThrow();
  private static final AtomicLong PUTS = new AtomicLong();
  private static final AtomicBoolean MAKING_ROOM = new AtomicBoolean();
  private static final Map<Key, CompletableFuture<Void>> UNDER_WAY = new ConcurrentHashMap<>();
  private static final Set<FileVersion> MISLEADING = ConcurrentHashMap.newKeySet();

  /** Names some part of what is known of a subject, which is a file or an index's directory. */
  private record Key(String scope, Object subject, Object part) {}

  private static final class Entry {
    final Object value;
    final int bytes;
    // When it was last used, counted in puts. A lost update only makes it look older.
    long used = PUTS.incrementAndGet();

    Entry(Object value, int bytes) {
      this.value = value;
      this.bytes = bytes;
    }
  }

  private record Aged(Key key, int bytes, long used) {}

  /** Reads what is not cached. */
  @FunctionalInterface
  public interface Loader<T> {
    T load() throws IOException;
  }

  private final String scope;
  private final boolean on;
  private final AtomicLong allowance;

  /** Access for the reads of a scope, which may add so many bytes. With 0 it is off. */
  public FactCache(String scope, long allowance) {
    this.scope = scope.intern();
    this.on = allowance > 0;
    this.allowance = new AtomicLong(allowance);
  }

  /** The session's setting sizes the cache. The read option only limits what its own read adds. */
  public static FactCache of(Storage storage, SQLConf session, CaseInsensitiveStringMap options) {
    long asked = Settings.number(Setting.CACHE_BYTES, session, options);
    if (options.containsKey(Setting.CACHE_BYTES.option()) || asked == 0) {
      return new FactCache(storage.scope(), asked);
    }
    long bytes = session.contains(Setting.CACHE_BYTES.key()) ? asked : DEFAULT_BYTES;
    if (bytes != SIZE.getMaximum()) {
      SIZE.setMaximum(bytes);
    }
    return new FactCache(storage.scope(), Long.MAX_VALUE);
  }

  /** What is cached, or null. */
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // a part has one type of value
  public <T> @Nullable T get(Object subject, Object part) {
    // A plan looks up every file, and Caffeine's own note of each use would triple that time.
    Entry entry = on ? ENTRIES.policy().getIfPresentQuietly(new Key(scope, subject, part)) : null;
    if (entry == null) {
      return null;
    }
    entry.used = PUTS.get();
    return (T) (entry.value instanceof SoftReference<?> soft ? soft.get() : entry.value);
  }

  /** Caches a value, or what a soft reference refers to, if this read may add so much. */
  public void put(Object subject, Object part, Object value, long size) {
    long bytes = size + ENTRY_BYTES;
    // One that cannot stay must not drive the others out first.
    if (bytes <= Math.min(SIZE.getMaximum(), Integer.MAX_VALUE)
        && allowance.addAndGet(-bytes) >= 0) {
      makeRoom(bytes);
      ENTRIES.put(new Key(scope, subject, part), new Entry(value, (int) bytes));
    }
  }

  /** A part of an index, which the JVM may drop again when it is short of memory. */
  public <T> T load(Object subject, Object part, Loader<T> loader, ToLongFunction<T> bytes)
      throws IOException {
    T value = get(subject, part);
    if (value == null) {
      value = loader.load();
      put(subject, part, new SoftReference<>(value), bytes.applyAsLong(value));
    }
    return value;
  }

  /**
   * Drops what has been unused for longest. Left to itself Caffeine keeps what was used most often,
   * and so once full would refuse a new table's footers until several queries had fetched them.
   */
  private static void makeRoom(long bytes) {
    long excess = weight() + bytes - SIZE.getMaximum();
    if (excess > 0 && MAKING_ROOM.compareAndSet(false, true)) {
      try {
        AtomicLong wanted = new AtomicLong(excess + SIZE.getMaximum() / ROOM_SHARE);
        ENTRIES.asMap().entrySet().stream()
            .map(each -> new Aged(each.getKey(), each.getValue().bytes, each.getValue().used))
            .sorted(Comparator.comparingLong(Aged::used))
            .takeWhile(old -> wanted.getAndAdd(-old.bytes()) > 0)
            .forEachOrdered(old -> ENTRIES.invalidate(old.key()));
      } finally {
        MAKING_ROOM.set(false);
      }
    }
  }

  /**
   * Runs a fetch after any that another query has under way for the same, so it finds the result.
   */
  <T extends @Nullable Object> T inTurn(Object subject, Object part, Supplier<T> fetch) {
    Key key = new Key(scope, subject, part);
    CompletableFuture<Void> mine = new CompletableFuture<>();
    CompletableFuture<Void> theirs = on ? UNDER_WAY.putIfAbsent(key, mine) : null;
    try {
      if (theirs != null) {
        theirs.join();
      }
      return fetch.get();
    } finally {
      UNDER_WAY.remove(key, mine);
      mine.complete(null);
    }
  }

  public void remove(Object subject, Object part) {
    ENTRIES.invalidate(new Key(scope, subject, part));
  }

  /** Forgets all that is known of some subjects, for every user. */
  public static void forget(Predicate<Object> subjects) {
    ENTRIES.asMap().keySet().removeIf(key -> subjects.test(key.subject()));
    MISLEADING.removeIf(subjects);
  }

  /** The bytes held. */
  public static long weight() {
    return SIZE.weightedSize().orElseThrow();
  }

  /** Whether a task has found that one of the files is not what was remembered of it. */
  public static boolean hasMisled(Listing listing) {
    return !MISLEADING.isEmpty()
        && IntStream.range(0, listing.files())
            .mapToObj(listing::file)
            .anyMatch(MISLEADING::contains);
  }

  /**
   * Goes with a task's failure, to tell the driver that its facts of a file were wrong. It takes
   * effect when Spark deserializes the failure, which is before the query fails.
   */
  public static final class Misled extends Exception {
    private static final long serialVersionUID = 1;
    private final FileVersion file;

    public Misled(FileVersion file) {
      super("skim will check what it remembers of this table", null, false, false);
      this.file = file;
    }

    private Object readResolve() {
      MISLEADING.add(file);
      return this;
    }
  }
}
