package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.scan.SkimAggregateExec;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.planning.PhysicalAggregation$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.AggUtils;
import org.jspecify.annotations.Nullable;

/** Plans an aggregate as what footers prove, plus Spark's own partial aggregate of the rest. */
final class AggregatePushdown {
  private AggregatePushdown() {}

  /** The plan, or null to leave the aggregate to Spark. */
  static @Nullable SparkPlan plan(Aggregate aggregate, ScanOperators scan) {

    var parts = Scala.orNull(PhysicalAggregation$.MODULE$.unapply(aggregate));
    if (parts == null) {
      return null;
    }
    List<Attribute> partial = new ArrayList<>();
    List<Expression> groups = new ArrayList<>();
    for (NamedExpression group : Scala.<NamedExpression>list(parts._1())) {
      partial.add(group.toAttribute());
      groups.add(atScan((Expression) group, scan));
    }
    List<AggregateExpression> calls = new ArrayList<>();
    for (AggregateExpression call : Scala.<AggregateExpression>list(parts._2())) {
      partial.add(call.resultAttribute());
      calls.add((AggregateExpression) atScan(call, scan));
    }
    Pushdown.Decision decision =
        new Pushdown(scan.scan().table().options(), scan.input().schema()).aggregate(groups, calls);
    if (decision.obstacle() != null) {
      scan.leaf()
          .setTagValue(SkimScanExec.REMARK, "the aggregate is not pushed: " + decision.obstacle());
    }
    if (decision.taken() == null) {
      return null;
    }
    SparkPlan bySpark =
        AggUtils.planAggregateWithoutDistinct(
                parts._1(), parts._2(), parts._3(), scan.plan(decision.taken()))
            .head();
    List<Expression> results =
        Scala.<NamedExpression>list(parts._3()).stream()
            .map(result -> Expressions.inline((Expression) result, List.of()))
            .map(Expressions.binder(partial))
            .toList();
    return new SkimAggregateExec(
        bySpark.output(), Scala.seq(results), Trees.children(bySpark).get(0));
  }

  private static Expression atScan(Expression expression, ScanOperators scan) {
    return scan.input().bind(Expressions.inline(expression, scan.projection()));
  }
}
