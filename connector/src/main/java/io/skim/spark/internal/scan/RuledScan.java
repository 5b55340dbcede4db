package io.skim.spark.internal.scan;

import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.plan.ScanRequest;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;

/**
 * A scan that the rules will plan. To the optimizer it is just what Spark's own Parquet relation
 * is: all the table's columns at their full size, no filter claimed, only partition columns
 * offered.
 */
public final class RuledScan extends SkimScan {
  /** How far {@code PlanPreparation} has got with the scan. */
  public enum Stage {
    NEW,
    PREPARED,
    /** Prepared, and the query has the same scan again, so Spark may reuse a shuffle above it. */
    PREPARED_WITH_TWIN
  }

  private final Statistics size;
  private final Stage stage;

  public RuledScan(ScanRequest request, Statistics size, Stage stage) {
    super(request, List.of());
    this.size = size;
    this.stage = stage;
  }

  /** The scan that a plan node is, or null if it is anything else. */
  public static @Nullable RuledScan of(LogicalPlan plan) {
    return plan instanceof DataSourceV2ScanRelation relation
            && relation.scan() instanceof RuledScan scan
        ? scan
        : null;
  }

  public Stage stage() {
    return stage;
  }

  public RuledScan at(Stage next) {
    return new RuledScan(request(), size, next);
  }

  public RuledScan under(RowLimit limit) {
    return new RuledScan(
        new ScanRequest(request().source(), request().schema(), null, limit, false), size, stage);
  }

  /** Join keys for data columns come from {@code JoinPruning}, once Spark has had its say. */
  @Override
  protected boolean offersDataColumns() {
    return false;
  }

  @Override
  public Statistics estimateStatistics() {
    return size;
  }

  @Override
  protected List<Object> identity() {
    return List.of(request(), stage);
  }
}
