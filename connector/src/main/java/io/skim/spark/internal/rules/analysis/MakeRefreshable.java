package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.RefreshableRelations;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.table.SkimTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/** Lets REFRESH TABLE on a view reach the skim tables under it, which DataSourceV2 does not. */
public final class MakeRefreshable extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof DataSourceV2Relation relation
        && relation.table() instanceof SkimTable
        && !RefreshableRelations.is(relation)) {
      LogicalPlan refreshable = RefreshableRelations.copyOf(relation);
      refreshable.copyTagsFrom(plan);
      return refreshable;
    }
    return plan.analyzed() ? plan : Trees.mapChildren(plan, this::apply);
  }
}
