package io.skim.spark.internal.rules.runtime.comet;

import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.rules.runtime.joins.AwaitKeysExec;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockLength;
import org.apache.spark.sql.catalyst.expressions.InputFileBlockStart;
import org.apache.spark.sql.catalyst.expressions.InputFileName;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.CollectLimitExec;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.SubqueryAdaptiveBroadcastExec;
import org.jspecify.annotations.Nullable;

/**
 * Has Comet run the operators above skim's scans. It must come before Comet's own rules, which
 * would settle on slower shuffles over operators that they could not convert.
 */
public final class OfferScans extends Rule<SparkPlan> {
  /** The same for a query that does not run adaptively. */
  public static final class Hook extends ColumnarRule {
    private final OfferScans rule;

    public Hook(SparkSession session) {
      this.rule = new OfferScans(session, false);
    }

    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return rule;
    }
  }

  private static final String SETTLED = "Spark runs what is above this scan, not Comet: ";

  private final SparkSession session;
  private final boolean adaptive;

  public OfferScans(SparkSession session) {
    this(session, true);
  }

  private OfferScans(SparkSession session, boolean adaptive) {
    this.session = session;
    this.adaptive = adaptive;
  }

  /** Whether a table's scans are planned for Comet. */
  public static boolean isOn(ScannedTable table) {
    return table.options().settings().isOn(Setting.COMET)
        && Comet.of(table.relation().sparkSession()) != null;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    Comet comet = Comet.of(session);
    if (comet == null || !Trees.any(plan, SkimScanExec.class::isInstance)) {
      return plan;
    }
    Offering offering = new Offering(Trees.any(plan, OfferScans::namesItsFile));
    SparkPlan offered = offering.visit(plan, false);
    if (offering.standIns.isEmpty()) {
      return offered;
    }
    SparkPlan converted = offering.standIns.convert(offered, comet);
    note(converted, false);
    return converted;
  }

  /** One walk of a plan. */
  private final class Offering {
    private final StandIns standIns = new StandIns();
    private final boolean namesFiles;

    Offering(boolean namesFiles) {
      this.namesFiles = namesFiles;
    }

    SparkPlan visit(SparkPlan node, boolean underWork) {
      if (Comet.isTransition(node)) {
        return node;
      } else if (!(node instanceof SkimScanExec scan)) {
        return Trees.mapChildren(node, child -> visit(child, underWork || works(node)));
      } else if (!scan.table().options().settings().isOn(Setting.COMET) || isSettled(scan)) {
        return scan;
      } else {
        SkimScanExec ready = adaptive ? withoutSparksPruning(scan) : scan;
        String obstacle = obstacle(scan, underWork);
        if (obstacle == null) {
          return standIns.of(ready);
        }
        ready.remark(SETTLED + obstacle);
        return ready;
      }
    }

    private @Nullable String obstacle(SkimScanExec scan, boolean underWork) {
      ScanSpec spec = scan.spec();
      if (spec.aggregation() != null || spec.work().partial() != null) {
        return "the scan aggregates";
      } else if (spec.limit() != null) {
        return "a limit leaves few rows";
      } else if (scan.readsByBucket()) {
        // Comet would convert the plan over a stand-in that has no partitioning.
        return "its buckets save a shuffle";
      } else if (namesFiles) {
        // Spark keeps one name for each task, and Comet's operators read ahead of their output.
        return "the query asks which file a row is from";
      }
      return underWork ? null : "nothing is left to compute";
    }
  }

  /** A stage is a part of a plan, and the choice that was made for the whole of it stands. */
  private static boolean isSettled(SkimScanExec scan) {
    String remarks = Scala.orNull(scan.getTagValue(SkimScanExec.REMARK));
    return remarks != null && remarks.contains(SETTLED);
  }

  private static void note(SparkPlan node, boolean underComet) {
    if (node instanceof SkimScanExec scan) {
      if (underComet) {
        scan.remark("Comet runs what is above this scan");
      } else if (!isSettled(scan) && scan.table().options().settings().isOn(Setting.COMET)) {
        scan.remark(SETTLED + "it does not take the next operator, or these columns");
      }
    }
    // Only a transition, or a wait for join keys, stands between a scan and its operator.
    boolean passes = Comet.isTransition(node) || node instanceof AwaitKeysExec;
    Trees.children(node).forEach(child -> note(child, passes ? underComet : Comet.owns(node)));
  }

  private static boolean works(SparkPlan node) {
    return node instanceof ProjectExec project
        ? !project.projectList().forall(Attribute.class::isInstance)
        : !(node instanceof CollectLimitExec);
  }

  private static boolean namesItsFile(SparkPlan node) {
    return Scala.<Expression>list(node.expressions()).stream()
        .anyMatch(
            expression ->
                Trees.any(
                    expression,
                    part ->
                        part instanceof InputFileName
                            || part instanceof InputFileBlockStart
                            || part instanceof InputFileBlockLength));
  }

  /**
   * Spark's pruning filter looks for Spark's broadcast, and may make a second one beside Comet's.
   * skim brings the same keys from the join's own.
   */
  private static SkimScanExec withoutSparksPruning(SkimScanExec scan) {
    List<Expression> filters = scan.filters();
    boolean changed =
        scan.table().options().settings().isOn(Setting.JOIN_KEYS)
            && filters.removeIf(
                filter ->
                    Trees.any(
                        filter,
                        part ->
                            part instanceof InSubqueryExec in
                                && in.plan() instanceof SubqueryAdaptiveBroadcastExec));
    return changed ? scan.withFilters(filters) : scan;
  }
}
