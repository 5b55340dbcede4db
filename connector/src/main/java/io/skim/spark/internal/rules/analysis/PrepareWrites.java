package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.table.SkimTable;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;

/**
 * Makes a write on Spark 4 the same whether or not Spark has the table in its cache of relations.
 * For a cached one it would refuse {@code writeTo}, and drop the options of {@code INSERT ...
 * WITH}. For another it may fill the columns that {@code saveAsTable} lacks with NULL.
 */
public final class PrepareWrites extends Rule<LogicalPlan> {
  private final SparkSession session;

  public PrepareWrites(SparkSession session) {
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
    } else if (plan instanceof AppendData append
        && append.isByName()
        && append.table() instanceof DataSourceV2Relation relation
        && relation.table() instanceof SkimTable table
        && append.query().resolved()
        && append.query().output().size() < table.schema().size()) {
      throw new IllegalArgumentException(
          "Cannot write to %s: it has the columns %s, and the query only %s."
              .formatted(
                  table.name(),
                  List.of(table.schema().fieldNames()),
                  List.of(append.query().schema().fieldNames())));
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
