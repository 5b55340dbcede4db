package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.plan.Aggregation;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.PartialMerge$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Moves the first stage of an aggregate into the scan. Spark's partial aggregate stays above it, to
 * merge buffers instead of adding rows, so the scan is free to hand a group on many times.
 */
final class PagePartials {
  private PagePartials() {}

  /** Why a scan cannot do the work of one of Spark's partial aggregates, or null if it can. */
  static @Nullable String obstacle(BaseAggregateExec partial, ScanOperators scan) {
    Slots slots = new Slots(scan.input().schema());
    for (NamedExpression group : Scala.<NamedExpression>list(partial.groupingExpressions())) {
      if (!PartialAggregate.canGroupBy(bound((Expression) group, scan), slots)) {
        return "it groups by what is no arithmetic on functions of single plain columns";
      } else if (scan.isWithComet() && mayBeAnId(bound((Expression) group, scan), scan)) {
        return "it groups by a number, which Comet does faster";
      }
    }
    for (AggregateExpression call : calls(partial)) {
      String obstacle = PartialAggregate.obstacle((AggregateExpression) bound(call, scan), slots);
      if (obstacle != null) {
        return obstacle;
      }
    }
    return scan.obstacleToAggregating();
  }

  /**
   * The plan that gives what a partial aggregate with no {@link #obstacle} would.
   *
   * @param answered what footers answer of it, if anything
   */
  static SparkPlan plan(
      BaseAggregateExec partial, ScanOperators scan, @Nullable Aggregation answered) {
    List<NamedExpression> groups = Scala.list(partial.groupingExpressions());
    List<Expression> read = new ArrayList<>();
    groups.forEach(group -> read.add(scan.atScan((Expression) group)));
    calls(partial).forEach(call -> read.add(scan.atScan(call.aggregateFunction())));
    List<Expression> bound = read.stream().map(scan.input()::bind).toList();
    PartialAggregate aggregate =
        new PartialAggregate(
            List.copyOf(bound.subList(0, groups.size())),
            bound.stream().skip(groups.size()).map(AggregateFunction.class::cast).toList());
    List<AggregateExpression> merges =
        calls(partial).stream()
            .map(
                call ->
                    new AggregateExpression(
                        call.aggregateFunction(),
                        PartialMerge$.MODULE$,
                        false,
                        Option.empty(),
                        call.resultId()))
            .toList();
    List<Attribute> output = Scala.list(((SparkPlan) partial).output());
    return (SparkPlan)
        CaseClasses.construct(
            partial.getClass(),
            partial.requiredChildDistributionExpressions(),
            partial.isStreaming(),
            partial.numShufflePartitions(),
            Scala.seq(output.subList(0, groups.size())),
            Scala.seq(merges),
            partial.aggregateAttributes(),
            groups.size(),
            partial.resultExpressions(),
            scan.plan(aggregate, output, read, answered));
  }

  /** Page partials gain only where groups are few, and a stored number is most often an id. */
  private static boolean mayBeAnId(Expression group, ScanOperators scan) {
    ReadSchema schema = scan.input().schema();
    return group.dataType() instanceof NumericType
        && schema.path(group) != null
        && Reach.of(group, schema) == Reach.ROW;
  }

  private static List<AggregateExpression> calls(BaseAggregateExec partial) {
    return Scala.list(partial.aggregateExpressions());
  }

  private static Expression bound(Expression expression, ScanOperators scan) {
    return scan.input().bind(scan.atScan(expression));
  }
}
