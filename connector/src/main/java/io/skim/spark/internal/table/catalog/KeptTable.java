package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.bridge.PathWatch;
import io.skim.spark.internal.table.SkimTable;

/** A catalog's table, listed once until Spark writes to its location or is told to refresh it. */
public final class KeptTable {
  private final PathWatch watch;
  private SkimTable table;

  public KeptTable(SkimTable table) {
    this.watch = table.watch();
    this.table = table;
  }

  /** The table for a new statement. */
  public synchronized SkimTable current() {
    if (watch.fired()) {
      table = table.reloaded();
    }
    return table;
  }

  /** Has every table at the location listed again when it is next used. */
  void outdateAll() {
    watch.fire();
  }
}
