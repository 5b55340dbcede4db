package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.table.catalog.OneTableCatalog;
import io.skim.spark.internal.table.catalog.SkimRelation;
import io.skim.spark.internal.table.reports.MetadataTable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.catalyst.plans.logical.View;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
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
 * Resolves {@code skim.`path`} and metadata tables, and makes a skim table in the session catalog
 * the same on every Spark line: a V1 table to Spark's commands, and a V2 table to queries.
 */
public final class ResolveSkimTables extends Rule<LogicalPlan> {
  private static final String SESSION_CATALOG = "spark_catalog";

  private final SparkSession session;

  public ResolveSkimTables(SparkSession session) {
    this.session = session;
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
      // A table that has been loaded again may have other columns than Spark remembers.
      SkimTable table = relation.table();
      LogicalPlan columns =
          table.schema().equals(relation.schema())
              ? v1
              : DataSourceV2Relation.create(table, Option.empty(), Option.empty());
      return relation(
          table,
          v1.catalogTable().get(),
          Scala.list(columns.output()),
          CaseInsensitiveStringMap.empty());
    }
    if (plan instanceof DataSourceV2Relation v2
        && v2.table() instanceof SkimTable table
        && v2.catalog().exists(ResolveSkimTables::isSparksOwn)
        && v2.identifier().isDefined()) {
      // From 4.0 Spark asks for the table anew in each statement, which would list it each time.
      CatalogTable metadata = metadata(v2.identifier().get());
      Spark40.remember(catalog(), metadata, new SkimRelation(table));
      return relation(table, metadata, Scala.list(v2.output()), v2.options());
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
        && isSparksOwn(v2.catalog())) {
      return ResolvedTable.create(
          v2.catalog(), v2.identifier(), new V1Table(metadata(v2.identifier())));
    }
    if (plan instanceof UnresolvedRelation relation && !relation.isStreaming()) {
      Table table = find(Scala.list(relation.multipartIdentifier()), relation.options());
      return table == null
          ? null
          : DataSourceV2Relation.create(table, Option.empty(), Option.empty());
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
    while (plan instanceof SubqueryAlias || plan instanceof View) {
      plan = plan.children().head();
    }
    return plan instanceof DataSourceV2Relation relation
            && relation.table() instanceof SkimTable table
        ? table
        : null;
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
    return kind == null || parent == null ? null : new MetadataTable(parent, kind);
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

  /** One relation however the table was found, so that Spark's cache knows it again. */
  private LogicalPlan relation(
      SkimTable table,
      CatalogTable metadata,
      List<Attribute> output,
      CaseInsensitiveStringMap options) {
    Runnable refresh =
        () -> {
          catalog().invalidateCachedTable(metadata.identifier());
          // A cached frame holds a table of its own, which may be from an earlier load.
          session.catalog().refreshByPath(new Path(metadata.location()).toString());
        };
    return CaseClasses.construct(
        DataSourceV2Relation.class,
        table,
        Scala.seq(output),
        Option.apply(new OneTableCatalog(SESSION_CATALOG, table, refresh)),
        Option.apply(
            Identifier.of(new String[] {metadata.database()}, metadata.identifier().table())),
        options);
  }

  static boolean isSparksOwn(CatalogPlugin catalog) {
    return catalog.name().equalsIgnoreCase(SESSION_CATALOG)
        && !(catalog instanceof OneTableCatalog);
  }

  private CatalogTable metadata(Identifier name) {
    return catalog().getTempViewOrPermanentTableMetadata(v1Name(name));
  }

  static TableIdentifier v1Name(Identifier name) {
    return new TableIdentifier(name.name(), Option.apply(name.namespace()[0]));
  }

  private SessionCatalog catalog() {
    return session.sessionState().catalog();
  }
}
