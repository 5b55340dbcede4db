package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.HoistedConstant;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.ScanInput;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.scan.SkimScan;
import io.skim.spark.internal.scan.SkimScanExec;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.planning.ScanOperation$;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * A {@link RuledScan} with the projection and filters directly above it.
 *
 * @param filters the conjuncts that the scan may use
 * @param laterFilters filters that must be applied after those, in order
 */
record ScanOperators(
    List<NamedExpression> projection,
    List<Expression> laterFilters,
    List<Expression> filters,
    LogicalPlan leaf,
    ScanInput input) {

  /** The operators that make up a plan, or null if it is anything else. */
  static @Nullable ScanOperators of(LogicalPlan plan) {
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
        projection, Scala.list(parts._2()), Scala.list(parts._3()), parts._4(), input);
  }

  RuledScan scan() {
    return Objects.requireNonNull(RuledScan.of(leaf));
  }

  /** The physical plan. With an aggregation, it gives only the rows that footers did not answer. */
  SparkPlan plan(@Nullable Aggregation aggregation) {
    List<Expression> pushed = new ArrayList<>();
    List<Expression> remaining = new ArrayList<>();
    boolean hasOtherFilters = !laterFilters.isEmpty();
    for (Expression filter : filters) {
      if (filter instanceof DynamicPruningSubquery
          || Pushdown.isExact(input.bind(filter), input.schema())) {
        pushed.add(filter);
        continue;
      }
      remaining.add(filter);
      // Without reuse, a copy of a subquery would run again, and might give another value.
      if (filter.deterministic()
          && (SQLConf.get().subqueryReuseEnabled() || !Expressions.hasSubquery(filter))) {
        pushed.add(filter);
      } else {
        hasOtherFilters = true;
      }
    }
    ScannedTable table = scan().table();
    ScanSpec spec =
        new ScanSpec(
            input.schema(), List.of(), hasOtherFilters, aggregation, scan().spec().limit());
    SparkPlan plan =
        new SkimScanExec(
            Scala.seq(input.attributes()), Scala.seq(pushed), new SkimScan(table, spec));
    String remark = Scala.orNull(leaf.getTagValue(SkimScanExec.REMARK));
    if (remark != null) {
      plan.setTagValue(SkimScanExec.REMARK, remark);
    }
    if (!remaining.isEmpty()) {
      Expression condition = Expressions.and(remaining);
      boolean reusesCode = table.options().settings().isOn(Setting.CODE_REUSE);
      plan = new FilterExec(reusesCode ? HoistedConstant.within(condition) : condition, plan);
    }
    for (Expression filter : laterFilters) {
      plan = new FilterExec(filter, plan);
    }
    return projection.equals(input.attributes())
        ? plan
        : new ProjectExec(Scala.seq(projection), plan);
  }
}
