package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.List;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Statistics;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.LimitExec;
import org.apache.spark.sql.execution.LocalTableScanExec;
import org.apache.spark.sql.execution.SampleExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.TakeOrderedAndProjectExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;

/**
 * A guess at how many rows a plan reads, which also bounds the keys that it has. Spark's own
 * estimates do not serve: they multiply the sides of a join.
 *
 * @param rows those of its tables, and of the stages that have run in place of theirs
 * @param known false if some table, such as an RDD, has no size and is not counted
 * @param filtered whether it has something that may leave few of a table's keys
 */
record Volume(double rows, boolean known, boolean filtered) {
  /** How much smaller a row is in a file than Spark takes it to be in memory. */
  private static final int COMPRESSION = 4;

  static Volume of(SparkPlan node) {
    SparkPlan plan = Comet.asSpark(node);
    List<SparkPlan> inputs = Inputs.of(plan);
    if (inputs.isEmpty()) {
      return ofLeaf(plan);
    }
    double rows = 0;
    boolean known = true;
    boolean filtered =
        plan instanceof LimitExec
            || plan instanceof TakeOrderedAndProjectExec
            || plan instanceof SampleExec
            || (plan instanceof AwaitKeysExec wait && of(wait.side()).filtered)
            || (plan instanceof InMemoryTableScanExec cached
                && cached.predicates().exists(Selectivity::isSelective))
            || (plan instanceof FilterExec filter && Selectivity.isSelective(filter.condition()));
    for (SparkPlan input : inputs) {
      Volume part = of(input);
      rows += part.rows;
      known &= part.known;
      filtered |= part.filtered;
    }
    scala.math.BigInt counted =
        plan instanceof QueryStageExec stage && stage.isMaterialized()
            ? Scala.orNull(stage.getRuntimeStatistics().rowCount())
            : null;
    return counted == null
        ? new Volume(rows, known, filtered)
        : new Volume(counted.doubleValue(), true, filtered);
  }

  private static Volume ofLeaf(SparkPlan leaf) {
    if (leaf instanceof SkimScanExec scan) {
      return new Volume(
          ScanSize.ofAny(scan).rows(),
          true,
          scan.spec().filters().stream().anyMatch(Selectivity::isSelective));
    } else if (leaf instanceof LocalTableScanExec list) {
      return new Volume(list.rows().size(), true, true);
    }
    LogicalPlan read = Scala.orNull(leaf.logicalLink());
    if (read == null) {
      return new Volume(0, false, true);
    }
    boolean filtered =
        Trees.any(
            read,
            node -> node instanceof Filter filter && Selectivity.isSelective(filter.condition()));
    LogicalPlan table = read.collectLeaves().head();
    Statistics size = table.stats();
    double bytes = size.sizeInBytes().doubleValue();
    if (size.rowCount().isDefined()) {
      return new Volume(size.rowCount().get().doubleValue(), true, filtered);
    }
    return bytes >= SQLConf.get().defaultSizeInBytes()
        ? new Volume(0, false, true)
        : new Volume(rows(bytes, table.schema()), true, filtered);
  }

  /** How many rows files of a size have. */
  static double rows(double bytes, StructType schema) {
    return bytes * COMPRESSION / Math.max(schema.defaultSize(), 4 * COMPRESSION);
  }
}
