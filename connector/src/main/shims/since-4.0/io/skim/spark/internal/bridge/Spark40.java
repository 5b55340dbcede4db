package io.skim.spark.internal.bridge;

import java.util.List;
import java.util.Optional;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.QualifiedTableName;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.SessionCatalog;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.ClusterByTransform;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.datasources.PushVariantIntoScan$;
import org.apache.spark.sql.execution.dynamicpruning.PartitionPruning$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.sources.BaseRelation;
import scala.Function1;
import scala.Option;

/** What Spark 4.0 changed, as it has been since. */
public final class Spark40 {
  private Spark40() {}

  /** Whether Spark's decoder reads a stored number as a wider type, such as an INT as a BIGINT. */
  public static boolean widensTypes() {
    return true;
  }

  public static LogicalRelation relation(HadoopFsRelation files, List<AttributeReference> output) {
    return new LogicalRelation(files, Scala.seq(output), Option.empty(), false, Option.empty());
  }

  /** Has the session read a table through a relation from now on, until it is refreshed. */
  public static void remember(SessionCatalog catalog, CatalogTable table, BaseRelation relation) {
    TableIdentifier name = table.identifier();
    catalog.cacheTable(
        new QualifiedTableName(name.catalog().get(), table.database(), name.table()),
        LogicalRelation$.MODULE$.apply(relation, table));
  }

  /** Whether Spark's catalog asks a table's provider for the table, as a save to a path does. */
  public static boolean catalogAsksProviders() {
    return true;
  }

  /** The transform of a CLUSTER BY with some paths, if there are any. */
  public static List<Transform> clusterBy(List<List<String>> paths) {
    List<FieldReference> columns =
        paths.stream().map(path -> new FieldReference(Scala.seq(path))).toList();
    return paths.isEmpty() ? List.of() : List.of(new ClusterByTransform(Scala.seq(columns)));
  }

  /** The columns of an ALTER TABLE ... CLUSTER BY, if the change is one. */
  public static Optional<NamedReference[]> clusterBy(TableChange change) {
    return change instanceof TableChange.ClusterBy clusterBy
        ? Optional.of(clusterBy.clusteringColumns())
        : Optional.empty();
  }

  /** Adds a rule that sees a statement before Spark looks up its tables. */
  public static void injectBeforeResolution(
      SparkSessionExtensions extensions, Function1<SparkSession, Rule<LogicalPlan>> rule) {
    extensions.injectHintResolutionRule(rule);
  }

  /** Turns reads of a variant's fields into reads of a struct, as Spark does for Parquet. */
  public static LogicalPlan pushVariants(LogicalPlan plan) {
    return PushVariantIntoScan$.MODULE$.apply(plan);
  }

  /** The side that a broadcast hash join would build on. */
  public static Option<BuildSide> broadcastSide(Join join, boolean hintOnly, SQLConf conf) {
    return PartitionPruning$.MODULE$.getBroadcastBuildSide(join, hintOnly, conf);
  }

  /** How a DynamicPruningSubquery names the join key that it prunes by. */
  public static Object pruningKey(int index) {
    return Scala.seq(List.of(index));
  }
}
