package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.RulesFirst;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.SkimScanExec;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.plans.physical.AllTuples$;
import org.apache.spark.sql.catalyst.plans.physical.ClusteredDistribution;
import org.apache.spark.sql.catalyst.plans.physical.Distribution;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Lets a scan of a bucketed table size its tasks freely where one task for each bucket saves no
 * shuffle. Spark's rule for that knows only its own scan. This runs once shuffles are placed.
 */
public final class UnusedBuckets extends Rule<SparkPlan> {
  /** Adaptive execution shows the rule a whole plan and later each stage, which tells less. */
  private static final TreeNodeTag<Boolean> IN_USE = new TreeNodeTag<>("skimBucketsInUse");

  /** What the operators above a node make of its partitioning. */
  private enum Use {
    NONE,
    /** One wants rows in groups, and has a shuffle for that. */
    SHUFFLED,
    RELIED_ON
  }

  /**
   * Installs the rule ahead of all that are there. It cannot tell what a native engine's operators
   * need of their input, and must see no part of the plan twice.
   */
  public static void inject(SparkSessionExtensions extensions) {
    RulesFirst.prepareStages(extensions, session -> new UnusedBuckets());
    RulesFirst.columnar(extensions, session -> new WithoutAdaptiveExecution());
  }

  private static final class WithoutAdaptiveExecution extends ColumnarRule {
    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return new UnusedBuckets();
    }
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    return Trees.any(plan, UnusedBuckets::isUndecided) ? visit(plan, Use.NONE) : plan;
  }

  private static boolean isUndecided(SparkPlan node) {
    return node instanceof SkimScanExec scan
        && scan.readsByBucket()
        && scan.getTagValue(IN_USE).isEmpty();
  }

  private static SparkPlan visit(SparkPlan node, Use above) {
    if (!isUndecided(node)) {
      Use below = below(node, above);
      return Trees.mapChildren(node, child -> visit(child, below));
    } else if (above != Use.RELIED_ON && SQLConf.get().autoBucketedScanEnabled()) {
      return ((SkimScanExec) node).withoutBucketTasks();
    }
    node.setTagValue(IN_USE, true);
    return node;
  }

  private static Use below(SparkPlan node, Use above) {
    if (Scala.<Distribution>list(node.requiredChildDistribution()).stream()
        .anyMatch(need -> need instanceof ClusteredDistribution || need instanceof AllTuples$)) {
      return Use.RELIED_ON;
    } else if (above == Use.NONE) {
      return Use.NONE;
    } else if (node instanceof Exchange) {
      return Use.SHUFFLED;
    }
    // Any other operator, such as a function of whole partitions, gets the tasks that Spark gives.
    boolean indifferent =
        node instanceof ProjectExec
            || node instanceof FilterExec
            || node instanceof SortExec
            || node instanceof BaseAggregateExec;
    return indifferent ? above : Use.RELIED_ON;
  }
}
