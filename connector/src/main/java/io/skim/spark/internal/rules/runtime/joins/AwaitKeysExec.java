package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.JavaPlan;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.scan.SkimScanExec;
import java.util.List;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Function1;
import scala.runtime.BoxedUnit;

/**
 * Holds a scan back until a join's keys are there. Adaptive execution starts a stage only when all
 * the exchanges below it have run, so the second child is a copy of the side that has the keys.
 * Spark runs equal exchanges once. The node is taken out before its stage starts.
 */
public final class AwaitKeysExec extends JavaPlan {
  private static final long serialVersionUID = 1;

  private final SparkPlan input;
  private final SparkPlan side;
  private final Delivery delivery;
  private final String join;

  /** A wait for the scan that {@code input} is, or that it holds back for other keys. */
  public AwaitKeysExec(SparkPlan input, SparkPlan side, Delivery delivery, String join) {
    this.input = input;
    this.side = side;
    this.delivery = delivery;
    this.join = join;
  }

  SparkPlan input() {
    return input;
  }

  SparkPlan side() {
    return side;
  }

  /**
   * The scan once the wait is over. Mostly Spark has planned again by then, and the keys have come
   * from the join itself. If it has kept its plan they come from the copy, which must be sure to
   * have the same rows.
   */
  SkimScanExec open() {
    SkimScanExec scan = input instanceof AwaitKeysExec inner ? inner.open() : (SkimScanExec) input;
    KeySource source = new KeySource(side, delivery.sourceKeys().get(0), false);
    String objection =
        Repeatability.isProven(source.node())
            ? KeyCosts.objection(scan, source)
            : "the other side may give other rows if it is computed again";
    if (objection == null) {
      return delivery.to(scan, side, join);
    }
    Notes.refused(scan, join, objection);
    return scan;
  }

  /**
   * Spark chooses among plans by counting their shuffles with this, and the copy's cost nothing.
   */
  @Override
  public void foreach(Function1<SparkPlan, BoxedUnit> action) {
    action.apply(this);
    input.foreach(action);
  }

  @Override
  public RDD<InternalRow> doExecute() {
    return input.execute();
  }

  @Override
  public scala.collection.immutable.List<Attribute> output() {
    return input.output().toList();
  }

  @Override
  public scala.collection.immutable.List<SparkPlan> children() {
    return Scala.seq(List.of(input, side));
  }

  @Override
  protected SparkPlan withChildren(List<SparkPlan> children) {
    return new AwaitKeysExec(children.get(0), children.get(1), delivery, join);
  }

  @Override
  protected List<?> arguments() {
    return List.of(input, side, delivery, join);
  }

  /** The keys stay part of it, or a stage that they have filtered could serve another join. */
  @Override
  public SparkPlan doCanonicalize() {
    return new AwaitKeysExec(input.canonicalized(), side.canonicalized(), delivery, "");
  }

  @Override
  public String nodeName() {
    return "SkimAwaitKeys";
  }

  @Override
  public scala.collection.Iterator<Object> stringArgs() {
    return Scala.<Object>seq(List.of("of " + join)).iterator();
  }
}
