package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.table.ParquetRelations;
import io.skim.spark.internal.table.SkimTable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.SchemaPruning$;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2ScanRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import scala.Option;

/**
 * The door of the session rules: makes each skim table a {@link RuledScan}, just before Spark's own
 * pushdown would reach it. Spark's rules that prune nested fields and estimate sizes know only its
 * own file relation, so they are run on one that stands in for the table. Real Parquet relations go
 * the same way if {@link ParquetReplacement} accepts them.
 */
public final class TakeOverScans extends Rule<LogicalPlan> {
  private final ParquetReplacement replacement = new ParquetReplacement();

  @Override
  public LogicalPlan apply(LogicalPlan plan) {
    return takeOver(plan, plan.isStreaming());
  }

  private LogicalPlan takeOver(LogicalPlan plan, boolean streaming) {
    LogicalPlan bottom = plan;
    while (bottom instanceof Project || bottom instanceof Filter) {
      bottom = bottom.children().head();
    }
    if (bottom instanceof LogicalRelation parquet && replacement.accepts(parquet, streaming)) {
      return Trees.up(
          ParquetReplacement.prunePartitions(prune(plan)),
          node -> node instanceof LogicalRelation files ? replace(files) : node);
    }
    if (!(bottom instanceof DataSourceV2Relation relation
        && relation.table() instanceof SkimTable table)) {
      return Trees.mapChildren(plan, child -> takeOver(child, streaming));
    }
    HadoopFsRelation files = table.relation(relation.options());
    if (!new Settings(SQLConf.get(), new CaseInsensitiveStringMap(Scala.javaMap(files.options())))
        .isOn(Setting.RULES)) {
      return plan;
    }
    LogicalPlan posing =
        Trees.up(plan, node -> node instanceof DataSourceV2Relation ? pose(relation, files) : node);
    return Trees.up(
        prune(posing),
        node ->
            node instanceof LogicalRelation pruned
                ? scan(pruned, table.scanned((HadoopFsRelation) pruned.relation()), relation)
                : node);
  }

  private static LogicalPlan prune(LogicalPlan plan) {
    return Spark40.pushVariants(SchemaPruning$.MODULE$.apply(plan));
  }

  private static LogicalPlan replace(LogicalRelation files) {
    SkimTable table = ParquetRelations.table(files);
    return scan(
        files,
        table.scanned(table.relation()),
        DataSourceV2Relation.create(table, Option.empty(), Option.empty()));
  }

  private static LogicalPlan pose(DataSourceV2Relation relation, HadoopFsRelation files) {
    List<AttributeReference> output = new ArrayList<>();
    for (AttributeReference column : Scala.<AttributeReference>list(relation.output())) {
      boolean stored = files.schema().getFieldIndex(column.name()).isDefined();
      output.add(
          stored
              ? column
              : files
                  .fileFormat()
                  .createFileMetadataCol()
                  .withName(column.name())
                  .withExprId(column.exprId()));
    }
    return Spark40.relation(files, output);
  }

  private static LogicalPlan scan(
      LogicalRelation files, ScannedTable table, DataSourceV2Relation relation) {
    RuledScan scan = RuledScan.of(table.named(name(relation)), files);
    // Without attributes of its own, which would make equal scans differ on some Spark lines.
    DataSourceV2Relation bare =
        CaseClasses.construct(
            DataSourceV2Relation.class,
            relation.table(),
            Scala.nil(),
            relation.catalog(),
            relation.identifier(),
            relation.options());
    return CaseClasses.construct(DataSourceV2ScanRelation.class, bare, scan, files.output());
  }

  /** The parts of the relation's name in a catalog, or none. */
  private static List<String> name(DataSourceV2Relation relation) {
    List<String> parts = new ArrayList<>();
    if (relation.catalog().isDefined() && relation.identifier().isDefined()) {
      parts.add(relation.catalog().get().name());
      parts.addAll(List.of(relation.identifier().get().namespace()));
      parts.add(relation.identifier().get().name());
    }
    return parts;
  }
}
