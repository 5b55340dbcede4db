package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.RuledScan;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SubqueryExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Brings join keys and limits down to skim's scans, in a query and all its subqueries. It runs once
 * the optimizer is done, so it takes nothing from what Spark would do for Parquet, and it runs only
 * once, for adaptive execution cannot take new subqueries when it plans a query again.
 */
public final class PlanPreparation {
  /** Tags the query that the planner was given with its prepared form. */
  public static final TreeNodeTag<LogicalPlan> PREPARED = new TreeNodeTag<>("skimPrepared");

  /** A scan with the filter directly above it, and the query or subquery that it is in. */
  private record Read(LogicalPlan scan, LogicalPlan query) {}

  // Adaptive execution has a better way to bring keys down: see RouteJoinKeys.
  private final boolean adaptive = SQLConf.get().adaptiveExecutionEnabled();
  private final List<Read> reads = new ArrayList<>();
  // A join and its copy in a pruning filter get one result, since Spark reuses the broadcast only
  // if their filters have the same ids.
  private final Map<List<Object>, LogicalPlan> joins = new HashMap<>();
  private boolean hasNewScan;

  private PlanPreparation() {}

  /** The prepared query, or null if it has no scan left to prepare. */
  public static @Nullable LogicalPlan prepare(LogicalPlan query) {
    PlanPreparation preparation = new PlanPreparation();
    preparation.survey(query, query, query);
    if (!preparation.hasNewScan || query.getTagValue(PREPARED).isDefined()) {
      return null;
    }
    LogicalPlan prepared = LimitPruning.applyToQuery(preparation.rewrite(query, query, false));
    query.setTagValue(PREPARED, prepared);
    return prepared;
  }

  /** A scan's plan node with another scan. */
  static LogicalPlan withScan(LogicalPlan node, UnaryOperator<RuledScan> change) {
    DataSourceV2ScanRelation relation = (DataSourceV2ScanRelation) node;
    return CaseClasses.construct(
        DataSourceV2ScanRelation.class,
        relation.relation(),
        change.apply((RuledScan) relation.scan()),
        relation.output());
  }

  /** Each step of a recursive query is optimized and planned as a query of its own. */
  private static boolean isPlannedLater(LogicalPlan plan) {
    return plan.getClass().getName().endsWith(".UnionLoop");
  }

  /** A scan with its filter, less the pruning filters, which Spark may yet drop. */
  private static LogicalPlan read(LogicalPlan scan, LogicalPlan parent) {
    if (!(parent instanceof Filter filter)) {
      return scan;
    }
    List<Expression> kept = new ArrayList<>(Expressions.conjuncts(filter.condition()));
    kept.removeIf(DynamicPruningSubquery.class::isInstance);
    return kept.isEmpty() ? scan : new Filter(Expressions.and(kept), scan);
  }

  private void survey(LogicalPlan plan, LogicalPlan parent, LogicalPlan query) {
    if (isPlannedLater(plan)) {
      return;
    }
    RuledScan scan = RuledScan.of(plan);
    if (scan != null) {
      hasNewScan |= scan.stage() == RuledScan.Stage.NEW;
      reads.add(new Read(read(plan, parent), query));
    }
    Trees.children(plan).forEach(child -> survey(child, plan, query));
    if (!plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      return;
    }
    for (Expression expression : Scala.<Expression>list(plan.expressions())) {
      for (Expression found : Trees.topmost(expression, SubqueryExpression.class::isInstance)) {
        // The query behind a pruning filter is a copy of a join's other side, not another read.
        // But Spark drops the filter if adaptive execution changes that side and not the copy.
        if (adaptive || !(found instanceof DynamicPruningSubquery)) {
          LogicalPlan subquery = ((SubqueryExpression) found).plan();
          survey(subquery, subquery, subquery);
        }
      }
    }
  }

  /**
   * Prepares a part of the query.
   *
   * @param copied whether it is in a side of a join that a pruning filter may hold a copy of
   */
  private LogicalPlan rewrite(LogicalPlan original, LogicalPlan parent, boolean copied) {
    if (isPlannedLater(original)) {
      return original;
    }
    RuledScan scan = RuledScan.of(original);
    if (scan != null) {
      boolean twin = reads.size() > 1 && hasTwin(read(original, parent));
      return withScan(
          original,
          old -> old.at(twin ? RuledScan.Stage.PREPARED_WITH_TWIN : RuledScan.Stage.PREPARED));
    }
    LogicalPlan broadcast = copied ? null : broadcastChild(original);
    LogicalPlan plan =
        Trees.mapChildren(
            original, child -> rewrite(child, original, copied || child.equals(broadcast)));
    if (plan.containsPattern(TreePattern.PLAN_EXPRESSION())) {
      plan =
          plan.mapExpressions(
              expression -> Trees.up(expression, node -> rewriteSubquery(node, copied)));
    }
    if (plan instanceof Join join && !adaptive) {
      return joins.computeIfAbsent(
          List.of(join, copied), absent -> JoinPruning.apply(join, copied));
    }
    return plan instanceof LocalLimit limit ? LimitPruning.apply(limit) : plan;
  }

  /** Adaptive execution sees the twins within one query for itself, but no other query. */
  private boolean hasTwin(LogicalPlan scan) {
    List<Read> alike = reads.stream().filter(read -> scan.sameResult(read.scan())).toList();
    return adaptive
        ? alike.stream().anyMatch(read -> !read.query().sameResult(alike.get(0).query()))
        : alike.size() > 1;
  }

  private static @Nullable LogicalPlan broadcastChild(LogicalPlan plan) {
    if (!(plan instanceof Join join) || join.isStreaming()) {
      return null;
    }
    BuildSide side = JoinPruning.broadcastSide(join);
    return side == null ? null : side.equals(BuildLeft$.MODULE$) ? join.left() : join.right();
  }

  private Expression rewriteSubquery(Expression expression, boolean copied) {
    if (!(expression instanceof SubqueryExpression subquery)) {
      return expression;
    }
    LogicalPlan query = subquery.plan();
    return subquery.withNewPlan(
        rewrite(query, query, copied || subquery instanceof DynamicPruningSubquery));
  }
}
