package io.skim.spark.internal.bridge;

import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.catalyst.plans.logical.AnalysisHelper$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.columnar.InMemoryRelation;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.internal.SessionState;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.storage.StorageLevel;
import scala.Option;

/**
 * Tells when Spark has written to a location, or {@code refreshByPath} has named it.
 *
 * <p>Spark tells only its cache of this, which then builds each cached frame over that path anew.
 * So the watch caches a frame over the location, and sees whether its entry is still the same. The
 * frame is never listed or run, and all watches of a location share one entry.
 */
public final class PathWatch {
  private final Dataset<Row> frame;
  private Object entry;

  public PathWatch(SparkSession session, String location) {
    StructType none = new StructType();
    CatalogTable table =
        CaseClasses.construct(
            CatalogTable.class,
            new TableIdentifier(location, Option.apply("skim")),
            CatalogTableType.EXTERNAL(),
            DataSource.buildStorageFormatFromOptions(Scala.options(Map.of("path", location))),
            none);
    // This is the one file index of Spark's that lists nothing until a query runs.
    FileIndex unlisted = new CatalogFileIndex(session, table, 0);
    HadoopFsRelation relation =
        new HadoopFsRelation(
            unlisted,
            none,
            none,
            Option.empty(),
            // Any format serves whose instances are equal, so that the watches share an entry.
            new JsonFileFormat(),
            Scala.options(Map.of()),
            session);
    this.frame = session.baseRelationToDataFrame(relation);
    this.entry = entry();
  }

  /** Whether the files may have changed since the last call. Clearing Spark's cache counts too. */
  @SuppressWarnings("ReferenceEquality") // an entry that is built anew may equal the old
  public boolean fired() {
    Object before = entry;
    entry = entry();
    return entry != before;
  }

  /** Makes every watch of the location fire. */
  public void fire() {
    frame.unpersist();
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
}
