package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.catalog.OneTableCatalog;
import java.util.Map;
import java.util.Objects;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.ExternalCommandRunner;
import org.apache.spark.sql.connector.catalog.CatalogPlugin;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.execution.command.ExternalCommandExecutor;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** What the rules ask of Spark's own catalog. */
final class SessionTables {
  private SessionTables() {}

  static boolean isSparksOwn(CatalogPlugin catalog) {
    return catalog.name().equalsIgnoreCase("spark_catalog")
        && !(catalog instanceof OneTableCatalog);
  }

  static boolean isSkim(CatalogTable table) {
    return table.provider().exists("skim"::equalsIgnoreCase);
  }

  static TableIdentifier v1Name(Identifier name) {
    return new TableIdentifier(name.name(), Option.apply(name.namespace()[0]));
  }

  static CatalogTable metadata(SparkSession session, Identifier name) {
    return session.sessionState().catalog().getTempViewOrPermanentTableMetadata(v1Name(name));
  }

  /** The table or view with a name, other than a temporary one, or null. */
  static @Nullable CatalogTable existing(SparkSession session, TableIdentifier name) {
    SessionCatalog catalog = session.sessionState().catalog();
    return catalog.tableExists(name)
        ? catalog.getTempViewOrPermanentTableMetadata(catalog.qualifyIdentifier(name))
        : null;
  }

  /** The same, if it is a skim table. */
  static @Nullable CatalogTable skim(SparkSession session, TableIdentifier name) {
    CatalogTable table = existing(session, name);
    return table != null && isSkim(table) ? table : null;
  }

  /** A skim table's files. */
  static SkimTable load(SparkSession session, CatalogTable table) {
    return Objects.requireNonNull(
        ResolveSkimTables.table(session, Scala.list(table.identifier().nameParts())));
  }

  /** A command that runs some of Spark's in a row. */
  static LogicalPlan steps(String description, Runnable steps) {
    return new ExternalCommandExecutor(
        new Steps(steps), description, Scala.map(Map.<String, String>of()));
  }

  private record Steps(Runnable steps) implements ExternalCommandRunner {
    @Override
    public String[] executeCommand(String command, CaseInsensitiveStringMap options) {
      steps.run();
      return new String[0];
    }

    @Override
    public String toString() {
      return "skim";
    }
  }
}
