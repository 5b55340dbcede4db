package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.Reads;
import io.skim.spark.internal.write.SkimFileFormat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogStorageFormat;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.command.InsertIntoDataSourceDirCommand;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.apache.spark.sql.execution.datasources.PartitioningUtils;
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
    // RefuseWrites checks those through skim.
    if (plan instanceof InsertIntoHadoopFsRelationCommand insert
        && !(insert.fileFormat() instanceof SkimFileFormat)
        && insert.fileIndex().isDefined()
        && deletesFirst(insert)
        && Reads.skimRoots(insert.query()).contains(insert.outputPath())) {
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
  }

  private static void checkDirectory(CatalogStorageFormat storage, LogicalPlan query) {
    Path directory = new Path(storage.locationUri().get());
    if (Reads.skimRoots(query).contains(directory)) {
      throw refusal(directory, Option.empty());
    }
  }

  /** The old table is dropped before any of the query runs, so only cached rows outlive it. */
  private void checkSaveAsTable(TableIdentifier name, LogicalPlan query) {
    CatalogTable old = SessionTables.existing(session, name);
    if (old == null) {
      return;
    }
    LogicalPlan reads = Reads.pastCache(session, query);
    List<Path> roots = new ArrayList<>(Reads.skimRoots(reads));
    Scala.<LogicalPlan>list(reads.subqueriesAll())
        .forEach(sub -> roots.addAll(Reads.skimRoots(sub)));
    if (old.storage().locationUri().exists(uri -> Reads.holdsAny(new Path(uri), roots))) {
      throw refusal(new Path(old.location()), Option.apply(old));
    }
  }

  /** Whether a write empties its target first. A dynamic partition overwrite does so last. */
  public static boolean deletesFirst(InsertIntoHadoopFsRelationCommand write) {
    return write.mode() == SaveMode.Overwrite && !write.dynamicPartitionOverwrite();
  }

  /** The directory that a write empties: its target, or the partition that it names. */
  public static Path deleted(SparkSession session, InsertIntoHadoopFsRelationCommand write) {
    List<Attribute> named =
        Scala.<Attribute>list(write.partitionColumns()).subList(0, write.staticPartitions().size());
    String partition =
        PartitioningUtils.getPathFragment(write.staticPartitions(), Scala.seq(named));
    Path target = named.isEmpty() ? write.outputPath() : new Path(write.outputPath(), partition);
    try {
      return target
          .getFileSystem(session.sessionState().newHadoopConfWithOptions(write.options()))
          .makeQualified(target);
    } catch (IOException e) {
      throw Scala.raise(e);
    }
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
