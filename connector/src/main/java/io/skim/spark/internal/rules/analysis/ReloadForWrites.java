package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Trees;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;

/**
 * Has Spark 4 load a skim table of its own catalog anew for some writes. For a table that it has
 * cached, it would refuse {@code writeTo}, and drop the options of {@code INSERT ... WITH}.
 */
public final class ReloadForWrites extends Rule<LogicalPlan> {
  private final SparkSession session;

  public ReloadForWrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof V2WriteCommand write && write.table() instanceof UnresolvedRelation name) {
      forget(name);
    } else if (plan instanceof InsertIntoStatement insert
        && insert.table() instanceof UnresolvedRelation name
        && name.options().keySet().stream().anyMatch(key -> !key.startsWith("__"))) {
      forget(name);
    } else if (!plan.analyzed()) {
      Trees.children(plan).forEach(this::apply);
    }
    return plan;
  }

  private void forget(UnresolvedRelation name) {
    var found =
        session
            .sessionState()
            .analyzer()
            .SessionCatalogAndIdentifier()
            .unapply(name.multipartIdentifier());
    CatalogTable table =
        found.isDefined() && found.get()._2().namespace().length == 1
            ? SessionTables.skim(session, SessionTables.v1Name(found.get()._2()))
            : null;
    if (table != null) {
      session.sessionState().catalog().invalidateCachedTable(table.identifier());
    }
  }
}
