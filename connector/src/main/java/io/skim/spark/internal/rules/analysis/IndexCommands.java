package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.facts.index.IndexUpkeep;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.ParquetRelations;
import io.skim.spark.internal.table.SkimTable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedTable;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.analysis.UnresolvedTableOrView;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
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
import org.apache.spark.sql.execution.command.RunnableCommand;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;

/**
 * Turns ANALYZE TABLE and DROP INDEX on a table that skim reads into commands on its index. It runs
 * once names are resolved, and also before, when Spark has yet to refuse a temporary view.
 */
public final class IndexCommands extends Rule<LogicalPlan> {
  private static final Logger LOG = LoggerFactory.getLogger(IndexCommands.class);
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
      return analyze(analyze, analyze.tableIdent(), analyze.columnNames());
    }
    if (plan instanceof AnalyzeTable analyze) {
      boolean whole = !analyze.noScan() && analyze.partitionSpec().isEmpty();
      return analyze(plan, table(analyze.child()), Option.empty(), whole);
    }
    if (plan instanceof AnalyzeTableCommand analyze && !analyze.noScan()) {
      return analyze(analyze, analyze.tableIdent(), Option.empty());
    }
    if (plan instanceof DropIndex drop) {
      SkimTable table = indexed(drop.table());
      return table == null ? plan : command("DROP INDEX " + table.name(), () -> drop(table, drop));
    }
    return plan;
  }

  private @Nullable SkimTable indexed(LogicalPlan target) {
    SkimTable own = table(target);
    return own == null
            && target instanceof ResolvedTable table
            && table.table() instanceof V1Table v1
            && isReplaced(v1.catalogTable().identifier())
        ? ParquetRelations.named(session, Scala.list(v1.catalogTable().identifier().nameParts()))
        : own;
  }

  /** Whether a name is of a Parquet table in Spark's catalog that skim reads. */
  private boolean isReplaced(TableIdentifier name) {
    if (catalog().isTempView(name.nameParts())) {
      return false;
    }
    CatalogTable table = catalog().getTempViewOrPermanentTableMetadata(name);
    var options = new CaseInsensitiveStringMap(Scala.javaMap(table.storage().properties()));
    return table.viewText().isEmpty()
        && Settings.isOn(Setting.REPLACE_PARQUET, SQLConf.get(), options)
        && ParquetRelations.relation(session, Scala.list(name.nameParts())) != null;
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
    if (!catalog().isTempView(Scala.seq(name))
        || session.catalog().isCached(new UnresolvedAttribute(Scala.seq(name)).sql())) {
      return null;
    }
    SkimTable own = ResolveSkimTables.table(session, name);
    return own != null ? own : ParquetRelations.named(session, name);
  }

  private SessionCatalog catalog() {
    return session.sessionState().catalog();
  }

  /** One of Spark's commands, which on a Parquet table must still do all that it did. */
  private LogicalPlan analyze(
      RunnableCommand sparks,
      TableIdentifier name,
      Option<? extends scala.collection.Iterable<String>> columns) {
    SkimTable own = table(name);
    if (own != null || !isReplaced(name)) {
      return analyze((LogicalPlan) sparks, own, columns, true);
    }
    return command(
        "ANALYZE " + name.unquotedString(),
        () -> {
          sparks.run(session);
          return "Stored Spark's statistics. " + indexReplaced(name, names(columns));
        });
  }

  /** Fails on nothing that Spark's command accepts, since the same job ran before skim did. */
  private String indexReplaced(TableIdentifier name, List<String> columns) {
    try {
      SkimTable table =
          Objects.requireNonNull(ParquetRelations.named(session, Scala.list(name.nameParts())));
      if (!IndexUpkeep.canAnalyze(table.relation(), table.storage())) {
        return "Built no index, as " + Setting.INDEX_LOCATION.key() + " is not set.";
      }
      List<List<String>> paths =
          columns.stream()
              .map(column -> field(table.relation().dataSchema(), column))
              .filter(Objects::nonNull)
              .filter(field -> Keys.suitsBloomFilters(field.dataType()))
              .map(field -> List.of(field.name()))
              .toList();
      return index(table, paths);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        throw Scala.raise(e);
      }
      String cause = Storage.display(String.valueOf(e.getMessage()));
      LOG.warn("ANALYZE built no index of {}: {}", name, cause);
      return "Built no index. " + cause;
    }
  }

  private static List<String> names(Option<? extends scala.collection.Iterable<String>> columns) {
    return columns.isEmpty() ? List.of() : Scala.list(columns.get());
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
    List<List<String>> paths =
        names(columns).stream().map(column -> bloomColumn(table, column)).toList();
    return command("ANALYZE " + table.name(), () -> index(table, paths));
  }

  private static String index(SkimTable table, List<List<String>> bloomColumns) {
    // The index must cover the files that are there now, not those of an old listing.
    table.fileIndex().refresh();
    try {
      return IndexUpkeep.analyze(
          table.relation(), table.storage(), table.givenPaths(), bloomColumns);
    } finally {
      table.afterAnalyze();
    }
  }

  private static String drop(SkimTable table, DropIndex drop) {
    String dropped =
        drop.indexName().equalsIgnoreCase(INDEX_NAME)
            ? IndexUpkeep.drop(table.relation(), table.storage())
            : null;
    if (dropped == null && !drop.ignoreIfNotExists()) {
      throw new IllegalArgumentException(
          "Cannot drop index %s: %s has no such index. The one that ANALYZE builds is called %s."
              .formatted(drop.indexName(), table.name(), INDEX_NAME));
    }
    return dropped != null ? dropped : "There was no such index.";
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
    if (!Keys.suitsBloomFilters(type)) {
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

  private static LogicalPlan command(String title, Supplier<String> action) {
    return new ExternalCommandExecutor(
        new Runner(action), title, Scala.map(Map.<String, String>of()));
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
