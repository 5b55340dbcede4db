package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Trees;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * The two rules that bring join keys to scans. Adaptive execution plans a query again after each
 * stage, and applies {@link InPlan} each time. It applies {@link InStage} just before a stage runs.
 */
public final class RouteJoinKeys {
  private RouteJoinKeys() {}

  /** Serves the scans that have a shuffle between them and the join, or makes them wait. */
  public static final class InPlan extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      // Spark prepares the plan of a pruning filter twice, and the rules may be installed twice.
      return KeyRouter.route(withoutWaits(plan, false), false);
    }
  }

  /**
   * Ends the waits, and serves the scans that share their stage with the join. That changes none of
   * the stage's rows, and comes after Spark has noted what the stage is equal to.
   */
  public static final class InStage extends Rule<SparkPlan> {
    @Override
    public SparkPlan apply(SparkPlan plan) {
      return KeyRouter.route(withoutWaits(plan, true), true);
    }
  }

  private static SparkPlan withoutWaits(SparkPlan plan, boolean over) {
    if (plan instanceof AwaitKeysExec wait) {
      return over ? wait.open() : withoutWaits(wait.input(), false);
    }
    return Trees.mapChildren(plan, child -> withoutWaits(child, over));
  }
}
