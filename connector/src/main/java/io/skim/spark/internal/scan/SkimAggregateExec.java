package io.skim.spark.internal.scan;

import io.skim.spark.internal.bridge.JavaPlan;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.plan.Partials;
import io.skim.spark.internal.plan.ScanPlan;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection$;
import org.apache.spark.sql.catalyst.plans.physical.Partitioning;
import org.apache.spark.sql.catalyst.plans.physical.SinglePartition$;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Tuple2;
import scala.collection.Iterator;
import scala.collection.Seq;

/**
 * Finishes an aggregate on the driver, from what footers proved and from its child's partial
 * results for the other row groups. The child runs only if there are any. Groups are functions of
 * partition values, so there are no more of them than the listing already holds.
 */
public final class SkimAggregateExec extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final scala.collection.immutable.List<Attribute> output;
  private final scala.collection.immutable.List<Expression> results;
  private final SparkPlan child;

  /** An aggregate whose results are bound to its child's output. */
  public SkimAggregateExec(Seq<Attribute> output, Seq<Expression> results, SparkPlan child) {
    this.output = output.toList();
    this.results = results.toList();
    this.child = child;
  }

  @Override
  public InternalRow[] executeCollect() {
    return executeQuery(this::finish);
  }

  private InternalRow[] finish() {
    SkimScanExec scan = (SkimScanExec) Trees.topmost(child, SkimScanExec.class::isInstance).get(0);
    ScanPlan plan = scan.plan();
    Partials partials = new Partials(Objects.requireNonNull(scan.spec().aggregation()));
    plan.partials().forEach(partials::merge);
    if (!plan.reading().tasks().isEmpty()) {
      Arrays.stream(child.executeCollect()).forEach(partials::merge);
    }
    UnsafeProjection projection = UnsafeProjection$.MODULE$.create(results);
    projection.initialize(0);
    return partials.rows().stream()
        .map(row -> projection.apply(row).copy())
        .toArray(InternalRow[]::new);
  }

  @Override
  public InternalRow[] executeTake(int count) {
    InternalRow[] rows = executeCollect();
    return Arrays.copyOf(rows, Math.min(count, rows.length));
  }

  @Override
  public Tuple2<Object, Iterator<InternalRow>> executeCollectIterator() {
    List<InternalRow> rows = List.of(executeCollect());
    return new Tuple2<>((long) rows.size(), Scala.<InternalRow>seq(rows).iterator());
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return JavaSparkContext.fromSparkContext(sparkContext())
        .parallelize(new ArrayList<>(List.of(finish())), 1)
        .rdd();
  }

  @Override
  public Partitioning outputPartitioning() {
    return SinglePartition$.MODULE$;
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return output;
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new SkimAggregateExec(output, results, children.get(0));
  }

  @Override
  protected List<?> arguments() {
    return List.of(output, results, child);
  }

  @Override
  public String nodeName() {
    return "SkimAggregate";
  }

  @Override
  public Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of(output)).iterator();
  }
}
