package io.skim.spark.internal.rules.runtime.comet;

import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.plan.HandOver;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.datasources.FileSourceStrategy$;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * Hands files over to Comet's reader, as a file scan of Spark's beside skim's scan of the rest. It
 * runs as a stage is created, when join keys are there, and so never for EXPLAIN.
 */
public final class HandOverFiles extends Rule<SparkPlan> {
  private static final String KEPT = "skim reads, not Comet: ";

  private final SparkSession session;

  public HandOverFiles(SparkSession session) {
    this.session = session;
  }

  @Override
  public SparkPlan apply(SparkPlan plan) {
    Comet comet = Comet.of(session);
    // The stage's own exchange is above the plan.
    return comet == null ? plan : visit(plan, true, comet);
  }

  private SparkPlan visit(SparkPlan node, boolean feedsComet, Comet comet) {
    if (Comet.isTransition(node) && node.children().head() instanceof SkimScanExec scan) {
      SparkPlan divided = feedsComet ? divide(scan, comet) : null;
      return divided == null ? node : divided;
    }
    return Trees.mapChildren(node, child -> visit(child, Comet.owns(node), comet));
  }

  /** Comet's union of the two readers, or null if skim keeps every file. */
  private @Nullable SparkPlan divide(SkimScanExec scan, Comet comet) {
    if (!scan.spec().work().handedOver().isEmpty()) {
      return null;
    }
    ScannedTable table = scan.table();
    HandOver chosen = HandOver.of(table.listing(), table.options(), table::facts, scan.spec());
    BitSet files = chosen.files();
    if (files.isEmpty()) {
      scan.remark(KEPT + chosen.obstacle());
      return null;
    }
    SkimScanExec rest = scan.without(files);
    StandIns standIns = new StandIns();
    SparkPlan both =
        standIns.convert(
            new UnionExec(Scala.seq(List.of(standIns.of(rest), fileScan(scan, files)))), comet);
    if (!Comet.owns(both) || Trees.any(both, FileSourceScanExec.class::isInstance)) {
      scan.remark(KEPT + "its reader does not take these columns, this store or these settings");
      return null;
    }
    rest.remark("Comet reads %d of the files".formatted(files.cardinality()));
    if (chosen.obstacle() != null) {
      rest.remark("skim reads the rest: " + chosen.obstacle());
    }
    return both;
  }

  /** It has no filter, so Comet has no use for statistics that skim may not trust. */
  private SparkPlan fileScan(SkimScanExec scan, BitSet files) {
    ReadSchema schema = scan.spec().schema();
    HadoopFsRelation table = scan.table().relation();
    HadoopFsRelation chosen =
        new HadoopFsRelation(
            new ChosenFiles(session, table.location(), scan.table().listing(), files),
            schema.partitions(),
            schema.data(),
            Option.empty(),
            new ParquetFileFormat(),
            table.options(),
            session);
    return FileSourceStrategy$.MODULE$.apply(LogicalRelation$.MODULE$.apply(chosen, false)).head();
  }
}
