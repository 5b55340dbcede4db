package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.settings.Setting;
import org.apache.spark.sql.catalyst.plans.logical.HintInfo;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.JoinHint;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.NO_BROADCAST_HASH$;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.internal.SQLConf;
import scala.Option;

/**
 * Lets adaptive execution broadcast a side with very few rows. Spark declines to, since a join
 * skips the partitions that such a side leaves empty. But a scan that has waited is not shuffled
 * yet and now need not be, and a broadcast's keys are safe to use whatever they came from.
 */
public final class KeepBroadcasts extends Rule<LogicalPlan> {
  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return Trees.up(plan, node -> node instanceof Join join ? allow(join) : node);
  }

  private static LogicalPlan allow(Join join) {
    JoinHint hint = join.hint();
    JoinHint allowed =
        new JoinHint(allow(hint.leftHint(), join.right()), allow(hint.rightHint(), join.left()));
    if (allowed.equals(hint)) {
      return join;
    }
    Join changed = new Join(join.left(), join.right(), join.joinType(), join.condition(), allowed);
    changed.copyTagsFrom(join);
    return changed;
  }

  private static Option<HintInfo> allow(Option<HintInfo> hint, LogicalPlan other) {
    boolean demoted =
        hint.isDefined() && hint.get().strategy().contains(NO_BROADCAST_HASH$.MODULE$);
    return demoted && Trees.any(other, KeepBroadcasts::takesKeys) ? Option.empty() : hint;
  }

  /** A scan whose stage has started is no longer to be seen in the plan. */
  private static boolean takesKeys(LogicalPlan node) {
    RuledScan scan = RuledScan.of(node);
    return scan != null
        && scan.table().options().settings().isOn(Setting.JOIN_KEYS)
        && scan.table().options().settings().isOn(Setting.SHUFFLE_KEYS);
  }

  /** Whether adaptive execution would broadcast a side of a shuffled join, were it small. */
  static boolean mayBuild(BaseJoinExec join, int side) {
    SQLConf conf = SQLConf.get();
    Object adaptive = Scala.orNull(conf.getConf(SQLConf.ADAPTIVE_AUTO_BROADCASTJOIN_THRESHOLD()));
    long threshold = adaptive == null ? conf.autoBroadcastJoinThreshold() : (Long) adaptive;
    PartitionPruning$ spark = PartitionPruning$.MODULE$;
    boolean hinted =
        Scala.orNull(((SparkPlan) join).logicalLink()) instanceof Join logical
            && (spark.hintToSortMergeJoin(logical.hint())
                || spark.hintToShuffleHashJoin(logical.hint()));
    return threshold >= 0
        && !hinted
        && (side == 0
            ? spark.canBuildBroadcastLeft(join.joinType())
            : spark.canBuildBroadcastRight(join.joinType()));
  }
}
