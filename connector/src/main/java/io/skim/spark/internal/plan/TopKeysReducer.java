package io.skim.spark.internal.plan;

import io.skim.internal.filters.Key;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.filter.Threshold;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.read.ReducingReaderFactory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Predicate$;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.jspecify.annotations.Nullable;

/** Finds the best sort keys among those of a task's rows that pass a filter. */
record TopKeysReducer(
    Expression filter, Expression sortKey, int limit, boolean ascending, boolean nullsFirst)
    implements ReducingReaderFactory.Reducer {

  private static final int MIN_BUFFER = 1_024;

  /** A larger limit is left to Spark, as its keys would be held on the driver. */
  private static final int MAX_LIMIT = 10_000;

  /** The reducer for a scan, or null if its filters cannot be run apart from its query. */
  static @Nullable TopKeysReducer of(
      ScanSpec spec, Expression key, int limit, RowLimit.Order order) {
    if (spec.hasOtherFilters() || limit > MAX_LIMIT) {
      return null;
    }
    List<Expression> filters = spec.filters(false);
    Expression filter =
        Trees.up(
            filters.isEmpty() ? Literal.TrueLiteral() : Expressions.and(filters),
            node ->
                node instanceof ScalarSubquery
                    ? new Literal(node.eval(InternalRow.empty()), node.dataType())
                    : node);
    return Expressions.hasSubquery(filter)
        ? null
        : new TopKeysReducer(filter, key, limit, order.ascending(), order.nullsFirst());
  }

  @Override
  public List<InternalRow> reduce(PartitionReader<InternalRow> rows) throws IOException {
    ValueType type = Objects.requireNonNull(Keys.typeOf(sortKey.dataType()));
    BasePredicate passes = Predicate$.MODULE$.create(filter);
    passes.initialize(0);
    List<@Nullable Key> best = new ArrayList<>();
    while (rows.next()) {
      InternalRow row = rows.get();
      if (passes.eval(row)) {
        Object value = sortKey.eval(row);
        best.add(value == null ? null : Keys.key(type, value));
        if (best.size() > Math.max(2L * limit, MIN_BUFFER)) {
          trim(best);
        }
      }
    }
    trim(best);
    return best.stream().map(TopKeysReducer::toRow).toList();
  }

  private void trim(List<@Nullable Key> best) {
    best.sort(Threshold.Order.bestFirst(ascending, nullsFirst));
    best.subList(Math.min(limit, best.size()), best.size()).clear();
  }

  /** Keys are records, which Kryo cannot bring back from a task. */
  private static InternalRow toRow(@Nullable Key key) {
    GenericInternalRow row = new GenericInternalRow(1);
    if (key != null) {
      row.update(0, key instanceof Key.Num number ? number.value() : ((Key.Bytes) key).value());
    }
    return row;
  }

  static @Nullable Key fromRow(InternalRow row) {
    Object value = ((GenericInternalRow) row).values()[0];
    if (value == null) {
      return null;
    }
    return value instanceof Long number ? Key.of(number) : Key.of((byte[]) value);
  }
}
