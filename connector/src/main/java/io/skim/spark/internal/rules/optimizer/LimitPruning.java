package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalLimit;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.jspecify.annotations.Nullable;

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
    List<String> path = key == null || scan == null ? null : path(key, leaf);
    if (scan == null
        || (order != null && path == null)
        || !scan.request()
            .source()
            .settings()
            .isOn(order == null ? Setting.LIMIT : Setting.TOP_N)) {
      return limit;
    }
    RowLimit wanted =
        new RowLimit(
            rows,
            order == null || path == null
                ? null
                : new RowLimit.Order(
                    path,
                    order.direction().equals(Ascending$.MODULE$),
                    order.nullOrdering().equals(NullsFirst$.MODULE$)));
    return limited(limit, wanted);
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
            && scan.request().source().settings().isOn(Setting.LIMIT)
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

  /** The names that lead to a column or nested field, as the scan spells them. */
  private static @Nullable List<String> path(Expression key, LogicalPlan scan) {
    List<String> path = new ArrayList<>();
    Expression node = key;
    for (; node instanceof GetStructField field; node = field.child()) {
      path.add(0, field.childSchema().fields()[field.ordinal()].name());
    }
    for (Attribute column : Scala.<Attribute>list(scan.output())) {
      if (node instanceof Attribute attribute && attribute.exprId().equals(column.exprId())) {
        path.add(0, column.name());
        return List.copyOf(path);
      }
    }
    return null;
  }
}
