package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.ParquetRelations;
import io.skim.spark.internal.table.Reads;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.table.catalog.OneTableCatalog;
import io.skim.spark.internal.table.catalog.SkimRelation;
import io.skim.spark.internal.table.reports.MetadataTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Resolves {@code skim.`path`} and metadata tables, and makes a skim table in the session catalog a
 * V1 table on every Spark line.
 */
public final class ResolveSkimTables extends Rule<LogicalPlan> {
  private final SparkSession session;

  public ResolveSkimTables(SparkSession session) {
    this.session = session;
  }

  /** Whether a session has skim's rules. */
  public static boolean isInstalled(SparkSession session) {
    return session
        .sessionState()
        .analyzer()
        .extendedResolutionRules()
        .exists(ResolveSkimTables.class::isInstance);
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    LogicalPlan resolved = resolve(plan);
    if (resolved == null) {
      return Trees.mapChildren(plan, this::apply);
    }
    resolved.copyTagsFrom(plan);
    return resolved;
  }

  private @Nullable LogicalPlan resolve(LogicalPlan plan) {
    if (plan instanceof LogicalRelation v1
        && v1.relation() instanceof SkimRelation relation
        && v1.catalogTable().isDefined()) {
      return SessionRelations.of(session, v1, relation);
    }
    if (plan instanceof DataSourceV2Relation v2
        && (v2.table() instanceof SkimTable || v2.table() instanceof MetadataTable)
        && v2.catalog().isEmpty()
        && !v2.options().isEmpty()) {
      // The table has these options already, and here the event log would show their credentials.
      return CaseClasses.construct(
          DataSourceV2Relation.class,
          v2.table(),
          v2.output(),
          Option.empty(),
          Option.empty(),
          CaseInsensitiveStringMap.empty());
    }
    if (plan instanceof ResolvedTable v2
        && v2.table() instanceof SkimTable
        && SessionTables.isSparksOwn(v2.catalog())) {
      CatalogTable metadata = SessionTables.metadata(session, v2.identifier());
      return ResolvedTable.create(v2.catalog(), v2.identifier(), new V1Table(metadata));
    }
    if (plan instanceof UnresolvedRelation relation && !relation.isStreaming()) {
      List<String> name = Scala.list(relation.multipartIdentifier());
      if (name.equals(List.of("skim", SkimTable.STREAMED))) {
        return LocalRelation.fromExternalRows(Scala.nil(), Scala.nil());
      }
      Table table = find(name, relation.options());
      return table == null
          ? null
          : DataSourceV2Relation.create(table, Option.empty(), Option.empty());
    }
    if (plan instanceof InsertIntoStatement insert
        && insert.table() instanceof UnresolvedRelation name
        && resolve(name) instanceof DataSourceV2Relation path) {
      return CaseClasses.with(insert, "table", path);
    }
    if (plan instanceof UnresolvedTableOrView name) {
      return forCommand(Scala.list(name.multipartIdentifier()));
    }
    return plan instanceof UnresolvedTable name
        ? forCommand(Scala.list(name.multipartIdentifier()))
        : null;
  }

  /** The skim table that a name stands for, if it stands for nothing more than that. */
  static @Nullable SkimTable table(SparkSession session, List<String> name) {
    LogicalPlan plan =
        session
            .sessionState()
            .analyzer()
            .execute(
                new UnresolvedRelation(Scala.seq(name), CaseInsensitiveStringMap.empty(), false));
    boolean isView = false;
    // Outside a view, a projection only pads CHAR columns.
    while (plan instanceof SubqueryAlias
        || plan instanceof View
        || (plan instanceof Project && !isView)) {
      isView |= plan instanceof View;
      plan = plan.children().head();
    }
    return Reads.table(plan);
  }

  /** The table for a name that no catalog knows. */
  private @Nullable Table find(List<String> name, CaseInsensitiveStringMap options) {
    if (name.size() != 2) {
      return null;
    }
    if (name.get(0).equalsIgnoreCase("skim")
        && name.get(1).contains("/")
        && SQLConf.get().runSQLonFile()) {
      Map<String, String> all = new HashMap<>(options.asCaseSensitiveMap());
      all.put("path", name.get(1));
      return TableResolver.fromOptions(session, all, null);
    }
    MetadataTable.Kind kind = MetadataTable.Kind.named(name.get(1));
    SkimTable parent = kind == null ? null : table(session, name.subList(0, 1));
    if (kind != null && parent == null) {
      parent = ParquetRelations.named(session, name.subList(0, 1));
    }
    return kind == null || parent == null
        ? null
        : new MetadataTable(parent, kind, name.subList(0, 1));
  }

  private @Nullable LogicalPlan forCommand(List<String> name) {
    Table table = find(name, CaseInsensitiveStringMap.empty());
    return table == null
        ? null
        : ResolvedTable.create(
            new OneTableCatalog("skim", table, () -> session.catalog().refreshByPath(name.get(1))),
            Identifier.of(new String[] {name.get(0)}, Storage.display(name.get(1))),
            table);
  }
}
