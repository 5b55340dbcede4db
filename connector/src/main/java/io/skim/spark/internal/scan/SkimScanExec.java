package io.skim.spark.internal.scan;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.JavaPlan;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark42;
import io.skim.spark.internal.plan.Buckets;
import io.skim.spark.internal.plan.ScanPlan;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.plan.explain.Account;
import io.skim.spark.internal.plan.explain.ScanDescription;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.read.SkimReaderFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.plans.QueryPlan;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;
import org.apache.spark.sql.execution.SQLExecution;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.execution.metric.SQLMetrics;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.jspecify.annotations.Nullable;
import scala.collection.Seq;

/**
 * The scan node under the rules. It holds its filters as Catalyst's expressions, so Spark runs
 * their subqueries before it plans. Each node plans for itself, and shares no filter with another.
 */
public final class SkimScanExec extends JavaPlan {
  private static final long serialVersionUID = 1;

  /** A note for EXPLAIN, which is no part of what the node does. */
  public static final TreeNodeTag<String> REMARK = new TreeNodeTag<>("skimRemark");

  private final scala.collection.immutable.List<Attribute> output;
  private final scala.collection.immutable.List<Attribute> input;
  private final scala.collection.immutable.List<Expression> filters;
  private final scala.collection.immutable.List<Expression> exact;
  // Null on executors, which are sent the node as part of the operators above it.
  private final transient @Nullable SkimScan scan;
  private final boolean columnar;
  private final ConcurrentHashMap<String, SQLMetric> metrics = new ConcurrentHashMap<>();
  private transient volatile @Nullable ScanPlan plan;
  // Not the node's own monitor, which Spark takes to print it.
  private final ReentrantLock planning = new ReentrantLock();

  /**
   * A node for a scan whose spec lacks only the filters, which are given apart.
   *
   * @param input the columns that it reads, which the filters are of
   * @param exact filters on stored columns that it alone applies
   */
  public SkimScanExec(
      Seq<Attribute> output,
      Seq<Attribute> input,
      Seq<Expression> filters,
      Seq<Expression> exact,
      @Nullable SkimScan scan) {
    this.input = input.toList();
    this.exact = exact.toList();
    this.output = output.toList();
    this.filters = filters.toList();
    this.scan = scan;
    this.columnar = scan != null && scan.table().isColumnar(scan.spec().schema());
  }

  /** All that the scan is asked for. */
  public ScanSpec spec() {
    UnaryOperator<Expression> binder = Expressions.binder(Scala.<Attribute>list(input));
    return Objects.requireNonNull(scan)
        .spec()
        .whereExactly(Scala.<Expression>list(exact).stream().map(binder).toList())
        .where(effectiveFilters().stream().map(binder).toList());
  }

  public ScannedTable table() {
    return Objects.requireNonNull(scan).table();
  }

  /** The filters that the scan may use, and need not. */
  public List<Expression> filters() {
    return Scala.list(filters);
  }

  /** Whether an expression is of the table's own columns, so that a filter on it can be added. */
  public boolean canFilterBy(Expression key) {
    // Which rows a limit keeps must not depend on what is above it.
    return Objects.requireNonNull(scan).spec().limit() == null
        && key.references().subsetOf(AttributeSet.apply(Scala.<Expression>seq(Scala.list(input))));
  }

  /** This scan with other {@link #filters}. */
  public SkimScanExec withFilters(List<Expression> others) {
    SkimScanExec copy = new SkimScanExec(output, input, Scala.seq(others), exact, scan);
    copy.copyTagsFrom(this);
    return copy;
  }

  /** Whether each task reads one bucket, so that an operator above may need no shuffle. */
  public boolean readsByBucket() {
    return bucketColumns() != null;
  }

  private @Nullable List<Integer> bucketColumns() {
    Buckets buckets = scan == null ? null : scan.table().taskBuckets();
    return scan == null || buckets == null || scan.spec().aggregation() != null
        ? null
        : buckets.positions(scan.spec());
  }

  @Override
  public Partitioning outputPartitioning() {
    List<Integer> columns = bucketColumns();
    return columns == null
        ? super.outputPartitioning()
        : Objects.requireNonNull(table().taskBuckets())
            .partitioning(
                columns.stream().map(column -> (Expression) output.apply((int) column)).toList());
  }

  /** This scan with tasks of the usual size, although its table has buckets. */
  public SkimScanExec withoutBucketTasks() {
    SkimScan free = new SkimScan(table().withoutBucketTasks(), Objects.requireNonNull(scan).spec());
    SkimScanExec copy = new SkimScanExec(output, input, filters, exact, free);
    copy.copyTagsFrom(this);
    return copy;
  }

  /** This scan, less some files that another reader takes. */
  public SkimScanExec without(BitSet files) {
    SkimScan rest = new SkimScan(table(), Objects.requireNonNull(scan).spec().without(files));
    SkimScanExec copy = new SkimScanExec(output, input, filters, exact, rest);
    copy.copyTagsFrom(this);
    return copy;
  }

  /** Adds a note for EXPLAIN, unless the scan has it already. */
  public void remark(String note) {
    String held = Scala.orNull(getTagValue(REMARK));
    if (held == null || !held.contains(note)) {
      setTagValue(REMARK, held == null ? note : held + ", " + note);
    }
  }

  /** Plans the scan, once. */
  ScanPlan plan() {
    return executeQuery(
        () -> {
          planning.lock();
          try {
            if (plan == null) {
              plan = report(table().plan(spec(), readsByBucket()));
            }
            return plan;
          } finally {
            planning.unlock();
          }
        });
  }

  /** Spark leaves a pruning filter that it cannot answer as just true. */
  private List<Expression> effectiveFilters() {
    List<Expression> effective = Scala.list(filters);
    effective.removeIf(new DynamicPruningExpression(Literal.TrueLiteral())::equals);
    return effective;
  }

  private ScanPlan report(ScanPlan planned) {
    List<SQLMetric> updated = new ArrayList<>();
    planned
        .report()
        .counts()
        .forEach(
            (name, count) -> {
              SQLMetric metric = Objects.requireNonNull(metricsByName().get(name.key()));
              metric.set(count);
              updated.add(metric);
            });
    String execution = sparkContext().getLocalProperty(SQLExecution.EXECUTION_ID_KEY());
    SQLMetrics.postDriverMetricUpdates(sparkContext(), execution, Scala.seq(updated));
    return planned;
  }

  @Override
  public scala.collection.immutable.Map<String, SQLMetric> metrics() {
    return Scala.map(metricsByName());
  }

  private Map<String, SQLMetric> metricsByName() {
    for (Metric metric : Metric.values()) {
      metrics.computeIfAbsent(
          metric.key(),
          key ->
              metric.isSize()
                  ? SQLMetrics.createSizeMetric(sparkContext(), metric.description(), -1)
                  : SQLMetrics.createMetric(sparkContext(), metric.description()));
    }
    return metrics;
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return rdd(false);
  }

  @Override
  @SuppressWarnings("unchecked") // as in Spark's own scans, the elements are batches
  public RDD<ColumnarBatch> doExecuteColumnar() {
    return (RDD<ColumnarBatch>) (RDD<?>) rdd(true);
  }

  private RDD<InternalRow> rdd(boolean batches) {
    ScanPlan planned = plan();
    Map<String, SQLMetric> ofTasks = new HashMap<>(metricsByName());
    planned.report().counts().keySet().forEach(ofDriver -> ofTasks.remove(ofDriver.key()));
    return Spark42.scan(
        sparkContext(),
        table().partitions(planned.reading()),
        new SkimReaderFactory(batches),
        batches,
        ofTasks);
  }

  @Override
  public boolean supportsColumnar() {
    return columnar;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public AttributeSet producedAttributes() {
    return outputSet().$plus$plus(AttributeSet.apply(Scala.<Expression>seq(Scala.list(input))));
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Scala.nil();
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return this;
  }

  @Override
  protected List<?> arguments() {
    return Arrays.asList(output, input, filters, exact, scan);
  }

  /** A node that has lost its scan equals no other. */
  @Override
  public boolean canEqual(Object other) {
    return super.canEqual(other) && scan != null;
  }

  @Override
  public SparkPlan doCanonicalize() {
    var columns = org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(input);
    return new SkimScanExec(
        positional(output),
        positional(input),
        QueryPlan.normalizePredicates(Scala.seq(effectiveFilters()), columns),
        QueryPlan.normalizePredicates(exact, columns),
        scan);
  }

  private static Seq<Attribute> positional(scala.collection.immutable.List<Attribute> attributes) {
    var all = org.apache.spark.sql.catalyst.expressions.package$.MODULE$.AttributeSeq(attributes);
    return Scala.seq(
        Scala.<Attribute>list(attributes).stream()
            .map(attribute -> QueryPlan.normalizeExpressions(attribute, all))
            .toList());
  }

  @Override
  public String nodeName() {
    return "SkimScan";
  }

  @Override
  public String simpleString(int maxFields) {
    String columns =
        org.apache.spark.sql.catalyst.util.package$.MODULE$.truncatedString(
            output, "[", ",", "]", maxFields);
    return nodeName()
        + " "
        + columns
        + (scan == null ? "" : " " + ScanDescription.line(description()));
  }

  @Override
  public String verboseStringWithOperatorId() {
    StringBuilder text = new StringBuilder("\n" + formattedNodeName() + "\n");
    text.append("Output [")
        .append(output.size())
        .append("]: ")
        .append(output.mkString("[", ", ", "]"))
        .append('\n');
    description().forEach((name, value) -> text.append(name + ": " + value + "\n"));
    return text.toString();
  }

  private Map<String, String> description() {
    Map<String, String> entries = table().describe(spec(), progress(), remarks());
    if (readsByBucket()) {
      entries.merge("Kept", ", in buckets: " + table().taskBuckets(), String::concat);
    }
    return entries;
  }

  /** Whether the scan has been planned, which it is only when its rows are needed. */
  public boolean hasRun() {
    return plan != null;
  }

  /** What the scan did, and why. */
  public Account account() {
    return table().account(spec(), progress(), remarks());
  }

  private ScanPlan.@Nullable Report progress() {
    ScanPlan planned = plan;
    return planned == null ? null : planned.report().with(metrics);
  }

  private List<String> remarks() {
    return Scala.list(getTagValue(REMARK).toList());
  }
}
