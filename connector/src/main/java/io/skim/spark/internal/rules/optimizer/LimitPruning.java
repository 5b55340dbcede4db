package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.ScanInput;
import io.skim.spark.internal.settings.Setting;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;

/**
 * Tells a scan of the limit above it, if only projections, a sort and its own filter are between.
 */
final class LimitPruning {
  private LimitPruning() {}

  static LogicalPlan apply(LocalLimit limit) {
    if (!(limit.limitExpr() instanceof Literal literal
        && literal.value() instanceof Integer rows)) {
      return limit;
    }
    SortOrder order = null;
    Expression key = null;
    LogicalPlan node = limit.child();
    for (; ; node = node.children().head()) {
      if (node instanceof Project project) {
        key = key == null ? null : Expressions.inline(key, Scala.list(project.projectList()));
      } else if (order == null
          && node instanceof Sort sort
          && sort.global()
          && sort.order().nonEmpty()) {
        order = sort.order().head();
        key = order.child();
      } else {
        break;
      }
    }
    LogicalPlan leaf = node instanceof Filter filter ? filter.child() : node;
    RuledScan scan = RuledScan.of(leaf);
    if (scan == null) {
      return limit;
    }
    ScanInput input = ScanInput.of(leaf, (key == null ? literal : key).references());
    SortOrder bound =
        order == null || key == null
            ? null
            : new SortOrder(input.bind(key), order.direction(), order.nullOrdering(), Scala.nil());
    RowLimit wanted = new Pushdown(scan.table().options(), input.schema()).limit(rows, bound);
    return wanted == null ? limit : limited(limit, wanted);
  }

  /**
   * On Spark 3.5, isEmpty() takes one row from a query of no columns, with no limit in its plan.
   */
  static LogicalPlan applyToQuery(LogicalPlan query) {
    LogicalPlan node = query;
    while (node instanceof Project || node instanceof Filter) {
      node = node.children().head();
    }
    RuledScan scan = RuledScan.of(node);
    return scan != null
            && query.output().isEmpty()
            && scan.table().options().settings().isOn(Setting.LIMIT)
        ? limited(query, RowLimit.LIKELY_ONE)
        : query;
  }

  private static LogicalPlan limited(LogicalPlan plan, RowLimit wanted) {
    return Trees.<LogicalPlan>up(
        plan,
        each ->
            RuledScan.of(each) == null
                ? each
                : PlanPreparation.withScan(each, old -> old.under(wanted)));
  }
}
