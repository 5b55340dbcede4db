package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.table.WrittenFiles;
import io.skim.spark.internal.write.SkimFileFormat;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SaveMode;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.InsertIntoHadoopFsRelationCommand;
import scala.Option;

/** Gives Spark's write command what it gets from the metastore for a Parquet table. */
public final class CompleteWrites extends Rule<LogicalPlan> {
  private final SparkSession session;

  public CompleteWrites(SparkSession session) {
    this.session = session;
  }

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    if (!(plan instanceof InsertIntoHadoopFsRelationCommand write
        && write.fileFormat() instanceof SkimFileFormat)) {
      return plan.analyzed() ? plan : Trees.mapChildren(plan, this::apply);
    }
    Map<String, String> options = Scala.asGiven(write.options());
    FileIndex known = Scala.orNull(write.fileIndex());
    LogicalPlan complete = plan;
    if (!(known instanceof WrittenFiles)) {
      FileIndex files = new WrittenFiles(session, write.outputPath(), options, known);
      complete = CaseClasses.with(write, "fileIndex", Option.apply(files));
    } else if (write.ifPartitionNotExists()) {
      Path partition = RefuseOverwrites.deleted(session, write);
      if (WriteTarget.of(session, partition, options).isOccupied()) {
        complete = CaseClasses.with(write, "mode", SaveMode.Ignore);
      }
    }
    complete.copyTagsFrom(plan);
    return complete;
  }
}
