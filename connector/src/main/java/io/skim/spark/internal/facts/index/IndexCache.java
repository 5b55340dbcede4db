package io.skim.spark.internal.facts.index;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.function.ToLongFunction;

/** What this JVM has loaded of indexes. Their files never change, so nothing here goes stale. */
public final class IndexCache {
  private static final int HEAP_SHARE = 4;

  private record Weighed(Object value, long bytes) {}

  private static final Cache<List<?>, Weighed> LOADED =
      Caffeine.newBuilder()
          .maximumWeight(Runtime.getRuntime().maxMemory() / HEAP_SHARE)
          .weigher((List<?> key, Weighed entry) -> (int) Math.min(entry.bytes(), Integer.MAX_VALUE))
          .softValues()
          .executor(Runnable::run)
          .build();

  // An older manifest is still true of the files that it names, so a late look costs only speed.
  private static final Cache<List<?>, List<String>> MANIFESTS =
      Caffeine.newBuilder()
          .maximumSize(1_000)
          .expireAfterWrite(Duration.ofSeconds(10))
          .executor(Runnable::run)
          .build();

  private static final Cache<String, Boolean> WARNED =
      Caffeine.newBuilder().maximumSize(1_000).executor(Runnable::run).build();

  @FunctionalInterface
  interface Loader<T> {
    T load() throws IOException;
  }

  private IndexCache() {}

  @SuppressWarnings("unchecked") // each kind of key has one type of value
  static <T> T get(List<?> key, Loader<T> loader, ToLongFunction<T> bytes) throws IOException {
    Weighed known = LOADED.getIfPresent(key);
    if (known != null) {
      return (T) known.value();
    }
    T value = loader.load();
    LOADED.put(key, new Weighed(value, bytes.applyAsLong(value)));
    return value;
  }

  /** A directory's manifests as they were a few seconds ago at most. */
  static List<String> manifests(List<?> key, Loader<List<String>> loader) throws IOException {
    List<String> names = MANIFESTS.getIfPresent(key);
    if (names == null) {
      names = loader.load();
      MANIFESTS.put(key, names);
    }
    return names;
  }

  static void forgetManifests() {
    MANIFESTS.invalidateAll();
  }

  /** Whether a warning is one that has not been given yet. */
  static boolean isNews(String warning) {
    return WARNED.asMap().putIfAbsent(warning, true) == null;
  }

  public static void clear() {
    LOADED.invalidateAll();
    MANIFESTS.invalidateAll();
    WARNED.invalidateAll();
  }
}
