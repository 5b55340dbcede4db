package io.skim.spark.internal.rules.analysis;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.explain.Account;
import io.skim.spark.internal.plan.explain.Advice;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.scan.SkimScan;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.reports.QueryReport;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.FunctionIdentifier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ExpressionInfo;
import org.apache.spark.sql.catalyst.parser.ParseException;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.CommandExecutionMode;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.QueryExecution;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.columnar.InMemoryTableScanExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.v2.BatchScanExec;
import org.apache.spark.sql.execution.datasources.v2.DataSourceV2Relation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.Tuple3;

/**
 * The table function {@code skim_explain('SELECT ...')}. It runs a query, throws its rows away, and
 * tells what each scan read and why. EXPLAIN cannot, as it opens no file.
 */
public final class ExplainFunction {
  private static final String NAME = "skim_explain";

  /** A query with at most so many rows is collected, as a limit then reads less. */
  private static final long FEW_ROWS = 10_000;

  private ExplainFunction() {}

  public static void inject(SparkSessionExtensions extensions) {
    extensions.injectTableFunction(
        new Tuple3<>(
            new FunctionIdentifier(NAME),
            new ExpressionInfo(ExplainFunction.class.getName(), NAME),
            arguments -> relation(Scala.list(arguments))));
  }

  private static LogicalPlan relation(List<Expression> arguments) {
    Object text =
        arguments.size() == 1 && arguments.get(0).foldable()
            ? arguments.get(0).eval(InternalRow.empty())
            : null;
    if (!(text instanceof UTF8String)) {
      throw new IllegalArgumentException(
          "Cannot call %s: it takes the text of one query, as in %s('SELECT * FROM t WHERE id = 1')."
              .formatted(NAME, NAME));
    }
    SparkSession session = SparkSession.active();
    LogicalPlan query;
    try {
      // Not any statement, so that asking why changes nothing.
      query = session.sessionState().sqlParser().parseQuery(text.toString());
    } catch (ParseException e) {
      throw new IllegalArgumentException(
          "Cannot call %s: its argument must be a query. %s".formatted(NAME, e.getMessage()), e);
    }
    return DataSourceV2Relation.create(
        new QueryReport(() -> run(session, query)), Option.empty(), Option.empty());
  }

  private static List<Account> run(SparkSession session, LogicalPlan query) {
    QueryExecution execution =
        session.sessionState().executePlan(query, CommandExecutionMode.ALL());
    Object maxRows = Scala.orNull(execution.optimizedPlan().maxRows());
    SQLExecution.<Long>withNewExecutionId(
        execution,
        Option.apply(NAME),
        () ->
            maxRows instanceof Long rows && rows <= FEW_ROWS
                ? execution.executedPlan().executeCollect().length
                : execution.toRdd().count());
    List<Account> scans = new ArrayList<>();
    collect(execution.executedPlan(), Collections.newSetFromMap(new IdentityHashMap<>()), scans);
    scans.sort(
        Comparator.comparingLong(scan -> -scan.counts().getOrDefault(Metric.BYTES_READ, 0L)));
    return scans;
  }

  private static void collect(SparkPlan node, Set<SparkPlan> seen, List<Account> scans) {
    if (!seen.add(node)) {
      return;
    }
    List<SparkPlan> below = Trees.children(node);
    below.addAll(Scala.list(node.subqueries()));
    if (node instanceof AdaptiveSparkPlanExec adaptive) {
      below.add(adaptive.executedPlan());
      // A stage that gave no row has left the plan, whatever it read.
      below.addAll(Scala.list(adaptive.context().stageCache().values()));
    } else if (node instanceof QueryStageExec stage) {
      below.add(stage.plan());
    } else if (node instanceof InMemoryTableScanExec cached) {
      below.add(cached.relation().cachedPlan());
    } else if (node instanceof SkimScanExec scan && scan.hasRun()) {
      scans.add(scan.account());
    } else if (node instanceof BatchScanExec batch && batch.scan() instanceof SkimScan scan) {
      scans.add(scan.account(Scala.javaMap(node.metrics())));
    } else if (node instanceof FileSourceScanExec scan
        && scan.relation().fileFormat() instanceof ParquetFileFormat) {
      scans.add(ofSparksReader(scan.relation()));
    }
    below.forEach(child -> collect(child, seen, scans));
  }

  private static Account ofSparksReader(HadoopFsRelation files) {
    SQLConf conf = files.sparkSession().sessionState().conf();
    String location = Storage.describe(Scala.list(files.location().rootPaths()));
    boolean asked = Settings.isOn(Setting.REPLACE_PARQUET, conf, Settings.options(files));
    return new Account(
        Utils.redact(conf.stringRedactionPattern(), location),
        Map.of(),
        null,
        List.of(
            asked
                ? "skim left it to Spark's reader, and logged why"
                : "Spark's reader reads it, as " + Setting.REPLACE_PARQUET.key() + " is false"),
        asked ? null : Advice.turnOn(Setting.REPLACE_PARQUET.key()));
  }
}
