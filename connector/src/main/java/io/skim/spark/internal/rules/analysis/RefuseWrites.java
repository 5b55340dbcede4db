package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.Reads;
import io.skim.spark.internal.write.ClusterColumns;
import io.skim.spark.internal.write.SkimFileFormat;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.WithCTE;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import scala.Option;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Fails a write through skim that would lose rows or spoil a table, before it touches anything. */
public final class RefuseWrites extends AbstractFunction1<LogicalPlan, BoxedUnit> {
  private static final Logger LOG = LoggerFactory.getLogger(RefuseWrites.class);

  private final SparkSession session;

  public RefuseWrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public BoxedUnit apply(LogicalPlan plan) {
    // A statement with several INSERT clauses is a union of them.
    for (LogicalPlan statement :
        Trees.topmost(plan, node -> !(node instanceof Union || node instanceof WithCTE))) {
      if (statement instanceof InsertIntoHadoopFsRelationCommand write
          && write.fileFormat() instanceof SkimFileFormat) {
        check(write);
        warnOfPassword(write.outputPath());
      }
    }
    return BoxedUnit.UNIT;
  }

  /** Spark's writer and Hadoop's committer print the very path that they write to. */
  private static void warnOfPassword(Path target) {
    String shown = Storage.display(target);
    if (!shown.equals(target.toString())) {
      LOG.warn(
          "The URI of {} holds a password, which Spark shows in the plan of a write, and Hadoop in its log."
              + " Give it in the Hadoop configuration instead.",
          shown);
    }
  }

  private void check(InsertIntoHadoopFsRelationCommand write) {
    Map<String, String> options = Scala.asGiven(write.options());
    ClusterColumns.of(options)
        .resolve(
            Scala.list(write.outputColumns()),
            Scala.<Attribute>list(write.partitionColumns()).stream().map(Attribute::name).toList(),
            write.bucketSpec().isDefined());
    WriteTarget target = WriteTarget.of(session, write.outputPath(), options);
    if ((write.mode() == SaveMode.Ignore || write.mode() == SaveMode.ErrorIfExists)
        && target.exists()) {
      return;
    }
    boolean deletesFirst = RefuseOverwrites.deletesFirst(write);
    target.refuseForeign();
    target.refuseSink(deletesFirst && write.staticPartitions().isEmpty());
    if (deletesFirst) {
      Path deleted = RefuseOverwrites.deleted(session, write);
      if (Reads.reaches(session, write.query(), deleted)) {
        throw RefuseOverwrites.refusal(deleted, write.catalogTable());
      }
      WriteTarget.of(session, deleted, options).refuseForeignBelow();
    }
  }

  /**
   * Checks a CREATE or REPLACE TABLE AS SELECT, which empties the new table's location.
   *
   * @param replaced the location of the table that has the name now, or null
   * @param overwrites whether the user has asked to overwrite that very path
   */
  static void checkNewTable(
      SparkSession session,
      WriteTarget target,
      @Nullable Path replaced,
      boolean overwrites,
      LogicalPlan query) {
    if (replaced != null && Reads.holdsAny(replaced, Reads.roots(query))) {
      throw RefuseOverwrites.refusal(replaced, Option.empty());
    }
    if (!overwrites
        && !target.directory().equals(replaced)
        && !session.sessionState().conf().allowNonEmptyLocationInCTAS()
        && target.isOccupied()) {
      throw Scala.raise(
          QueryCompilationErrors.createTableAsSelectWithNonEmptyDirectoryError(
              Storage.display(target.directory())));
    }
    if (Reads.reaches(session, query, target.directory())) {
      throw RefuseOverwrites.refusal(target.directory(), Option.empty());
    }
  }
}
