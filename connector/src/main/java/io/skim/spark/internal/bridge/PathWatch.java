package io.skim.spark.internal.bridge;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.execution.datasources.text.TextFileFormat;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import scala.Option;

/**
 * Tells when Spark has written to some paths, or {@code refreshByPath} has named them.
 *
 * <p>Spark tells only its cache of this, which then builds each cached frame over those paths anew.
 * So the watch caches a frame that has the paths and no files, and sees whether its entry is still
 * the same. The frame is never run, and all watches of the same paths share one entry.
 */
public final class PathWatch {
  private static final StructType NO_COLUMNS = new StructType();

  private final Dataset<Row> frame;
  private Object entry;

  public PathWatch(SparkSession session, List<Path> paths) {
    HadoopFsRelation relation =
        new HadoopFsRelation(
            new NoFiles(paths),
            NO_COLUMNS,
            NO_COLUMNS,
            Option.empty(),
            new TextFileFormat(),
            Scala.options(Map.of()),
            session);
    this.frame = session.baseRelationToDataFrame(relation);
    this.entry = entry();
  }

  /** Whether the paths may have changed since the last call. Clearing Spark's cache counts too. */
  @SuppressWarnings("ReferenceEquality") // an entry that is built anew may equal the old
  public boolean fired() {
    Object before = entry;
    entry = entry();
    return entry != before;
  }

  private Object entry() {
    // Tables are looked up during analysis, where Spark's test mode forbids planning otherwise.
    return AnalysisHelper$.MODULE$.allowInvokingTransformsInAnalyzer(
        () -> {
          if (frame.storageLevel().equals(StorageLevel.NONE())) {
            frame.persist();
          }
          SessionState state = frame.sparkSession().sessionState();
          LogicalPlan cached =
              state
                  .executePlan(frame.queryExecution().analyzed(), CommandExecutionMode.SKIP())
                  .withCachedData();
          return cached instanceof InMemoryRelation found ? found.cacheBuilder() : new Object();
        });
  }

  /** {@code listFiles} has Scala 2.12's signature, and then Scala 2.13's. */
  @SuppressWarnings({"MissingOverride", "UnusedMethod", "UnusedVariable"})
  private record NoFiles(List<Path> paths) implements FileIndex {
    @Override
    public scala.collection.immutable.List<Path> rootPaths() {
      return Scala.seq(paths);
    }

    public scala.collection.Seq<PartitionDirectory> listFiles(
        scala.collection.Seq<Expression> partitions, scala.collection.Seq<Expression> data) {
      return Scala.nil();
    }

    public scala.collection.immutable.Seq<PartitionDirectory> listFiles(
        scala.collection.immutable.Seq<Expression> partitions,
        scala.collection.immutable.Seq<Expression> data) {
      return Scala.nil();
    }

    @Override
    public String[] inputFiles() {
      return new String[0];
    }

    @Override
    public void refresh() {}

    @Override
    public long sizeInBytes() {
      return 0;
    }

    @Override
    public StructType partitionSchema() {
      return NO_COLUMNS;
    }
  }
}
