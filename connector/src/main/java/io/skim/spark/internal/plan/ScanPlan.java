package io.skim.spark.internal.plan;

import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.ScanFilter;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.read.FileSplit;
import io.skim.spark.internal.read.LayoutHandoff;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.read.RowWork;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.jspecify.annotations.Nullable;

/**
 * What one run of a scan is to read.
 *
 * @param partials what footers gave for the scan's aggregation, if it has one
 * @param sampleSchema the schema of some file whose footer was at hand, for advice in EXPLAIN
 */
public record ScanPlan(
    Reading reading, List<InternalRow> partials, Report report, @Nullable FileSchema sampleSchema) {

  /**
   * Some tasks, and what they all share.
   *
   * @param filter rows that fail it may be left out
   * @param layout null if the table's layout has no part in tasks
   */
  public record Reading(
      ReadSchema schema,
      List<Task> tasks,
      ScanFilter filter,
      RowWork work,
      @Nullable LayoutHandoff layout) {}

  /**
   * What was kept, and why more was not saved, for EXPLAIN and the Spark UI.
   *
   * @param judged which files' row groups the counts are of
   * @param index null if the plan used none
   */
  public record Report(
      Map<Metric, Long> counts,
      Judged judged,
      int splits,
      Facts.@Nullable Coverage index,
      List<Obstacle> obstacles,
      List<String> notes) {
    /** This report, with what tasks have counted so far. */
    public Report with(Map<String, SQLMetric> metrics) {
      Map<Metric, Long> all = new EnumMap<>(counts);
      for (Metric metric : Metric.values()) {
        SQLMetric counted = metric.isOfTasks() ? metrics.get(metric.key()) : null;
        if (counted != null) {
          all.put(metric, Math.max(counted.value(), 0));
        }
      }
      return new Report(all, judged, splits, index, obstacles, notes);
    }
  }

  /** The files whose footers a plan had. */
  public enum Judged {
    ALL_FILES,
    KEPT_FILES,
    FEWER
  }

  /** The splits of one task, and the hosts that hold the most of their bytes. */
  public record Task(List<FileSplit> splits, List<String> hosts) {}
}
