package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.rules.optimizer.PlanPreparation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Points adaptive execution at the prepared query. Spark links the root of a physical plan to the
 * query as the planner got it, and planning again from that would lose the limits that scans were
 * told.
 */
public final class RelinkPreparedPlan extends Rule<SparkPlan> {
  @Override
  public SparkPlan apply(SparkPlan plan) {
    LogicalPlan query = Scala.orNull(plan.logicalLink());
    LogicalPlan prepared =
        query == null ? null : Scala.orNull(query.getTagValue(PlanPreparation.PREPARED));
    if (prepared != null) {
      plan.setLogicalLink(prepared);
    }
    return plan;
  }
}
