package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.ResolvedNamespace;
import org.apache.spark.sql.catalyst.plans.logical.CreateNamespace;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.TableCatalog;

/**
 * Lets {@code CREATE NAMESPACE} store a namespace {@code default} in skim's catalog. Until then the
 * name stands for the top level, so Spark would say that it exists, and not ask the catalog.
 */
public final class CreateDefaultNamespace extends Rule<LogicalPlan> {
  private static final String CATALOG = "io.skim.spark.SkimCatalog";

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof CreateNamespace create
        && create.name() instanceof ResolvedNamespace name
        && name.catalog().getClass().getName().equals(CATALOG)) {
      List<String> parts = Scala.list(name.namespace());
      if (parts.size() == 1 && parts.get(0).equalsIgnoreCase("default")) {
        return SessionTables.steps(
            "CREATE NAMESPACE default", () -> store(create, name, parts.toArray(String[]::new)));
      }
    }
    return plan;
  }

  private static void store(CreateNamespace create, ResolvedNamespace name, String[] parts) {
    try {
      // Tables that go by this name would no longer be found under it.
      if (!create.ifNotExists() || ((TableCatalog) name.catalog()).listTables(parts).length == 0) {
        ((SupportsNamespaces) name.catalog())
            .createNamespace(
                parts, Scala.javaMap(CatalogV2Util.withDefaultOwnership(create.properties())));
      }
    } catch (NamespaceAlreadyExistsException stored) {
      if (!create.ifNotExists()) {
        throw Scala.raise(stored);
      }
    } catch (NoSuchNamespaceException droppedMeanwhile) {
      throw Scala.raise(droppedMeanwhile);
    }
  }
}
