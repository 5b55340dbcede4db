package io.skim.spark.internal.table.catalog;

/** Marks a catalog all of whose tables are skim's, whatever provider a statement names. */
public interface SkimOnly {
  /** The error for a table that would have data of its own. */
  static IllegalArgumentException needsLocation() {
    return new IllegalArgumentException(
        "Cannot have a skim table without a LOCATION: skim only reads files that are already there.");
  }
}
