package io.skim.spark.internal.scan;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.plan.ScanSpec;
import java.util.List;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.jspecify.annotations.Nullable;
import scala.math.BigInt;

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

  private RuledScan(ScannedTable table, ScanSpec spec, Statistics size, Stage stage) {
    super(table, spec);
    this.size = size;
    this.stage = stage;
  }

  /** A scan of the columns of a relation that Spark's rules for Parquet have pruned and sized. */
  public static RuledScan of(ScannedTable table, LogicalRelation files) {
    var estimate = files.computeStats();
    BigInt rows = Scala.orNull(estimate.rowCount());
    return new RuledScan(
        table,
        ScanSpec.of(ReadSchema.of(table.relation(), List.of(files.schema().fields()))),
        new Size(
            OptionalLong.of(estimate.sizeInBytes().longValue()),
            rows == null ? OptionalLong.empty() : OptionalLong.of(rows.longValue())),
        Stage.NEW);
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
    return new RuledScan(table(), spec(), size, next);
  }

  public RuledScan under(RowLimit limit) {
    return new RuledScan(
        table(), new ScanSpec(spec().schema(), List.of(), false, null, limit), size, stage);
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
    return List.of(table(), spec(), stage);
  }
}
