package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.RulesFirst;
import io.skim.spark.internal.rules.analysis.ExplainFunction;
import io.skim.spark.internal.rules.optimizer.UnusedBuckets;
import io.skim.spark.internal.rules.runtime.comet.HandOverFiles;
import io.skim.spark.internal.rules.runtime.comet.OfferScans;
import io.skim.spark.internal.rules.runtime.joins.KeepBroadcasts;
import io.skim.spark.internal.rules.runtime.joins.RouteJoinKeys;
import org.apache.spark.sql.SparkSessionExtensions;
import org.slf4j.LoggerFactory;

/** The rules that plan skim's scans, and plan them again as a query runs. */
public final class PlanningRules {
  private PlanningRules() {}

  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectPlannerStrategy(session -> new SkimStrategy());
    extensions.injectRuntimeOptimizerRule(session -> new KeepBroadcasts());
    RulesFirst.prepareStages(extensions, OfferScans::new);
    RulesFirst.columnar(extensions, OfferScans.Hook::new);
    // After those two, so that it runs before them.
    UnusedBuckets.inject(extensions);
    ExplainFunction.inject(extensions);
    extensions.injectQueryStagePrepRule(session -> new RouteJoinKeys.InPlan());
    extensions.injectQueryStageOptimizerRule(session -> new RouteJoinKeys.InStage());
    extensions.injectQueryStageOptimizerRule(HandOverFiles::new);
    try {
      extensions.injectQueryPostPlannerStrategyRule(session -> new RelinkPreparedPlan());
    } catch (NoSuchMethodError e) {
      LoggerFactory.getLogger(PlanningRules.class)
          .warn("Before Spark 3.5.1, adaptive execution may drop skim's pruning by limits");
    }
  }
}
