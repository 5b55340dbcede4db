package io.skim.spark.internal.listing;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The names by which other table formats give themselves away, as a listing came across them. */
final class Markers {
  static final String DELTA_LOG = "_delta_log";
  static final String ICEBERG_METADATA = "metadata";
  static final String HUDI_TIMELINE = ".hoodie";

  /** In each partition's directory, sometimes with the extension of the table's files. */
  static final String HUDI_PARTITION = ".hoodie_partition_metadata";

  private final Set<String> seen = ConcurrentHashMap.newKeySet();
  private volatile boolean watched;

  /** Notes a name in a directory. Listing threads call it at once. */
  void listed(String name) {
    if (!watched) {
      watched = true;
    }
    note(name);
  }

  void note(String name) {
    if (name.equals(DELTA_LOG) || name.equals(ICEBERG_METADATA) || name.equals(HUDI_TIMELINE)) {
      seen.add(name);
    } else if (name.startsWith(HUDI_PARTITION)) {
      seen.add(HUDI_PARTITION);
    }
  }

  boolean has(String marker) {
    return seen.contains(marker);
  }

  /** False if Spark did the listing, which keeps hidden names to itself. */
  boolean isWatched() {
    return watched;
  }
}
