package io.skim.spark.internal.read;

import java.util.Arrays;
import java.util.Map;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomSumMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;

/** What a scan shows in the Spark UI. The driver counts the first group, and tasks the second. */
public enum Metric {
  PARTITIONS_KEPT("partitionsKept", "partitions kept"),
  PARTITIONS_TOTAL("partitionsTotal", "partitions in total"),
  FILES_KEPT("filesKept", "files kept"),
  FILES_TOTAL("filesTotal", "files in total"),
  ROW_GROUPS_KEPT("rowGroupsKept", "row groups kept of those judged"),
  ROW_GROUPS_TOTAL("rowGroupsTotal", "row groups judged on the driver"),
  BYTES_KEPT("bytesKept", "bytes kept, in all columns"),
  BYTES_TOTAL("bytesTotal", "bytes in total"),
  ROW_GROUPS_ANSWERED("rowGroupsAnswered", "row groups answered from footers"),
  FOOTERS_FETCHED("footersFetched", "footers fetched"),

  BYTES_READ("bytesRead", "bytes read"),
  SPLITS_READ("splitsRead", "splits read"),
  SPLITS_WITH_ROWS("splitsWithRows", "splits that gave a row"),
  ROW_GROUPS_SKIPPED("rowGroupsSkipped", "row groups skipped in tasks"),
  ROWS_SKIPPED_BY_INDEX(
      "rowsSkippedByIndex", "rows skipped by pages, dictionaries and bloom filters"),
  ROWS_SKIPPED_LATE("rowsSkippedLate", "rows filtered out in the scan"),
  ROWS_SKIPPED_BY_KEYS("rowsSkippedByKeys", "rows filtered out by join keys"),
  ROWS_SKIPPED_BY_THRESHOLD("rowsSkippedByThreshold", "rows filtered out by the top-N threshold"),
  VALUES_DECODED("valuesDecoded", "values decoded by skim's decoder"),
  ENTRIES_TESTED("entriesTested", "dictionary entries tested"),
  ENTRIES_COMPUTED("entriesComputed", "dictionary entries computed"),
  ROWS_AGGREGATED("rowsAggregated", "rows aggregated in the scan"),
  OUTPUT_ROWS("numOutputRows", "number of output rows");

  private final String key;
  private final String description;

  Metric(String key, String description) {
    this.key = key;
    this.description = description;
  }

  public String key() {
    return key;
  }

  public String description() {
    return description;
  }

  public boolean isSize() {
    return this == BYTES_KEPT || this == BYTES_TOTAL || this == BYTES_READ;
  }

  /** Whether tasks count it, and not the driver. */
  public boolean isOfTasks() {
    return compareTo(BYTES_READ) >= 0;
  }

  /** The metrics that a DataSourceV2 scan declares. Spark counts its output rows itself. */
  public static CustomMetric[] declared() {
    return Arrays.stream(values())
        .filter(metric -> metric != OUTPUT_ROWS)
        .map(Sum::new)
        .toArray(CustomMetric[]::new);
  }

  public static CustomTaskMetric[] report(Map<Metric, Long> counts) {
    return counts.entrySet().stream()
        .map(count -> new Count(count.getKey().key, count.getValue()))
        .toArray(CustomTaskMetric[]::new);
  }

  private record Count(String name, long value) implements CustomTaskMetric {}

  /** Any of the metrics. The UI makes one with no arguments, only to add up the tasks' values. */
  public static final class Sum extends CustomSumMetric {
    private final Metric metric;

    public Sum() {
      this(OUTPUT_ROWS);
    }

    private Sum(Metric metric) {
      this.metric = metric;
    }

    @Override
    public String name() {
      return metric.key;
    }

    @Override
    public String description() {
      return metric.description;
    }
  }
}
