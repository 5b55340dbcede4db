package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.scan.SkimAggregateExec;
import io.skim.spark.internal.scan.SkimScanExec;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.catalyst.util.CaseInsensitiveMap$;
import org.apache.spark.sql.execution.ExpandExec;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.RangeExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/**
 * Proves that a plan gives the same rows each time. Spark computes a shuffle again when it loses an
 * executor, and the join must not then meet a key that the filter has never seen.
 */
final class Repeatability {
  private Repeatability() {}

  static boolean isProven(SparkPlan plan) {
    return !Inputs.any(plan, node -> !KeyPaths.isDeterministic(node) || !repeats(node));
  }

  /** Whether the same input rows, in any order and division, give the same output rows. */
  private static boolean repeats(SparkPlan node) {
    if (node instanceof SkimScanExec scan) {
      return !scan.table().options().ignoresBadFiles() && scan.spec().limit() == null;
    } else if (node instanceof FileSourceScanExec scan) {
      FileSourceOptions options =
          new FileSourceOptions(CaseInsensitiveMap$.MODULE$.apply(scan.relation().options()));
      return !options.ignoreCorruptFiles() && !options.ignoreMissingFiles();
    } else if (node instanceof BaseAggregateExec aggregate) {
      return Scala.<NamedExpression>list(aggregate.groupingExpressions()).stream()
              .allMatch(group -> Keys.isOrdered(((Expression) group).dataType()))
          && Scala.<AggregateExpression>list(aggregate.aggregateExpressions()).stream()
              .allMatch(call -> ignoresOrder(call.aggregateFunction()));
    }
    return KeyPaths.isPlain(node)
        || KeyPaths.join(node) != null
        || node instanceof ProjectExec
        || node instanceof UnionExec
        || node instanceof ExpandExec
        || node instanceof RangeExec
        || node instanceof LocalTableScanExec
        || node instanceof SkimAggregateExec
        || node instanceof AwaitKeysExec
        || node instanceof QueryStageExec
        || node instanceof ReusedExchangeExec
        || node instanceof InMemoryTableScanExec
        || node instanceof AdaptiveSparkPlanExec;
  }

  /** Sums of floats round by the order of their terms, and Spark averages integers as floats. */
  private static boolean ignoresOrder(AggregateFunction function) {
    return function instanceof Count
        || ((function instanceof Min
                || function instanceof Max
                || function instanceof Sum
                || function instanceof Average)
            && Keys.isDistinct(function.dataType()));
  }
}
