package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.expression.HoistedConstant;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.plan.ScanWork;
import io.skim.spark.internal.rules.runtime.comet.OfferScans;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.ScanInput;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.scan.SkimScan;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.planning.ScanOperation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RuledScan} with the projection and filters directly above it, and their physical plan.
 * Each instance makes one plan.
 */
final class ScanOperators {
  private final List<NamedExpression> projection;

  /** Filters that must be applied after the others, in order. */
  private final List<Expression> laterFilters;

  private final LogicalPlan leaf;
  private final ScanInput input;
  private final ScanFilters filters;
  private final ReadyFunctions functions;
  private final boolean inBatches;
  private final boolean withComet;

  private ScanOperators(
      List<NamedExpression> projection,
      List<Expression> laterFilters,
      List<Expression> filters,
      LogicalPlan leaf,
      ScanInput input,
      boolean underAggregate) {
    this.projection = projection;
    this.laterFilters = laterFilters;
    this.leaf = leaf;
    this.input = input;
    ScannedTable table = Objects.requireNonNull(RuledScan.of(leaf)).table();
    Settings settings = table.options().settings();
    this.inBatches = table.decodesBatches(input.schema());
    this.withComet = OfferScans.isOn(table);
    this.filters =
        ScanFilters.of(filters, input, settings, inBatches, withComet && !underAggregate);
    this.functions =
        new ReadyFunctions(input, inBatches && settings.isOn(Setting.DICTIONARY_FUNCTIONS));
  }

  /** The operators that make up a plan, or null if it is anything else. */
  static @Nullable ScanOperators of(LogicalPlan plan, boolean underAggregate) {
    var parts = Scala.orNull(ScanOperation$.MODULE$.unapply(plan));
    if (parts == null || RuledScan.of(parts._4()) == null) {
      return null;
    }
    List<NamedExpression> projection = Scala.list(parts._1());
    List<Expression> used = new ArrayList<>(Scala.list(parts._2()));
    used.addAll(Scala.list(parts._3()));
    projection.forEach(item -> used.add((Expression) item));
    ScanInput input = ScanInput.of(parts._4(), AttributeSet.apply(Scala.<Expression>seq(used)));
    return new ScanOperators(
        projection,
        Scala.list(parts._2()),
        Scala.list(parts._3()),
        parts._4(),
        input,
        underAggregate);
  }

  RuledScan scan() {
    return Objects.requireNonNull(RuledScan.of(leaf));
  }

  ScanInput input() {
    return input;
  }

  ReadyFunctions functions() {
    return functions;
  }

  /** Whether Comet may run the operators above the scan. */
  boolean isWithComet() {
    return withComet;
  }

  /** Notes for EXPLAIN why something was not done. */
  void remark(String note) {
    leaf.setTagValue(SkimScanExec.REMARK, note);
  }

  /** An expression over the projection's output, restated over the scan's columns. */
  Expression atScan(Expression expression) {
    return Expressions.inline(expression, projection);
  }

  /** Why the scan's rows cannot go straight into an aggregate, or null if they can. */
  @Nullable String obstacleToAggregating() {
    if (!inBatches) {
      return "Spark's vectorized reader is off, or does not take these columns";
    } else if (!filters.remaining().isEmpty() || !laterFilters.isEmpty()) {
      return "Spark applies a filter after the scan";
    }
    return projection.stream().allMatch(item -> ((Expression) item).deterministic())
        ? null
        : "it is over an expression that is not deterministic";
  }

  /**
   * The physical plan. After the projection's own columns it gives those of any {@link #functions}
   * that have been chosen.
   *
   * @param aggregation if given, the plan gives only the rows that footers did not answer
   */
  SparkPlan plan(@Nullable Aggregation aggregation) {
    List<NamedExpression> items = new ArrayList<>(functions.columns());
    List<Expression> own = projection.stream().map(Expression.class::cast).toList();
    UnaryOperator<Expression> withReady = functions.choose(own, expression -> expression);
    items.addAll(0, own.stream().map(withReady).map(NamedExpression.class::cast).toList());
    List<Expression> read = new ArrayList<>(own);
    read.addAll(filters.remaining());
    read.addAll(laterFilters);
    List<Attribute> output = new ArrayList<>(input.attributes());
    output.addAll(functions.columns());
    SparkPlan plan = scanNode(output, read, aggregation, null);
    if (!filters.remaining().isEmpty()) {
      Expression condition = Expressions.and(filters.remaining());
      // Comet does not know a hoisted constant, and compiles nothing.
      boolean reusesCode =
          scan().table().options().settings().isOn(Setting.CODE_REUSE) && !withComet;
      plan = new FilterExec(reusesCode ? HoistedConstant.within(condition) : condition, plan);
    }
    for (Expression filter : laterFilters) {
      plan = new FilterExec(filter, plan);
    }
    return items.equals(output) ? plan : new ProjectExec(Scala.seq(items), plan);
  }

  /**
   * The scan alone, giving the buffers of an aggregate.
   *
   * @param read the expressions, over the scan's columns, that the aggregate is of
   */
  SparkPlan plan(
      PartialAggregate partial,
      List<Attribute> output,
      List<Expression> read,
      @Nullable Aggregation aggregation) {
    return scanNode(output, read, aggregation, partial);
  }

  private SparkPlan scanNode(
      List<Attribute> output,
      List<Expression> read,
      @Nullable Aggregation aggregation,
      @Nullable PartialAggregate partial) {
    AttributeSet wanted = AttributeSet.apply(Scala.<Expression>seq(read));
    BitSet unwanted = new BitSet();
    for (int column = 0; inBatches && column < input.schema().data().size(); column++) {
      Attribute attribute = input.attributes().get(column);
      unwanted.set(
          column, (attribute.nullable() || partial != null) && !wanted.contains(attribute));
    }
    ScanWork work =
        new ScanWork(
            filters.filtersRows(),
            List.of(),
            unwanted,
            functions.functions().stream().map(input::bind).toList(),
            partial);
    boolean hasOthers = filters.hasOthers() || !laterFilters.isEmpty();
    ScanSpec spec =
        new ScanSpec(
            input.schema(), List.of(), hasOthers, aggregation, scan().spec().limit(), work);
    SkimScanExec node =
        new SkimScanExec(
            Scala.seq(output),
            Scala.seq(input.attributes()),
            Scala.seq(filters.hints()),
            Scala.seq(filters.exact()),
            new SkimScan(scan().table(), spec));
    String remark = Scala.orNull(leaf.getTagValue(SkimScanExec.REMARK));
    if (remark != null) {
      node.remark(remark);
    }
    return node;
  }
}
