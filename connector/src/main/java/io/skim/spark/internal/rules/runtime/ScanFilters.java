package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.compute.filter.Terms;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.scan.ScanInput;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.internal.SQLConf;

/**
 * Who applies each of the filters directly above a scan.
 *
 * @param hints those that the scan may use, which on partition columns it does exactly
 * @param exact those on stored columns that the scan alone applies
 * @param remaining those that Spark applies, in their order
 * @param hasOthers whether the scan is not told of some of the remaining ones
 * @param filtersRows whether the scan may drop rows by testing them
 */
record ScanFilters(
    List<Expression> hints,
    List<Expression> exact,
    List<Expression> remaining,
    boolean hasOthers,
    boolean filtersRows) {

  /**
   * Divides some conjuncts.
   *
   * @param inBatches whether the scan will decode rows in batches, as it must to test them
   * @param forComet whether Comet is to run the filters that remain
   */
  static ScanFilters of(
      List<Expression> filters,
      ScanInput input,
      Settings settings,
      boolean inBatches,
      boolean forComet) {
    // Which rows rand(42) < 0.5 keeps depends on which rows it is asked about.
    boolean filtersRows = filters.stream().allMatch(Expression::deterministic);
    boolean applies =
        filtersRows
            && inBatches
            && settings.isOn(Setting.LATE_MATERIALIZATION)
            && filters.size() <= Terms.MAX_TERMS;
    Slots slots = new Slots(input.schema());
    List<Expression> hints = new ArrayList<>();
    List<Expression> exact = new ArrayList<>();
    List<Expression> remaining = new ArrayList<>();
    boolean hasOthers = false;
    for (Expression filter : filters) {
      if (filter instanceof DynamicPruningSubquery) {
        hints.add(filter);
        continue;
      }
      Expression bound = input.bind(filter);
      boolean canApply = applies && Terms.canApply(bound, slots);
      if (Pushdown.isExact(bound, input.schema())) {
        hints.add(filter);
      } else if (forComet && Trees.any(filter, Like.class::isInstance)) {
        // Spark runs such a pattern as a regular expression, and Comet several times as fast.
        remaining.add(filter);
        hasOthers = true;
      } else if (canApply && filter instanceof BloomFilterMightContain) {
        // Spark's optimizer plants these, and its join drops whatever they let through.
        hints.add(new DynamicPruningExpression(filter));
      } else if (canApply && (remaining.isEmpty() || !Terms.mayThrow(bound))) {
        // One that can throw must not overtake a guard that stays with Spark.
        exact.add(filter);
      } else {
        remaining.add(filter);
        // Without reuse, a copy of a subquery would run again, and might give another value.
        boolean told =
            filter.deterministic()
                && (SQLConf.get().subqueryReuseEnabled() || !Expressions.hasSubquery(filter));
        hasOthers |= !told;
        if (told) {
          hints.add(filter);
        }
      }
    }
    return new ScanFilters(hints, exact, remaining, hasOthers, filtersRows);
  }
}
