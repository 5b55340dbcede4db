package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.index.IndexDirectory;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.UnresolvedRelation;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.SubqueryAlias;
import org.apache.spark.sql.execution.datasources.CatalogFileIndex;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** Spark's own Parquet relations, as tables that skim reads under {@code replaceParquet}. */
public final class ParquetRelations {
  private ParquetRelations() {}

  /** Whether a relation is of Parquet files, and skim has been asked to read it. */
  public static boolean isWanted(LogicalRelation relation) {
    return relation.relation() instanceof HadoopFsRelation files
        && files.fileFormat() instanceof ParquetFileFormat
        && Settings.isOn(Setting.REPLACE_PARQUET, SQLConf.get(), Settings.options(files));
  }

  /** Why only another project's code can tell the relation's rows, or null if it is plain. */
  public static @Nullable String foreignPart(HadoopFsRelation files) {
    FileIndex fileIndex = files.location();
    if (!files.fileFormat().getClass().equals(ParquetFileFormat.class)) {
      return "it is read by " + files.fileFormat().getClass().getName();
    }
    // Another project's file index may skip files by the filters that it is given, or hide some.
    if (!(fileIndex instanceof PartitioningAwareFileIndex || fileIndex instanceof CatalogFileIndex)
        || !fileIndex.getClass().getName().startsWith("org.apache.spark.sql.execution.")) {
      return "it is listed by " + fileIndex.getClass().getName();
    }
    return null;
  }

  /** The table that skim reads for a name, if that stands for a whole Parquet relation. */
  public static @Nullable SkimTable named(SparkSession session, List<String> name) {
    LogicalRelation relation = relation(session, name);
    return relation == null ? null : table(relation);
  }

  /** As {@link #named}, but nothing is listed yet. */
  public static @Nullable LogicalRelation relation(SparkSession session, List<String> name) {
    LogicalPlan plan =
        session
            .sessionState()
            .analyzer()
            .execute(
                new UnresolvedRelation(Scala.seq(name), CaseInsensitiveStringMap.empty(), false));
    while (plan instanceof SubqueryAlias
        || plan instanceof org.apache.spark.sql.catalyst.plans.logical.View) {
      plan = plan.children().head();
    }
    return plan instanceof LogicalRelation relation
            && !relation.isStreaming()
            && isWanted(relation)
            && foreignPart((HadoopFsRelation) relation.relation()) == null
        ? relation
        : null;
  }

  /** The table of the relation's files, with those of a metastore table listed. */
  public static SkimTable table(LogicalRelation relation) {
    HadoopFsRelation files = (HadoopFsRelation) relation.relation();
    FileIndex fileIndex =
        files.location() instanceof CatalogFileIndex metastore
            ? metastore.filterPartitions(Scala.nil())
            : files.location();
    CatalogTable table = Scala.orNull(relation.catalogTable());
    // A partitioned table's roots are by now its partitions, but its index is found by its
    // location.
    Map<String, String> root =
        table == null || table.storage().locationUri().isEmpty()
            ? Map.of()
            : Map.of(IndexDirectory.TABLE_ROOT, new Path(table.location()).toString());
    return TableResolver.fromRelation(SkimTable.withOptions(files, fileIndex, root));
  }
}
