package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.Declaration;
import io.skim.spark.internal.table.Reads;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableFiles;
import io.skim.spark.internal.table.catalog.SkimRelation;
import io.skim.spark.internal.table.catalog.StagedEntry;
import io.skim.spark.internal.write.ClusterColumns;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.logical.AppendData;
import org.apache.spark.sql.catalyst.plans.logical.InsertIntoStatement;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.OverwriteByExpression;
import org.apache.spark.sql.catalyst.plans.logical.OverwritePartitionsDynamic;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.V2WriteCommand;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.CreateTable;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.jspecify.annotations.Nullable;

/**
 * Makes each write to a skim table, by whatever name and call, an insert into a file relation. From
 * there on Spark resolves, checks and runs it as it does for a Parquet table.
 */
public final class ResolveWrites extends Rule<LogicalPlan> {
  private static final String OVERWRITE_MODE = "partitionOverwriteMode";

  private final SparkSession session;

  public ResolveWrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (plan.analyzed()) {
      return plan;
    }
    LogicalPlan insert = null;
    if (plan instanceof InsertIntoStatement statement) {
      insert = retarget(statement);
    } else if (plan instanceof V2WriteCommand write
        && write.table() instanceof DataSourceV2Relation relation
        && (relation.table() instanceof SkimTable || relation.table() instanceof StagedEntry)) {
      insert = plan.resolved() ? fromV2(write, relation) : null;
    } else if (plan instanceof CreateTable create
        && create.mode() == SaveMode.Append
        && create.query().exists(LogicalPlan::resolved)) {
      insert = fromSaveAsTable(create.tableDesc(), create.query().get());
    }
    return insert == null ? Trees.mapChildren(plan, this::apply) : insert;
  }

  private @Nullable LogicalPlan retarget(InsertIntoStatement insert) {
    SkimTable table = Reads.table(insert.table());
    CatalogTable metadata = null;
    Map<String, String> given = Map.of();
    if (insert.table() instanceof DataSourceV2Relation v2) {
      given = v2.options().asCaseSensitiveMap();
    } else if (insert.table() instanceof LogicalRelation v1) {
      metadata = Scala.orNull(v1.catalogTable());
      if (v1.relation() instanceof SkimRelation remembered && metadata != null) {
        table = remembered.files(metadata).table();
      } else if (v1.relation() instanceof HadoopFsRelation files
          && files.location() instanceof TableFiles) {
        given = Scala.asGiven(files.options());
      }
    }
    return table == null
        ? null
        : CaseClasses.with(
            insert, "table", relation(table.target(options(table, metadata, given)), metadata));
  }

  private @Nullable LogicalPlan fromV2(V2WriteCommand write, DataSourceV2Relation relation) {
    Map<String, String> given = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (write instanceof AppendData append) {
      given.putAll(Scala.asGiven(append.writeOptions()));
    } else if (write instanceof OverwritePartitionsDynamic overwrite) {
      given.putAll(Scala.asGiven(overwrite.writeOptions()));
    } else if (write instanceof OverwriteByExpression overwrite) {
      given.putAll(Scala.asGiven(overwrite.writeOptions()));
      if (!overwrite.deleteExpr().equals(Literal.TrueLiteral())) {
        throw new UnsupportedOperationException(
            "Cannot overwrite %s by a condition. Use overwritePartitions(), or INSERT OVERWRITE with PARTITION."
                .formatted(relation.table().name()));
      }
    } else {
      return null;
    }
    if (relation.table() instanceof StagedEntry staged) {
      return insert(newTarget(staged, given, write.query()), write, true);
    }
    // This is insertInto, whose options Spark drops for a table of its catalog that it has cached.
    if (!write.isByName() && relation.catalog().exists(SessionTables::isSparksOwn)) {
      given.clear();
    }
    if (write instanceof OverwritePartitionsDynamic) {
      given.put(OVERWRITE_MODE, "dynamic");
    } else if (write.isByName()) {
      given.putIfAbsent(OVERWRITE_MODE, "static");
    }
    SkimTable table = (SkimTable) relation.table();
    HadoopFsRelation target = table.target(options(table, null, given));
    checkPath(table, target, given.get("path"));
    return insert(target, write, !(write instanceof AppendData));
  }

  /** The target of CREATE or REPLACE TABLE AS SELECT in a SkimCatalog, which will be emptied. */
  private HadoopFsRelation newTarget(
      StagedEntry staged, Map<String, String> given, LogicalPlan query) {
    Map<String, String> options = options(staged.table(), null, given);
    // Only saveAsTable gives the location as an option of the write.
    boolean savesToPath = staged.replaces() && given.containsKey("path");
    if (!savesToPath) {
      options.put(OVERWRITE_MODE, "static");
    }
    HadoopFsRelation target = staged.table().newTarget(options);
    checkPath(staged.table(), target, given.get("path"));
    RefuseWrites.checkNewTable(
        session,
        WriteTarget.of(session, target.location().rootPaths().head(), options),
        staged.replaced() == null
            ? null
            : WriteTarget.of(session, new Path(staged.replaced()), options).directory(),
        savesToPath,
        query);
    return target;
  }

  /** Spark has matched the query's columns with the table's. Its writer wants partitions last. */
  private static LogicalPlan insert(
      HadoopFsRelation target, V2WriteCommand write, boolean overwrite) {
    List<String> names = List.of(((LogicalPlan) write.table()).schema().fieldNames());
    List<Attribute> columns = Scala.list(write.query().output());
    List<Attribute> ordered =
        Arrays.stream(target.schema().fieldNames())
            .map(name -> columns.get(names.indexOf(name)))
            .toList();
    return insert(
        relation(target, null), new Project(Scala.seq(ordered), write.query()), overwrite, false);
  }

  private static LogicalPlan insert(
      LogicalPlan target, LogicalPlan query, boolean overwrite, boolean byName) {
    return CaseClasses.construct(
        InsertIntoStatement.class,
        target,
        Scala.map(Map.of()),
        Scala.nil(),
        query,
        overwrite,
        false,
        byName);
  }

  /**
   * An append by {@code saveAsTable}. Spark's own would go by the partition columns in its catalog,
   * which may have none of those that the directories have.
   */
  private @Nullable LogicalPlan fromSaveAsTable(CatalogTable wanted, LogicalPlan query) {
    CatalogTable metadata =
        SessionTables.isSkim(wanted) || wanted.provider().exists("parquet"::equalsIgnoreCase)
            ? SessionTables.skim(session, wanted.identifier())
            : null;
    if (metadata == null) {
      return null;
    }
    SkimTable table = SessionTables.load(session, metadata);
    Map<String, String> given = Scala.javaMap(wanted.storage().properties());
    given.putAll(ClusterColumns.among(Scala.javaMap(wanted.properties())));
    HadoopFsRelation target = table.target(options(table, metadata, given));
    checkPath(table, target, Scala.orNull(wanted.storage().locationUri().map(Path::new)));
    Declaration asked = Declaration.of(wanted);
    List<String> partitions = List.of(target.partitionSchema().fieldNames());
    if (!asked.partitionColumns().isEmpty() && differ(asked.partitionColumns(), partitions)) {
      throw mismatch(table, "partitions are " + partitions, asked.partitionColumns());
    }
    if (asked.buckets() != null && differ(wanted.bucketSpec(), target.bucketSpec())) {
      throw mismatch(
          table,
          "buckets are " + Objects.toString(Scala.orNull(target.bucketSpec()), "none"),
          asked.buckets());
    }
    if (query.output().size() != target.schema().size()) {
      throw Scala.raise(
          QueryCompilationErrors.mismatchedTableColumnNumberError(
              metadata.qualifiedName(),
              CaseClasses.with(metadata, "schema", target.schema()),
              query));
    }
    return insert(relation(target, metadata), query, false, true);
  }

  private static boolean differ(Object one, Object other) {
    return !one.toString().equalsIgnoreCase(other.toString());
  }

  private void checkPath(SkimTable table, HadoopFsRelation target, @Nullable Object asked) {
    Path root = target.location().rootPaths().head();
    if (asked != null
        && !WriteTarget.of(session, new Path(asked.toString()), Scala.asGiven(target.options()))
            .directory()
            .equals(root)) {
      throw mismatch(table, "location is " + Storage.display(root), Storage.display(asked));
    }
  }

  private static IllegalArgumentException mismatch(SkimTable table, String own, Object asked) {
    return new IllegalArgumentException(
        "Cannot write to %s: its %s, not %s.".formatted(table.name(), own, asked));
  }

  /** The options of a write: the table's, how its catalog says to cluster it, and those given. */
  private static Map<String, String> options(
      SkimTable table, @Nullable CatalogTable metadata, Map<String, String> given) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(table.options());
    if (metadata != null) {
      // They are the table's options too, but ALTER TABLE changes only its properties.
      ClusterColumns.among(options).keySet().forEach(options::remove);
      options.putAll(ClusterColumns.among(Scala.javaMap(metadata.properties())));
    }
    options.putAll(ClusterColumns.among(table.properties()));
    options.putAll(given);
    options.remove("path");
    return options;
  }

  private static LogicalPlan relation(HadoopFsRelation target, @Nullable CatalogTable metadata) {
    // The directories say which partitions there are, and where.
    return metadata == null
        ? LogicalRelation$.MODULE$.apply(target, false)
        : LogicalRelation$.MODULE$.apply(
            target, CaseClasses.with(metadata, "tracksPartitionsInCatalog", false));
  }
}
