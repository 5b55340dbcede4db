package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.catalog.KeptFiles;
import io.skim.spark.internal.table.catalog.SkimRelation;
import io.skim.spark.internal.write.SkimFileFormat;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * A skim table in Spark's catalog is a file relation until the optimizer is nearly done, and only
 * then a DataSourceV2 table. Before Spark 4.1, {@code saveAsTable} looks for that very kind of
 * relation to tell whether the query reads the table that it is about to drop.
 */
public final class SessionRelations {
  private SessionRelations() {}

  /** The file relation for a table that Spark has remembered. */
  static LogicalRelation of(SparkSession session, LogicalRelation v1, SkimRelation remembered) {
    CatalogTable metadata = v1.catalogTable().get();
    return of(session, remembered.files(metadata), metadata, Map.of());
  }

  private static LogicalRelation of(
      SparkSession session, KeptFiles files, CatalogTable metadata, Map<String, String> options) {
    HadoopFsRelation listed = files.table().relation();
    return LogicalRelation$.MODULE$.apply(
        new HadoopFsRelation(
            files,
            listed.partitionSchema(),
            listed.dataSchema(),
            listed.bucketSpec(),
            new SkimFileFormat(),
            Scala.options(options),
            session),
        metadata);
  }

  /** Takes the tables that Spark 4 has loaded itself, once all references to them are resolved. */
  public static final class AsFiles extends Rule<LogicalPlan> {
    private final SparkSession session;

    public AsFiles(SparkSession session) {
      this.session = session;
    }

    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!(plan instanceof DataSourceV2Relation v2
          && v2.table() instanceof SkimTable table
          && v2.catalog().exists(SessionTables::isSparksOwn)
          && v2.identifier().isDefined())) {
        return plan.analyzed() ? plan : Trees.mapChildren(plan, this::apply);
      }
      // Spark would ask for the table anew in each statement, which would list it each time.
      CatalogTable metadata = SessionTables.metadata(session, v2.identifier().get());
      SkimRelation relation = new SkimRelation(session, table);
      Spark40.remember(session.sessionState().catalog(), metadata, relation);
      LogicalPlan files =
          CaseClasses.with(
              of(session, relation.files(metadata), metadata, v2.options().asCaseSensitiveMap()),
              "output",
              v2.output());
      files.copyTagsFrom(plan);
      return files;
    }
  }

  /** Makes them tables again, just before their scans are planned. */
  public static final class AsTables extends Rule<LogicalPlan> {
    @Override
    public LogicalPlan apply(LogicalPlan plan) {
      if (!(plan instanceof LogicalRelation v1
          && v1.relation() instanceof HadoopFsRelation relation
          && relation.location() instanceof KeptFiles files)) {
        return Trees.mapChildren(plan, this::apply);
      }
      return CaseClasses.construct(
          DataSourceV2Relation.class,
          files.current(),
          v1.output(),
          Option.empty(),
          Option.empty(),
          new CaseInsensitiveStringMap(Scala.asGiven(relation.options())));
    }
  }
}
