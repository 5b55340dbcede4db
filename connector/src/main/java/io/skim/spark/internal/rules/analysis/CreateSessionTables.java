package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.table.Reads;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.write.ClusterColumns;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.CreateTable;
import org.apache.spark.sql.catalyst.plans.logical.CreateTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTableAsSelect;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.TableSpecBase;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.command.CreateDataSourceTableAsSelectCommand;
import org.apache.spark.sql.execution.command.CreateDataSourceTableCommand;
import org.apache.spark.sql.execution.command.DropTableCommand;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Creates and replaces skim tables in Spark's catalog with the commands that it has for Parquet
 * tables. Those that it has for DataSourceV2 lack their guards, and drop before they check.
 */
public final class CreateSessionTables extends Rule<LogicalPlan> {
  private static final Option<String> PARQUET = Option.apply("parquet");

  private final SparkSession session;

  public CreateSessionTables(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    LogicalPlan command = plan.analyzed() || !plan.childrenResolved() ? null : command(plan);
    return command == null ? plan : command;
  }

  private @Nullable LogicalPlan command(LogicalPlan plan) {
    if (plan instanceof CreateTable create
        && plan.resolved()
        && isSkim(create.name(), create.tableSpec())) {
      return infersSchema(create.tableSchema(), create.tableSpec())
          ? null
          : like(CaseClasses.with(create, "tableSpec", parquet(create.tableSpec())));
    }
    if (plan instanceof CreateTableAsSelect create && isSkim(create.name(), create.tableSpec())) {
      LogicalPlan command =
          like(CaseClasses.with(create, "tableSpec", parquet(create.tableSpec())));
      // With IF NOT EXISTS, Spark would empty the location.
      if (command instanceof CreateDataSourceTableAsSelectCommand write
          && write.table().storage().locationUri().isDefined()
          && SessionTables.existing(session, write.table().identifier()) == null) {
        RefuseWrites.checkNewTable(session, target(write.table()), null, false, write.query());
      }
      return command;
    }
    if (plan instanceof ReplaceTable replace
        && plan.resolved()
        && isSkim(replace.name(), replace.tableSpec())) {
      return replace(replace);
    }
    if (plan instanceof ReplaceTableAsSelect replace
        && isSkim(replace.name(), replace.tableSpec())) {
      return replace(replace);
    }
    // This is saveAsTable, if Spark found the name taken.
    return plan instanceof org.apache.spark.sql.execution.datasources.CreateTable save
            && SessionTables.isSkim(save.tableDesc())
        ? saveAsTable(save)
        : null;
  }

  private boolean isSkim(LogicalPlan name, TableSpecBase table) {
    String provider = Scala.orNull(table.provider());
    return name instanceof ResolvedIdentifier resolved
        && SessionTables.isSparksOwn(resolved.catalog())
        && table instanceof TableSpec
        && "skim"
            .equalsIgnoreCase(
                provider == null
                    ? session.sessionState().conf().defaultDataSourceName()
                    : provider);
  }

  /** Whether a table only names files that are there, for which Spark's own way serves. */
  private static boolean infersSchema(StructType columns, TableSpecBase table) {
    if (columns.isEmpty() && table.location().isEmpty()) {
      throw new IllegalArgumentException(
          "Cannot have a skim table with neither columns nor a LOCATION.");
    }
    return columns.isEmpty();
  }

  private static TableSpec parquet(TableSpecBase table) {
    TableSpec spec = CaseClasses.with((TableSpec) table, "provider", PARQUET);
    // This is how writeTo gives a location. Spark would make a managed table with that property.
    Map<String, String> properties = Scala.javaMap(spec.properties());
    String location = properties.remove(TableCatalog.PROP_LOCATION);
    return location == null || spec.location().isDefined()
        ? spec
        : CaseClasses.with(
            CaseClasses.with(spec, "location", Option.apply(location)),
            "properties",
            Scala.map(properties));
  }

  private @Nullable LogicalPlan saveAsTable(
      org.apache.spark.sql.execution.datasources.CreateTable save) {
    CatalogTable wanted = save.tableDesc();
    CatalogTable old = SessionTables.existing(session, wanted.identifier());
    boolean appends = old != null && save.mode() == SaveMode.Append;
    if (old != null && appends && !old.provider().exists("parquet"::equalsIgnoreCase)) {
      return null;
    }
    LogicalPlan command =
        like(CaseClasses.with(save, "tableDesc", CaseClasses.with(wanted, "provider", PARQUET)));
    if (!appends || !(command instanceof CreateDataSourceTableAsSelectCommand append)) {
      return command;
    }
    // Spark has put the Parquet table in the statement's place. An append stores nothing of it.
    Map<String, String> options = Scala.javaMap(append.table().storage().properties());
    options.putAll(Scala.javaMap(wanted.storage().properties()));
    return CaseClasses.with(append, "table", withOptions(append.table(), options));
  }

  /** The command that Spark makes of a statement for Parquet, turned to skim, or null. */
  private @Nullable LogicalPlan like(LogicalPlan forParquet) {
    LogicalPlan command = session.sessionState().analyzer().execute(forParquet);
    if (command instanceof CreateDataSourceTableCommand create) {
      return CaseClasses.with(create, "table", asSkim(create.table()));
    }
    return command instanceof CreateDataSourceTableAsSelectCommand create
        ? CaseClasses.with(create, "table", asSkim(create.table()))
        : null;
  }

  /**
   * Spark gives the first write only the table's options, and Spark 4 gives a load only its
   * properties. So each gets what it needs of the other.
   */
  private static CatalogTable asSkim(CatalogTable table) {
    Map<String, String> options = Scala.javaMap(table.storage().properties());
    Map<String, String> properties = new HashMap<>(options);
    // The metastore keeps these keys for Spark.
    properties.keySet().removeIf(key -> key.startsWith("spark.sql."));
    properties.putAll(Scala.javaMap(table.properties()));
    options.putAll(ClusterColumns.among(properties));
    CatalogTable skim = CaseClasses.with(table, "provider", Option.apply("skim"));
    return CaseClasses.with(withOptions(skim, options), "properties", Scala.map(properties));
  }

  private static CatalogTable withOptions(CatalogTable table, Map<String, String> options) {
    return CaseClasses.with(
        table, "storage", CaseClasses.with(table.storage(), "properties", Scala.map(options)));
  }

  private @Nullable LogicalPlan replace(ReplaceTable replace) {
    CatalogTable old = replaced(replace.name(), replace.orCreate());
    TableSpec spec = (TableSpec) replace.tableSpec();
    if (old != null && spec.location().isDefined()) {
      Path location = qualified(CatalogUtils.stringToURI(spec.location().get()));
      if (old.tableType().equals(CatalogTableType.MANAGED())
          && Reads.holdsAny(new Path(old.location()), List.of(location))) {
        throw RefuseOverwrites.refusal(location, Option.apply(old));
      }
      // Spark 4 infers the schema once the old table is gone, and fails there if it cannot.
      if (replace.tableSchema().isEmpty() && !session.version().startsWith("3.")) {
        Map<String, String> options = Scala.javaMap(spec.options());
        options.put("path", location.toString());
        TableResolver.fromOptions(session, options, null).relation();
      }
    }
    if (infersSchema(replace.tableSchema(), spec)) {
      return null;
    }
    // The columns are a schema on Spark 3.5, and a list from 4.0.
    LogicalPlan create =
        CaseClasses.construct(
            CreateTable.class,
            replace.name(),
            replace.productElement(1),
            replace.partitioning(),
            parquet(spec),
            false);
    return like(create) instanceof CreateDataSourceTableCommand command
        ? afterDrop(command.table().identifier(), () -> command.run(session))
        : null;
  }

  private @Nullable LogicalPlan replace(ReplaceTableAsSelect replace) {
    CatalogTable old = replaced(replace.name(), replace.orCreate());
    LogicalPlan create =
        CaseClasses.construct(
            CreateTableAsSelect.class,
            replace.name(),
            replace.partitioning(),
            replace.query(),
            parquet(replace.tableSpec()),
            replace.writeOptions(),
            false);
    if (!(like(create) instanceof CreateDataSourceTableAsSelectCommand command)) {
      return null;
    }
    // All that can refuse the write must do so while the old table is there.
    CatalogTable table = command.table();
    LogicalPlan query = command.query();
    session.sessionState().analyzer().checkAnalysis(query);
    WriteTarget target = target(table);
    // Only saveAsTable gives the location as an option of the write.
    boolean savesToPath = Scala.options(Scala.javaMap(replace.writeOptions())).contains("path");
    RefuseWrites.checkNewTable(
        session,
        target,
        old == null ? null : Scala.orNull(old.storage().locationUri().map(Path::new)),
        savesToPath,
        query);
    target.refuseForeign();
    target.refuseForeignBelow();
    target.refuseSink(true);
    ClusterColumns.of(Scala.javaMap(table.storage().properties()))
        .resolve(
            Scala.list(query.output()),
            Scala.list(table.partitionColumnNames()),
            table.bucketSpec().isDefined());
    CreateDataSourceTableAsSelectCommand write =
        CaseClasses.with(command, "mode", SaveMode.Overwrite);
    return afterDrop(
        table.identifier(),
        () -> {
          // A dynamic partition overwrite would keep some of the old table's rows.
          if (!savesToPath) {
            target.delete();
          }
          write.run(session);
        });
  }

  /** The table that a REPLACE would drop, or null. */
  private @Nullable CatalogTable replaced(LogicalPlan name, boolean orCreate) {
    ResolvedIdentifier resolved = (ResolvedIdentifier) name;
    CatalogTable old = SessionTables.existing(session, SessionTables.v1Name(resolved.identifier()));
    if (old == null && !orCreate) {
      throw Scala.raise(
          QueryCompilationErrors.cannotReplaceMissingTableError(
              resolved.identifier(), Option.empty()));
    }
    if (old != null && old.tableType().equals(CatalogTableType.VIEW())) {
      throw new IllegalArgumentException(
          "Cannot replace %s with a table: it is a view.".formatted(old.identifier()));
    }
    return old;
  }

  private LogicalPlan afterDrop(TableIdentifier name, Runnable create) {
    return SessionTables.steps(
        "REPLACE TABLE " + name,
        () -> {
          SessionCatalog catalog = session.sessionState().catalog();
          new DropTableCommand(catalog.qualifyIdentifier(name), true, false, false).run(session);
          create.run();
          catalog.refreshTable(name);
        });
  }

  private WriteTarget target(CatalogTable table) {
    Path location =
        table.storage().locationUri().isDefined()
            ? new Path(table.location())
            : new Path(session.sessionState().catalog().defaultTablePath(table.identifier()));
    return WriteTarget.of(session, location, Scala.javaMap(table.storage().properties()));
  }

  private Path qualified(URI location) {
    SessionState state = session.sessionState();
    return new Path(
        CatalogUtils.makeQualifiedDBObjectPath(
            location, state.conf().warehousePath(), state.newHadoopConf()));
  }
}
