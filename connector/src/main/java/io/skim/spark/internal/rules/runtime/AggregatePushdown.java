package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.listing.FileSource;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Aggregation.Function;
import io.skim.spark.internal.plan.Aggregation.Measure;
import io.skim.spark.internal.scan.SkimAggregateExec;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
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
    FileSource source = scan.request().source();
    var parts = Scala.orNull(PhysicalAggregation$.MODULE$.unapply(aggregate));
    if (parts == null || !source.settings().isOn(Setting.AGGREGATES)) {
      return null;
    }
    List<Attribute> partial = new ArrayList<>();
    List<Expression> groups = new ArrayList<>();
    for (NamedExpression group : Scala.<NamedExpression>list(parts._1())) {
      partial.add(group.toAttribute());
      groups.add(atScan((Expression) group, scan));
    }
    List<Measure> measures = new ArrayList<>();
    for (AggregateExpression call : Scala.<AggregateExpression>list(parts._2())) {
      Function function = function(call);
      if (function == null) {
        String name = call.aggregateFunction().prettyName();
        return decline(
            scan,
            "footers have no "
                + name
                + (call.isDistinct() || call.filter().isDefined() ? " of this kind" : ""));
      }
      partial.add(call.resultAttribute());
      measures.add(new Measure(function, atScan(call.aggregateFunction().children().head(), scan)));
    }
    if (groups.stream().anyMatch(Expressions::hasSubquery)
        || measures.stream().map(Measure::input).anyMatch(Expressions::hasSubquery)) {
      return decline(scan, "it holds a subquery");
    }
    Aggregation aggregation = new Aggregation(List.copyOf(groups), List.copyOf(measures));
    String obstacle = aggregation.obstacle(source, scan.input().schema());
    if (obstacle != null) {
      return decline(scan, obstacle);
    }
    SparkPlan bySpark =
        AggUtils.planAggregateWithoutDistinct(
                parts._1(), parts._2(), parts._3(), scan.plan(aggregation))
            .head();
    List<Expression> results = new ArrayList<>();
    for (NamedExpression result : Scala.<NamedExpression>list(parts._3())) {
      results.add(Expressions.bind(Expressions.inline((Expression) result, List.of()), partial));
    }
    return new SkimAggregateExec(
        bySpark.output(), Scala.seq(results), Trees.children(bySpark).get(0));
  }

  private static @Nullable Function function(AggregateExpression call) {
    AggregateFunction function = call.aggregateFunction();
    if (call.isDistinct() || call.filter().isDefined() || function.children().size() != 1) {
      return null;
    } else if (function instanceof Count) {
      return Function.COUNT;
    }
    return function instanceof Min ? Function.MIN : function instanceof Max ? Function.MAX : null;
  }

  private static Expression atScan(Expression expression, ScanOperators scan) {
    return scan.input().bind(Expressions.inline(expression, scan.projection()));
  }

  private static @Nullable SparkPlan decline(ScanOperators scan, String reason) {
    scan.leaf().setTagValue(SkimScanExec.REMARK, "the aggregate is not pushed: " + reason);
    return null;
  }
}
