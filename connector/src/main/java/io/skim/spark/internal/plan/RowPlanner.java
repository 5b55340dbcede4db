package io.skim.spark.internal.plan;

import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.compute.filter.Term;
import io.skim.spark.internal.compute.filter.Terms;
import io.skim.spark.internal.compute.filter.Threshold;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.read.RowWork;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Plans what tasks do with a scan's rows. */
final class RowPlanner {
  /** A larger limit is left to Spark, as each task holds that many keys. */
  private static final int MAX_THRESHOLD_ROWS = 100_000;

  private final ScanSpec spec;
  private final ScanOptions options;
  private final ScanColumns columns;
  private final List<Term> terms = new ArrayList<>();

  /** Translates the filters, which may number further columns. */
  RowPlanner(ScanSpec spec, ScanOptions options, ScanColumns columns) {
    this.spec = spec;
    this.options = options;
    this.columns = columns;
    ScanWork work = spec.work();
    boolean filtersRows =
        work.filtersRows() && options.settings().isOn(Setting.LATE_MATERIALIZATION);
    List<Expression> filters = spec.filters(false);
    if (filters.isEmpty()) {
      return;
    }
    Terms maker = new Terms(columns, options.settings());
    terms.addAll(maker.exact(work.exact()));
    filters.stream()
        .filter(filter -> filtersRows && !work.exact().contains(filter))
        .limit(Terms.MAX_TERMS)
        .map(maker::optional)
        .filter(Objects::nonNull)
        .forEach(terms::add);
  }

  /** For a job that reads all the scan's columns of the rows that may pass. */
  RowWork filtering() {
    return RowWork.of(terms);
  }

  RowWork whole() {
    ScanWork work = spec.work();
    return new RowWork(terms, order(), work.unwanted(), work.functions(), work.partial());
  }

  /** A row raises the threshold only if it is sure to reach the sort. */
  private Threshold.@Nullable Order order() {
    RowLimit limit = spec.limit();
    RowLimit.Order order = limit == null ? null : limit.order();
    if (limit == null
        || order == null
        || limit.rows() < 1
        || limit.rows() > MAX_THRESHOLD_ROWS
        || !options.settings().isOn(Setting.TOP_N_THRESHOLD)
        || options.ignoresBadFiles()
        || spec.hasOtherFilters()
        || !spec.work().exact().containsAll(spec.filters(false))) {
      return null;
    }
    Expression key = spec.schema().reference(order.path());
    Slots slots = new Slots(spec.schema());
    Slot slot = key == null ? null : slots.of(key);
    return key != null && slot != null && slots.isStored(slot) && Threshold.Order.suits(slot.type())
        ? new Threshold.Order(
            slot, columns.number(key), limit.rows(), order.ascending(), order.nullsFirst())
        : null;
  }
}
