package io.skim.spark.internal.plan;

import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.ScanFilter;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.read.FileSplit;
import io.skim.spark.internal.read.LayoutHandoff;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.read.RowWork;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.InternalRow;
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

  /** What was kept, and why more was not saved, for EXPLAIN and the Spark UI. */
  public record Report(Map<Metric, Long> counts, List<String> notes) {}

  /** The splits of one task, and the hosts that hold the most of their bytes. */
  public record Task(List<FileSplit> splits, List<String> hosts) {}
}
