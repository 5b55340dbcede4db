package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.ScanOptions;
import io.skim.spark.internal.scan.SkimAggregateExec;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Partial$;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SparkStrategy;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;

/**
 * Plans an aggregate directly above a scan. Spark plans it first. Footers then answer what they
 * prove, and the scan accumulates the rest from pages, or at least computes its functions.
 */
final class AggregatePushdown {
  private final ScanOperators scan;
  private final SparkStrategy bySpark;

  /**
   * Prepares for one aggregate.
   *
   * @param bySpark Spark's own strategy for aggregates
   */
  AggregatePushdown(ScanOperators scan, SparkStrategy bySpark) {
    this.scan = scan;
    this.bySpark = bySpark;
  }

  /** The plan, or null to leave the aggregate to Spark. */
  @Nullable SparkPlan plan(Aggregate aggregate) {
    var parts = Scala.orNull(PhysicalAggregation$.MODULE$.unapply(aggregate));
    SparkPlan whole = parts == null ? null : Scala.orNull(bySpark.apply(aggregate).headOption());
    BaseAggregateExec partial = whole == null ? null : firstStage(whole);
    if (parts == null || whole == null || partial == null) {
      return null;
    }
    List<Attribute> buffers = new ArrayList<>();
    List<Expression> groups = new ArrayList<>();
    for (NamedExpression group : Scala.<NamedExpression>list(parts._1())) {
      buffers.add(group.toAttribute());
      groups.add(bound((Expression) group));
    }
    List<AggregateExpression> calls = new ArrayList<>();
    for (AggregateExpression call : Scala.<AggregateExpression>list(parts._2())) {
      buffers.add(call.resultAttribute());
      calls.add((AggregateExpression) bound(call));
    }
    ScanOptions options = scan.scan().table().options();
    Pushdown.Decision byFooters =
        new Pushdown(options, scan.input().schema()).aggregate(groups, calls);
    boolean mayUsePages =
        options.settings().isOn(Setting.AGGREGATES)
            && options.settings().isOn(Setting.PAGE_PARTIALS);
    String obstacle =
        calls.stream().anyMatch(AggregateExpression::isDistinct)
            ? "it has a function with DISTINCT"
            : PagePartials.obstacle(partial, scan);
    boolean usesPages = mayUsePages && obstacle == null;
    if (byFooters.obstacle() != null && !usesPages) {
      scan.remark(
          "the aggregate is not pushed: " + (mayUsePages ? obstacle : byFooters.obstacle()));
    }
    Aggregation answered = byFooters.taken();
    if (answered == null) {
      return usesPages
          ? withFirstStage(whole, PagePartials.plan(partial, scan, null))
          : withReadyFunctions(aggregate, parts._2());
    }
    List<Expression> results =
        Scala.<NamedExpression>list(parts._3()).stream()
            .map(result -> Expressions.inline((Expression) result, List.of()))
            .map(Expressions.binder(buffers))
            .toList();
    return new SkimAggregateExec(
        whole.output(),
        Scala.seq(results),
        usesPages
            ? PagePartials.plan(partial, scan, answered)
            : over((SparkPlan) partial, scan.plan(answered)));
  }

  /** Spark's aggregate, with the functions in its calls' arguments computed by the scan. */
  private @Nullable SparkPlan withReadyFunctions(
      Aggregate aggregate, Seq<AggregateExpression> calls) {
    List<Expression> arguments = new ArrayList<>();
    for (AggregateExpression call : Scala.<AggregateExpression>list(calls)) {
      if (call.isDistinct()) {
        return null;
      }
      arguments.addAll(Trees.<Expression>children(call.aggregateFunction()));
    }
    UnaryOperator<Expression> withReady = scan.functions().choose(arguments, scan::atScan);
    if (scan.functions().columns().isEmpty()) {
      return null;
    }
    LogicalPlan rewritten =
        aggregate.mapExpressions(
            expression ->
                Trees.up(
                    expression,
                    node ->
                        node instanceof AggregateFunction
                            ? Trees.mapChildren(node, withReady)
                            : node));
    return Trees.<SparkPlan>up(
        bySpark.apply(rewritten).head(),
        node -> node instanceof PlanLater ? scan.plan(null) : node);
  }

  /** The aggregate that reads the rows, if it is one of Spark's partial ones. */
  private static @Nullable BaseAggregateExec firstStage(SparkPlan whole) {
    SparkPlan node = whole;
    while (node instanceof BaseAggregateExec stage && !(stage.child() instanceof PlanLater)) {
      node = stage.child();
    }
    return node instanceof BaseAggregateExec first
            && !node.equals(whole)
            && Scala.<AggregateExpression>list(first.aggregateExpressions()).stream()
                .allMatch(call -> call.mode().equals(Partial$.MODULE$))
        ? first
        : null;
  }

  private static SparkPlan withFirstStage(SparkPlan stage, SparkPlan first) {
    SparkPlan child = stage.children().head();
    return child instanceof PlanLater ? first : over(stage, withFirstStage(child, first));
  }

  private static SparkPlan over(SparkPlan node, SparkPlan child) {
    return Trees.mapChildren(node, old -> child);
  }

  private Expression bound(Expression expression) {
    return scan.input().bind(scan.atScan(expression));
  }
}
