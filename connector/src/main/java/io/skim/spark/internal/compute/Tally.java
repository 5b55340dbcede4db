package io.skim.spark.internal.compute;

/** Counts what a task's work on values has done, for the scan's metrics. */
public final class Tally {
  public long entriesTested;
  public long entriesComputed;
  public long rowsFiltered;
  public long rowsFilteredByKeys;
  public long rowsBelowThreshold;
  public long rowsAggregated;
  public long valuesDecoded;
}
