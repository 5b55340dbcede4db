package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.SkimScanExec;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.jspecify.annotations.Nullable;

/** Finds the shuffles that Spark may run once for several parts of a query. */
final class Twins {
  private final SparkPlan root;
  private @Nullable SparkPlan bareRoot;

  Twins(SparkPlan root) {
    this.root = root;
  }

  /**
   * Whether a join's keys on a scan could keep Spark from reusing the shuffle above the scan. They
   * cannot if each copy of the shuffle is under a copy of the join, for then all get the same.
   */
  boolean areParted(SkimScanExec scan, SparkPlan shuffle, SparkPlan join) {
    LogicalPlan read = Scala.orNull(scan.logicalLink());
    if (read != null && Trees.any(read, Twins::isInAnotherQueryToo)) {
      return true;
    }
    long scans =
        Trees.topmost(
                root,
                node -> node instanceof SkimScanExec other && other.table().equals(scan.table()))
            .size();
    if (scans < 2) {
      return false;
    }
    if (bareRoot == null) {
      bareRoot = bare(root);
    }
    int shuffles = copies(bareRoot, bare(shuffle));
    return shuffles > 1 && shuffles > copies(bareRoot, bare(join));
  }

  private static boolean isInAnotherQueryToo(LogicalPlan node) {
    RuledScan scan = RuledScan.of(node);
    return scan != null && scan.stage() == RuledScan.Stage.PREPARED_WITH_TWIN;
  }

  /**
   * The plan without Spark's pruning filters. Until their stage starts no two of them are equal,
   * and then they turn out to be, or are dropped.
   */
  private static SparkPlan bare(SparkPlan plan) {
    Exchange run = plan instanceof Exchange ? null : KeySource.exchangeAt(plan);
    if (run != null) {
      return new ReusedExchangeExec(plan.output(), run);
    }
    return Trees.mapChildren(Comet.asSpark(plan), Twins::bare)
        .mapExpressions(
            expression ->
                expression instanceof DynamicPruningExpression
                    ? new DynamicPruningExpression(Literal.TrueLiteral())
                    : expression);
  }

  private static int copies(SparkPlan plan, SparkPlan part) {
    return plan.getClass() == part.getClass() && plan.sameResult(part)
        ? 1
        : Trees.children(plan).stream().mapToInt(child -> copies(child, part)).sum();
  }
}
