package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.rules.optimizer.PlanPreparation;
import io.skim.spark.internal.scan.RuledScan;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.ReturnAnswer;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkPlanner;
import org.apache.spark.sql.execution.SparkStrategy;
import org.jspecify.annotations.Nullable;

/** Plans skim's scans, and the aggregates directly above them. */
public final class SkimStrategy extends SparkStrategy {
  @Override
  public scala.collection.immutable.List<SparkPlan> apply(LogicalPlan plan) {
    SparkPlan physical = plan(plan);
    return physical == null ? Scala.nil() : Scala.seq(List.of(physical));
  }

  private @Nullable SparkPlan plan(LogicalPlan plan) {
    if (plan instanceof ReturnAnswer query) {
      LogicalPlan prepared = PlanPreparation.prepare(query.child());
      return prepared == null ? null : planLater(new ReturnAnswer(prepared));
    }
    LogicalPlan input = plan instanceof Aggregate aggregate ? aggregate.child() : plan;
    LogicalPlan bottom = input;
    while (bottom instanceof Project || bottom instanceof Filter) {
      bottom = bottom.children().head();
    }
    ScanOperators scan =
        RuledScan.of(bottom) == null ? null : ScanOperators.of(input, plan instanceof Aggregate);
    if (scan == null) {
      return null;
    }
    return plan instanceof Aggregate aggregate
        ? new AggregatePushdown(scan, planner(scan).Aggregation()).plan(aggregate)
        : scan.plan(null);
  }

  private static SparkPlanner planner(ScanOperators scan) {
    return scan.scan().table().relation().sparkSession().sessionState().planner();
  }
}
