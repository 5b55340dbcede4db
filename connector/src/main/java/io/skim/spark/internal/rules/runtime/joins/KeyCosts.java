package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.table.Reads;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.CollectMetricsExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanExecBase;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/** Decides whether a scan should take keys from a source, or wait for them. */
final class KeyCosts {
  /** Gathering so few keys costs too little to weigh. */
  private static final int FEW_ROWS = 20_000;

  /**
   * How many times the rows of a filtered side a scan must have to wait, before they are counted.
   */
  private static final int WAITING_RATIO = 2;

  /** The same to gather them, once they are counted. */
  private static final int GATHERING_RATIO = 4;

  /** The same for a broadcast, whose keys one thread of the driver gathers while all else waits. */
  private static final int BROADCAST_RATIO = 16;

  /** The keys of a whole table mostly pass every row, so they must cost next to nothing. */
  private static final int UNFILTERED_RATIO = 100;

  /** A plan shows the side that a scan waits for twice, and those that it waits for four times. */
  private static final int MAX_COPIED_NODES = 200;

  private KeyCosts() {}

  /** The first source that is worth it and has a filter, else the first that is worth it. */
  static @Nullable KeySource best(SkimScanExec scan, List<KeySource> sources) {
    return sources.stream()
        .filter(source -> objection(scan, source) == null)
        .min(Comparator.comparing(source -> !Volume.of(source.node()).filtered()))
        .orElse(null);
  }

  /** A measure that falls as a source grows more promising for a scan. */
  static double burden(SkimScanExec scan, KeySource source) {
    Volume keys = Volume.of(source.node());
    return keys.rows()
        * (keys.filtered() ? 1 : UNFILTERED_RATIO)
        / (1 + ScanSize.of(scan).workInRows());
  }

  /** Why the scan should not take a source's keys, or null if it should. */
  static @Nullable String objection(SkimScanExec scan, KeySource source) {
    Settings settings = scan.table().options().settings();
    ScanSize size = ScanSize.of(scan);
    if (!source.isBroadcast()) {
      if (!settings.isOn(Setting.SHUFFLE_KEYS)) {
        return Setting.SHUFFLE_KEYS.key() + " is false";
      } else if (size.workInBytes() < settings.number(Setting.MIN_SCAN_BYTES)) {
        return "this scan is too small to wait for a shuffle";
      } else if (!Repeatability.isProven(source.node())
          && (source.isReady() || !source.mayBeBroadcast())) {
        return "the other side may give other rows if its shuffle is computed again";
      }
    }
    Volume keys = Volume.of(source.node());
    int counted = source.isBroadcast() ? BROADCAST_RATIO : GATHERING_RATIO;
    int ratio = !keys.filtered() ? UNFILTERED_RATIO : source.isReady() ? counted : WAITING_RATIO;
    // Skipping in one file repays even few keys only if they are selective.
    boolean cheap = keys.rows() <= FEW_ROWS && (keys.filtered() || size.files() > 1);
    if (!cheap && keys.rows() * ratio > size.workInRows() && !isLikelyToShrink(source, size)) {
      return keys.filtered()
          ? "the other side is not much smaller"
          : "the other side has no filter, so nearly all rows would pass";
    }
    return source.isReady() ? null : objectionToCopy(source.side());
  }

  /**
   * Whether a side that reads about as much as the scan, or more, looks set to leave few rows. That
   * is a guess, so it counts only where each of the two has a task for every core, and little is
   * lost if they run in turn.
   */
  private static boolean isLikelyToShrink(KeySource source, ScanSize size) {
    if (source.isReady()) {
      return false;
    }
    long cores = source.node().sparkContext().defaultParallelism();
    double likely = Volume.of(source.node()).rows() * Selectivity.of(source.node());
    return size.bytes() >= 2 * cores * SQLConf.get().filesOpenCostInBytes()
        && likely * GATHERING_RATIO <= size.rows();
  }

  /** A scan waits by holding a copy of the side, which Spark must see to be one and not run. */
  private static @Nullable String objectionToCopy(SparkPlan side) {
    if (!SQLConf.get().exchangeReuseEnabled()) {
      return SQLConf.EXCHANGE_REUSE_ENABLED().key() + " is false";
    } else if (nodes(side) > MAX_COPIED_NODES) {
      return "the other side's plan is too large to wait for";
    }
    return Inputs.any(side, KeyCosts::mayRunTwice)
        ? "the other side might be computed twice"
        : null;
  }

  private static boolean mayRunTwice(SparkPlan node) {
    boolean hasSubquery =
        Scala.<Expression>list(node.expressions()).stream().anyMatch(Expressions::hasSubquery);
    return node instanceof CollectMetricsExec
        || (node instanceof InMemoryTableScanExec cached
            && Reads.isUnfilledCache(cached.relation()))
        // Spark plans the subqueries of a copy anew, and many sources equal no other scan.
        || (hasSubquery
            && (!SQLConf.get().subqueryReuseEnabled() || node instanceof DataSourceV2ScanExecBase));
  }

  private static int nodes(SparkPlan plan) {
    List<SparkPlan> shown =
        plan instanceof QueryStageExec stage ? List.of(stage.plan()) : Trees.children(plan);
    return 1 + shown.stream().mapToInt(KeyCosts::nodes).sum();
  }
}
