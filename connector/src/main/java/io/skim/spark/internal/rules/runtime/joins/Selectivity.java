package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.expression.InJoinKeys;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Equality$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;

/** Guesses from the shape of filters how many rows they leave. */
final class Selectivity {
  /** The share of rows that one bound is taken to leave. */
  private static final double OF_A_BOUND = 1.0 / 3;

  /** The same for an equality, a list, a pattern, or the keys of a side that has a filter. */
  private static final double OF_A_MATCH = 0.1;

  private Selectivity() {}

  /** Whether a filter may leave few of a table's keys. */
  static boolean isSelective(Expression filter) {
    if (filter instanceof DynamicPruningExpression pruning) {
      return !(pruning.child() instanceof InJoinKeys in) || in.keys().isFiltered();
    }
    return PartitionPruning$.MODULE$.isLikelySelective(filter);
  }

  /** The share of its {@link Volume} that a plan with one scan gives. Any other plan gives all. */
  static double of(SparkPlan plan) {
    if (plan instanceof SkimScanExec scan) {
      ScanSpec spec = scan.spec();
      // The volume has only the partitions that pass.
      return spec.filters().stream()
          .filter(filter -> !Pushdown.isExact(filter, spec.schema()))
          .mapToDouble(Selectivity::of)
          .reduce(1, (one, other) -> one * other);
    }
    double own =
        plan instanceof AwaitKeysExec wait && Volume.of(wait.side()).filtered() ? OF_A_MATCH : 1;
    List<SparkPlan> inputs = Inputs.of(plan);
    return inputs.size() == 1 ? own * of(inputs.get(0)) : 1;
  }

  private static double of(Expression filter) {
    if (filter instanceof Not || !isSelective(filter)) {
      return 1;
    }
    return filter instanceof BinaryComparison comparison
            && Equality$.MODULE$.unapply(comparison).isEmpty()
        ? OF_A_BOUND
        : OF_A_MATCH;
  }
}
