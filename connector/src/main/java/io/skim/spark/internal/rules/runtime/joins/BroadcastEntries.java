package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryAdaptiveBroadcastExec;
import org.jspecify.annotations.Nullable;

/**
 * Decides which keys go into the side of a join that is broadcast. In {@code sales JOIN stores JOIN
 * regions}, the keys of one region leave few stores, whose keys then leave few sales. The broadcast
 * starts later for it, so it waits only for another broadcast, which has a filter.
 */
final class BroadcastEntries {
  private final SparkPlan root;

  BroadcastEntries(SparkPlan root) {
    this.root = root;
  }

  /** A path as it goes on into a join's child that is a broadcast, or null if that cannot pay. */
  Offer.@Nullable Path enter(Offer.Path path, SparkPlan join, int child) {
    // A key that both sides have reaches the large scan directly.
    if (KeyPaths.below(join, 1 - child, path.key()) != null) {
      return null;
    }
    List<KeySource> sources =
        path.sources().stream()
            .filter(source -> source.isBroadcast() && Volume.of(source.node()).filtered())
            .toList();
    boolean pays =
        !sources.isEmpty()
            && isLarge(KeyRouter.largestScan(join.children().apply(1 - child)))
            && !isUsedBySpark(join.children().apply(child));
    return pays ? path.from(sources).below(join, child) : null;
  }

  private static boolean isLarge(@Nullable SkimScanExec scan) {
    return scan != null
        && ScanSize.of(scan).workInBytes()
            >= scan.table().options().settings().number(Setting.MIN_SCAN_BYTES);
  }

  /** Spark drops a pruning filter of its own if the broadcast is no longer the one it planned. */
  private boolean isUsedBySpark(SparkPlan broadcast) {
    return Trees.any(
        root,
        node ->
            Scala.<SparkPlan>list(node.subqueries()).stream()
                .anyMatch(
                    subquery ->
                        subquery instanceof SubqueryAdaptiveBroadcastExec pruning
                            && AttributeSet.apply(pruning.buildKeys())
                                .subsetOf(broadcast.outputSet())));
  }
}
