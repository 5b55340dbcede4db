package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Trees;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;

/** Walks all that goes into a plan's rows: its children, and what its stages and caches run. */
final class Inputs {
  private Inputs() {}

  static List<SparkPlan> of(SparkPlan node) {
    if (node instanceof QueryStageExec stage) {
      return List.of(stage.plan());
    } else if (node instanceof ReusedExchangeExec reused) {
      return List.of(reused.child());
    } else if (node instanceof InMemoryTableScanExec cached) {
      return List.of(cached.relation().cachedPlan());
    } else if (node instanceof AdaptiveSparkPlanExec adaptive) {
      return List.of(adaptive.inputPlan());
    }
    return node instanceof AwaitKeysExec gate ? List.of(gate.input()) : Trees.children(node);
  }

  /** Whether some node passes a test, which sees each of Comet's operators as Spark's. */
  static boolean any(SparkPlan plan, Predicate<SparkPlan> test) {
    return test.test(Comet.asSpark(plan)) || of(plan).stream().anyMatch(input -> any(input, test));
  }
}
