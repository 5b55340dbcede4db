package io.skim.spark.internal.rules.runtime.comet;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.IdentityHashMap;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.PlanLater;
import org.apache.spark.sql.execution.SparkPlan;

/**
 * Has Comet convert one plan. Comet takes batches from every leaf of a class or from none, so each
 * scan that it should take from is replaced, for that time, by a leaf that no finished plan has.
 */
final class StandIns {
  private final IdentityHashMap<LogicalPlan, SkimScanExec> scans = new IdentityHashMap<>();

  SparkPlan of(SkimScanExec scan) {
    LogicalPlan columns = CaseClasses.construct(LocalRelation.class, scan.output());
    scans.put(columns, scan);
    SparkPlan standIn = new PlanLater(columns);
    standIn.copyTagsFrom(scan);
    return standIn;
  }

  boolean isEmpty() {
    return scans.isEmpty();
  }

  /** The plan as Comet converts it, with the scans back in their places. */
  SparkPlan convert(SparkPlan plan, Comet comet) {
    return Trees.up(
        comet.convert(plan, PlanLater.class),
        node -> {
          SkimScanExec scan = node instanceof PlanLater leaf ? scans.get(leaf.plan()) : null;
          return scan == null ? node : scan;
        });
  }
}
