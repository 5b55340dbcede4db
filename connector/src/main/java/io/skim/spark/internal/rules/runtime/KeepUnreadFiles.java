package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.rules.analysis.RefuseOverwrites;
import io.skim.spark.internal.table.Reads;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.command.DataWritingCommandExec;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;

/**
 * Stops a write that is about to delete a skim table which its query has yet to read. Spark checks
 * neither a save to a path nor a subquery, and these are safe if a shuffle or the cache holds the
 * rows by then. So this runs on the last stage of the physical plan, where that is known.
 */
public final class KeepUnreadFiles extends Rule<SparkPlan> {
  /** The rule in the one form that Spark applies to a last stage, adaptive or not. */
  public static final class Hook extends ColumnarRule {
    @Override
    public Rule<SparkPlan> preColumnarTransitions() {
      return new KeepUnreadFiles();
    }
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    if (plan instanceof DataWritingCommandExec command
        && command.cmd() instanceof InsertIntoHadoopFsRelationCommand write
        && RefuseOverwrites.deletesFirst(write)) {
      List<Path> unread = new ArrayList<>();
      addUnread(command.child(), unread);
      if (!unread.isEmpty()
          && Reads.holdsAny(RefuseOverwrites.deleted(command.session(), write), unread)) {
        throw RefuseOverwrites.refusal(write.outputPath(), write.catalogTable());
      }
    }
    return plan;
  }

  private static void addUnread(SparkPlan plan, List<Path> roots) {
    if (plan instanceof QueryStageExec || plan instanceof AdaptiveSparkPlanExec) {
      return;
    }
    if (plan instanceof InMemoryTableScanExec scan && Reads.isUnfilledCache(scan.relation())) {
      addUnread(scan.relation().cachedPlan(), roots);
    }
    if (plan.children().isEmpty() && plan.logicalLink().isDefined()) {
      roots.addAll(Reads.skimRoots(plan.logicalLink().get()));
    }
    Trees.children(plan).forEach(child -> addUnread(child, roots));
    for (Expression expression : Scala.<Expression>list(plan.expressions())) {
      for (Expression found : Trees.topmost(expression, ScalarSubquery.class::isInstance)) {
        SparkPlan query = ((ScalarSubquery) found).plan().child();
        addUnread(query instanceof AdaptiveSparkPlanExec whole ? whole.inputPlan() : query, roots);
      }
    }
  }
}
