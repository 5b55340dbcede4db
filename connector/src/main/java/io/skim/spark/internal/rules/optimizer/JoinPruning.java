package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.BuildRight$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.planning.ExtractEquiJoinKeys$;
import org.apache.spark.sql.catalyst.plans.logical.CollectMetrics;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.trees.TreePattern;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Without adaptive execution, gives the keys of a join's small side to the skim scans on its large
 * side, for data columns and for partition columns that Spark has passed over. The filters are
 * Spark's own dynamic pruning filters, which it answers from the join's broadcast, or drops if
 * there turns out to be none.
 */
final class JoinPruning {
  /** Taking the keys out of a broadcast of this size costs too little to weigh. */
  private static final long TINY_BYTES = 1 << 20;

  /** What opening a file costs, in bytes read. */
  private static final long FILE_BYTES = 64 << 10;

  /** Spark broadcasts nothing larger, so a larger estimate only means that the size is unknown. */
  private static final long MAX_BROADCAST_BYTES = 8L << 30;

  /** How many times larger than the keys' side a scan must be, if that side is filtered or not. */
  private static final int FILTERED_RATIO = 2;

  private static final int UNFILTERED_RATIO = 100;

  private JoinPruning() {}

  /**
   * The join with filters on its scans.
   *
   * @param copied whether another pruning filter may hold a copy of the join
   */
  static LogicalPlan apply(Join join, boolean copied) {
    SQLConf conf = SQLConf.get();
    var equiJoin = Scala.orNull(ExtractEquiJoinKeys$.MODULE$.unapply(join));
    if (equiJoin == null || !conf.dynamicPartitionPruningEnabled() || join.isStreaming()) {
      return join;
    }
    BuildSide built = broadcastSide(join);
    boolean fromBroadcast = built != null && conf.exchangeReuseEnabled();
    boolean pruneLeft =
        built != null ? built.equals(BuildRight$.MODULE$) : size(join.left()) >= size(join.right());
    LogicalPlan keySide = pruneLeft ? join.right() : join.left();
    boolean prunable =
        pruneLeft
            ? PartitionPruning$.MODULE$.canPruneLeft(join.joinType())
            : PartitionPruning$.MODULE$.canPruneRight(join.joinType());
    List<Expression> keys = Scala.list(pruneLeft ? equiJoin._2() : equiJoin._3());
    List<Expression> buildKeys = Scala.list(pruneLeft ? equiJoin._3() : equiJoin._2());
    if (!prunable
        || !(fromBroadcast
            || (!conf.dynamicPartitionPruningReuseBroadcastOnly()
                && isWorthRunningAgain(keySide)))) {
      String setting =
          (built == null ? SQLConf.ADAPTIVE_EXECUTION_ENABLED() : SQLConf.EXCHANGE_REUSE_ENABLED())
              .key();
      remark(
          pruneLeft ? join.left() : join.right(),
          keys.get(0),
          buildKeys.get(0),
          prunable ? setting + " is false" : "it keeps the rows that have no match");
      return join;
    }
    if (!canBeCopied(keySide, buildKeys)) {
      return join;
    }
    // In these cases two scans that are alike would get filters that adaptive execution takes to
    // differ, so they would no longer share a shuffle.
    boolean keepsTwinsApart =
        built == null || copied || keySide.containsPattern(TreePattern.DYNAMIC_PRUNING_SUBQUERY());
    LogicalPlan pruned = pruneLeft ? join.left() : join.right();
    for (int i = 0; i < keys.size(); i++) {
      Object index = Spark40.pruningKey(i);
      pruned =
          new KeyPushdown(
                  keySide,
                  table -> isLargeEnough(table, keySide, fromBroadcast),
                  key ->
                      CaseClasses.construct(
                          DynamicPruningSubquery.class,
                          key,
                          keySide,
                          Scala.seq(buildKeys),
                          index,
                          fromBroadcast))
              .into(pruned, keys.get(i), keepsTwinsApart);
    }
    return join.withNewChildren(
        Scala.seq(pruneLeft ? List.of(pruned, keySide) : List.of(keySide, pruned)));
  }

  /** Notes for EXPLAIN, on the scans that a key comes from, why the join gives them nothing. */
  private static void remark(LogicalPlan side, Expression key, Expression other, String why) {
    for (LogicalPlan scan : Trees.topmost(side, node -> RuledScan.of(node) != null)) {
      if (key.references().subsetOf(scan.outputSet())) {
        String note =
            "the join on %s = %s gives no keys: %s".formatted(columns(key), columns(other), why);
        String held = Scala.orNull(scan.getTagValue(SkimScanExec.REMARK));
        scan.setTagValue(SkimScanExec.REMARK, held == null ? note : held + ", " + note);
      }
    }
  }

  private static String columns(Expression key) {
    return Trees.topmost(key, Attribute.class::isInstance).stream()
        .map(column -> ((Attribute) column).name())
        .distinct()
        .collect(Collectors.joining("+"));
  }

  /** The side that Spark will broadcast, or null if it will shuffle. */
  static @Nullable BuildSide broadcastSide(Join join) {
    BuildSide hinted = Scala.orNull(Spark40.broadcastSide(join, true, SQLConf.get()));
    boolean hintedOtherwise =
        PartitionPruning$.MODULE$.hintToSortMergeJoin(join.hint())
            || PartitionPruning$.MODULE$.hintToShuffleHashJoin(join.hint());
    return hinted != null || hintedOtherwise
        ? hinted
        : Scala.orNull(Spark40.broadcastSide(join, false, SQLConf.get()));
  }

  /**
   * A pruning filter holds a copy of the keys' side. Should Spark run the copy, it must give the
   * same keys and report no observed metrics, and Spark plans no subquery among its keys.
   */
  private static boolean canBeCopied(LogicalPlan keySide, List<Expression> keys) {
    return keySide.deterministic()
        && !Trees.any(keySide, CollectMetrics.class::isInstance)
        && keys.stream().allMatch(key -> key.deterministic() && !Expressions.hasSubquery(key));
  }

  /** A second run must be cheap, and a filter must make the keys few. */
  private static boolean isWorthRunningAgain(LogicalPlan keySide) {
    return isFiltered(keySide)
        && !Trees.any(
            keySide,
            node ->
                !(node instanceof Project || node instanceof Filter || node.children().isEmpty()));
  }

  private static boolean isLargeEnough(Listing table, LogicalPlan keySide, boolean fromBroadcast) {
    boolean filtered = isFiltered(keySide);
    // With no filter the keys are a whole table's, and their number follows that table's size.
    // Spark's estimate for the key column alone is too low, as it ignores how files compress.
    long size = size(filtered ? keySide : belowProjections(keySide));
    // The scan must wait for the keys. Skipping in one file repays that only if they are selective.
    boolean cheap = size <= TINY_BYTES && (filtered || table.files() > 1);
    long scanned = table.bytes() + FILE_BYTES * table.files();
    return (fromBroadcast && (cheap || size > MAX_BROADCAST_BYTES))
        || scanned / (filtered ? FILTERED_RATIO : UNFILTERED_RATIO) >= size;
  }

  private static LogicalPlan belowProjections(LogicalPlan plan) {
    return plan instanceof Project || plan instanceof Filter
        ? belowProjections(plan.children().head())
        : plan;
  }

  private static boolean isFiltered(LogicalPlan plan) {
    return Trees.any(
        plan,
        node ->
            node instanceof Filter filter
                && PartitionPruning$.MODULE$.isLikelySelective(filter.condition()));
  }

  private static long size(LogicalPlan plan) {
    scala.math.BigInt bytes = plan.stats().sizeInBytes();
    return bytes.isValidLong() ? bytes.longValue() : Long.MAX_VALUE;
  }
}
