package io.skim.suites;

import java.util.List;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanHelper;
import scala.jdk.javaapi.CollectionConverters;

/** Finds in a plan what Spark's suites look for in Spark's own scan node. */
final class SkimScans {
  private SkimScans() {}

  /** skim's scans, from left to right, with those inside adaptive plans. */
  static List<SparkPlan> in(SparkPlan plan, AdaptiveSparkPlanHelper trees) {
    return CollectionConverters.asJava(trees.collectLeaves(plan)).stream()
        .filter(leaf -> leaf.nodeName().equals(ScanWatch.NODE))
        .toList();
  }

  /** The scans' pruning filters that are Spark's own, and not skim's under adaptive execution. */
  static List<Expression> pruningFilters(SparkPlan plan, AdaptiveSparkPlanHelper trees) {
    return in(plan, trees).stream()
        .flatMap(scan -> CollectionConverters.asJava(scan.expressions()).stream())
        .filter(DynamicPruningExpression.class::isInstance)
        .map(filter -> ((DynamicPruningExpression) filter).child())
        .filter(filter -> !filter.getClass().getSimpleName().equals("InJoinKeys"))
        .toList();
  }
}
