package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableResolver;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.analysis.ResolvedIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.catalog.CatalogUtils;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.ReplaceTable;
import org.apache.spark.sql.catalyst.plans.logical.TableSpec;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.command.InsertIntoDataSourceDirCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/**
 * Refuses the statements that Spark refuses because they would delete what they read. Its own
 * checks look for its own file relation, and so pass over a skim table.
 */
public final class RefuseOverwrites extends AbstractFunction1<LogicalPlan, BoxedUnit> {
  private final SparkSession session;

  public RefuseOverwrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    // A statement with several INSERT clauses is a union of them.
    Trees.topmost(plan, node -> !(node instanceof Union)).forEach(this::check);
    return BoxedUnit.UNIT;
  }

  private void check(LogicalPlan plan) {
    // Only an insert into a table has a file index. Spark does not check a save to a path.
    if (plan instanceof InsertIntoHadoopFsRelationCommand insert
        && insert.fileIndex().isDefined()
        && deletesFirst(insert)
        && rootsReadBy(insert.query()).contains(insert.outputPath())) {
      throw refusal(insert.outputPath(), insert.catalogTable());
    }
    if (plan instanceof InsertIntoDataSourceDirCommand insert && insert.overwrite()) {
      checkDirectory(insert.storage(), insert.query());
    }
    // The same statement in one of Hive's formats, whose class may not be installed.
    if (plan.nodeName().equals("InsertIntoHiveDirCommand")) {
      checkDirectory((CatalogStorageFormat) plan.productElement(1), plan.children().head());
    }
    // This is saveAsTable from Spark 4.1. Before, the table is dropped before any rule runs.
    if (plan.nodeName().equals("SaveAsV1TableCommand")
        && plan.productElement(0) instanceof CatalogTable wanted
        && plan.productElement(1) == SaveMode.Overwrite
        && plan.productElement(2) instanceof LogicalPlan query) {
      checkSaveAsTable(wanted.identifier(), query);
    }
    if (plan instanceof ReplaceTable replace
        && replace.name() instanceof ResolvedIdentifier name
        && ResolveSkimTables.isSparksOwn(name.catalog())
        && replace.tableSpec() instanceof TableSpec spec
        && spec.provider().exists("skim"::equalsIgnoreCase)) {
      checkReplace(ResolveSkimTables.v1Name(name.identifier()), spec, replace.tableSchema());
    }
  }

  /**
   * Spark's catalog drops the old table, with any files that it manages, before it tries the new.
   */
  private void checkReplace(TableIdentifier name, TableSpec spec, StructType columns) {
    CatalogTable old = existing(name);
    if (old == null || spec.location().isEmpty()) {
      return;
    }
    SessionState state = session.sessionState();
    Path location =
        new Path(
            CatalogUtils.makeQualifiedDBObjectPath(
                CatalogUtils.stringToURI(spec.location().get()),
                state.conf().warehousePath(),
                state.newHadoopConf()));
    if (old.tableType().equals(CatalogTableType.MANAGED())
        && holdsAny(new Path(old.location()), List.of(location))) {
      throw refusal(location, Option.apply(old));
    }
    // Spark 4 fails on a table that cannot be loaded, or whose columns come in another order.
    if (!session.version().startsWith("3.")) {
      Map<String, String> options = Scala.javaMap(spec.options());
      options.put("path", location.toString());
      StructType found =
          TableResolver.fromOptions(session, options, columns.isEmpty() ? null : columns).schema();
      if (!columns.isEmpty() && !Arrays.equals(found.fieldNames(), columns.fieldNames())) {
        throw new IllegalArgumentException(
            "Cannot replace %s: list its columns as (%s).".formatted(name, found.toDDL()));
      }
    }
  }

  private static void checkDirectory(CatalogStorageFormat storage, LogicalPlan query) {
    Path directory = new Path(storage.locationUri().get());
    if (rootsReadBy(query).contains(directory)) {
      throw refusal(directory, Option.empty());
    }
  }

  private @Nullable CatalogTable existing(TableIdentifier name) {
    SessionCatalog catalog = session.sessionState().catalog();
    return catalog.tableExists(name)
        ? catalog.getTempViewOrPermanentTableMetadata(catalog.qualifyIdentifier(name))
        : null;
  }

  /** The old table is dropped before any of the query runs, so only cached rows outlive it. */
  private void checkSaveAsTable(TableIdentifier name, LogicalPlan query) {
    CatalogTable old = existing(name);
    if (old == null) {
      return;
    }
    LogicalPlan uncached =
        session.sessionState().executePlan(query, CommandExecutionMode.SKIP()).withCachedData();
    LogicalPlan reads = Trees.any(uncached, RefuseOverwrites::isUnfilledCache) ? query : uncached;
    List<Path> roots = new ArrayList<>(rootsReadBy(reads));
    Scala.<LogicalPlan>list(reads.subqueriesAll()).forEach(sub -> roots.addAll(rootsReadBy(sub)));
    if (old.storage().locationUri().exists(uri -> holdsAny(new Path(uri), roots))) {
      throw refusal(new Path(old.location()), Option.apply(old));
    }
  }

  /** Whether a plan is a cached frame whose rows have yet to be read. */
  public static boolean isUnfilledCache(LogicalPlan plan) {
    return plan instanceof InMemoryRelation cached
        && !cached.cacheBuilder().isCachedColumnBuffersLoaded();
  }

  /** Whether a write empties its target first. A dynamic partition overwrite does so last. */
  public static boolean deletesFirst(InsertIntoHadoopFsRelationCommand write) {
    return write.mode() == SaveMode.Overwrite && !write.dynamicPartitionOverwrite();
  }

  /** The root paths of the skim tables in a plan, other than those in its subqueries. */
  public static List<Path> rootsReadBy(LogicalPlan plan) {
    List<Path> roots = new ArrayList<>();
    for (LogicalPlan leaf : Trees.topmost(plan, node -> node.children().isEmpty())) {
      LogicalPlan read = leaf instanceof DataSourceV2ScanRelation scan ? scan.relation() : leaf;
      if (read instanceof DataSourceV2Relation relation
          && relation.table() instanceof SkimTable table) {
        roots.addAll(Scala.list(table.fileIndex().rootPaths()));
      }
    }
    return roots;
  }

  /** Whether any of some qualified paths is a directory itself, or lies under it. */
  public static boolean holdsAny(Path directory, List<Path> paths) {
    return paths.stream()
        .flatMap(path -> Stream.iterate(path, Objects::nonNull, Path::getParent))
        .anyMatch(directory::equals);
  }

  /** Spark's own error, which jobs may catch by its condition. */
  public static RuntimeException refusal(Path target, Option<CatalogTable> table) {
    return Scala.raise(
        table.isDefined()
            ? QueryCompilationErrors.cannotOverwriteTableThatIsBeingReadFromError(
                table.get().identifier())
            : QueryCompilationErrors.cannotOverwritePathBeingReadFromError(
                Storage.display(target)));
  }
}
