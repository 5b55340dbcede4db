package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.facts.index.IndexBuilder;
import io.skim.spark.internal.table.SkimTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeColumn;
import org.apache.spark.sql.catalyst.plans.logical.AnalyzeTable;
import org.apache.spark.sql.catalyst.plans.logical.DropIndex;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.ExternalCommandRunner;
import org.apache.spark.sql.connector.catalog.V1Table;
import org.apache.spark.sql.execution.command.AnalyzeColumnCommand;
import org.apache.spark.sql.execution.command.AnalyzeTableCommand;
import org.apache.spark.sql.execution.command.ExternalCommandExecutor;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Turns ANALYZE TABLE and DROP INDEX on a skim table into commands on its index. It runs once names
 * are resolved, and also before, when Spark has yet to refuse a temporary view.
 */
public final class IndexCommands extends Rule<LogicalPlan> {
  private static final String INDEX_NAME = "skim";

  private final SparkSession session;

  public IndexCommands(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan instanceof AnalyzeColumn analyze) {
      return analyze(plan, table(analyze.child()), analyze.columnNames(), true);
    }
    if (plan instanceof AnalyzeColumnCommand analyze) {
      return analyze(plan, table(analyze.tableIdent()), analyze.columnNames(), true);
    }
    if (plan instanceof AnalyzeTable analyze) {
      boolean whole = !analyze.noScan() && analyze.partitionSpec().isEmpty();
      return analyze(plan, table(analyze.child()), Option.empty(), whole);
    }
    if (plan instanceof AnalyzeTableCommand analyze && !analyze.noScan()) {
      return analyze(plan, table(analyze.tableIdent()), Option.empty(), true);
    }
    if (plan instanceof DropIndex drop) {
      SkimTable table = table(drop.table());
      return table == null ? plan : command("DROP INDEX", table, () -> drop(table, drop));
    }
    return plan;
  }

  private @Nullable SkimTable table(LogicalPlan target) {
    if (target instanceof UnresolvedTableOrView name) {
      return view(Scala.list(name.multipartIdentifier()));
    }
    if (!(target instanceof ResolvedTable table)) {
      return null;
    }
    if (table.table() instanceof V1Table v1) {
      return table(v1.catalogTable().identifier());
    }
    return table.table() instanceof SkimTable own ? own : null;
  }

  private @Nullable SkimTable table(TableIdentifier name) {
    List<String> parts = Scala.list(name.nameParts());
    // Another format's table is not even loaded.
    return catalog()
            .getTempViewOrPermanentTableMetadata(name)
            .provider()
            .exists("skim"::equalsIgnoreCase)
        ? ResolveSkimTables.table(session, parts)
        : view(parts);
  }

  /** The table under a temporary view. A cached view is Spark's to analyze. */
  private @Nullable SkimTable view(List<String> name) {
    return catalog().isTempView(Scala.seq(name))
            && !session.catalog().isCached(new UnresolvedAttribute(Scala.seq(name)).sql())
        ? ResolveSkimTables.table(session, name)
        : null;
  }

  private SessionCatalog catalog() {
    return session.sessionState().catalog();
  }

  private static LogicalPlan analyze(
      LogicalPlan plan,
      @Nullable SkimTable table,
      Option<? extends scala.collection.Iterable<String>> columns,
      boolean whole) {
    if (table == null) {
      return plan;
    }
    if (!whole) {
      throw new UnsupportedOperationException(
          "Cannot analyze "
              + table.name()
              + " with PARTITION or NOSCAN. Leave it out: only new and changed files are read.");
    }
    List<String> names = columns.isEmpty() ? List.of() : Scala.list(columns.get());
    List<List<String>> paths = names.stream().map(column -> bloomColumn(table, column)).toList();
    return command(
        "ANALYZE",
        table,
        () -> {
          // The index must cover the files that are there now, not those of an old listing.
          table.fileIndex().refresh();
          try {
            return IndexBuilder.analyze(
                table.relation(), table.storage(), table.givenPaths(), paths);
          } finally {
            table.afterAnalyze();
          }
        });
  }

  private static String drop(SkimTable table, DropIndex drop) {
    boolean dropped =
        drop.indexName().equalsIgnoreCase(INDEX_NAME)
            && IndexBuilder.drop(table.relation(), table.storage());
    if (!dropped && !drop.ignoreIfNotExists()) {
      throw new IllegalArgumentException(
          "Cannot drop index %s: %s has no such index. The one that ANALYZE builds is called %s."
              .formatted(drop.indexName(), table.name(), INDEX_NAME));
    }
    return dropped ? "Dropped the index." : "There was no such index.";
  }

  /** The path of a column, or of a field that is named with dots, in the table's own spelling. */
  private static List<String> bloomColumn(SkimTable table, String name) {
    List<String> given =
        field(table.schema(), name) != null
            ? List.of(name)
            : Scala.list(UnresolvedAttribute.parseAttributeName(name));
    List<String> path = new ArrayList<>();
    DataType type = table.schema();
    for (String step : given) {
      StructField field = field(type, step);
      if (field == null) {
        throw new IllegalArgumentException(
            "Cannot index column %s: %s has no such column.".formatted(name, table.name()));
      }
      path.add(field.name());
      type = field.dataType();
    }
    if (field(table.relation().partitionSchema(), path.get(0)) != null) {
      throw new IllegalArgumentException(
          "Cannot index column %s: it is a partition column, which prunes without an index."
              .formatted(name));
    }
    if (!Keys.isOrdered(type) || type instanceof BooleanType) {
      throw new IllegalArgumentException(
          "Cannot index column %s: there are no bloom filters for %s.".formatted(name, type.sql()));
    }
    return List.copyOf(path);
  }

  private static @Nullable StructField field(DataType type, String name) {
    return type instanceof StructType struct
        ? Arrays.stream(struct.fields())
            .filter(field -> (Boolean) SQLConf.get().resolver().apply(field.name(), name))
            .findAny()
            .orElse(null)
        : null;
  }

  private static LogicalPlan command(String verb, SkimTable table, Supplier<String> action) {
    return new ExternalCommandExecutor(
        new Runner(action), verb + " " + table.name(), Scala.map(Map.<String, String>of()));
  }

  private record Runner(Supplier<String> action) implements ExternalCommandRunner {
    @Override
    public String[] executeCommand(String command, CaseInsensitiveStringMap options) {
      return new String[] {action.get()};
    }

    @Override
    public String toString() {
      return "skim index";
    }
  }
}
