package io.skim.spark.internal.scan;

import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.V2Expressions;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.plan.ScanSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** The plain DataSourceV2 door: puts what Spark pushes down into a {@link ScanSpec}. */
public final class SkimScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownRequiredColumns,
        SupportsPushDownAggregates,
        SupportsPushDownLimit,
        SupportsPushDownTopN {

  private final ScannedTable table;
  private final List<Predicate> pushed = new ArrayList<>();
  private boolean filtersRemain;
  private ReadSchema schema;
  private @Nullable Aggregation aggregation;
  private @Nullable RowLimit limit;

  public SkimScanBuilder(ScannedTable table) {
    this.table = table;
    this.schema = ReadSchema.of(table.relation());
  }

  /** Claims the filters on partition columns. The others prune, but Spark must still apply them. */
  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    List<Predicate> remaining = new ArrayList<>();
    for (Predicate predicate : predicates) {
      Expression filter = V2Expressions.bind(predicate, schema);
      if (filter != null) {
        pushed.add(predicate);
      }
      if (filter == null || !Pushdown.isExact(filter, schema)) {
        remaining.add(predicate);
      }
    }
    filtersRemain |= !remaining.isEmpty();
    return remaining.toArray(Predicate[]::new);
  }

  /** Spark only prints these, so one that it cannot print is left out, and prunes all the same. */
  @Override
  public Predicate[] pushedPredicates() {
    return pushed.stream().filter(V2Expressions::isPrintable).toArray(Predicate[]::new);
  }

  @Override
  public void pruneColumns(StructType required) {
    if (aggregation == null) {
      schema = ReadSchema.of(table.relation(), List.of(required.fields()));
    }
  }

  @Override
  public boolean pushAggregation(
      org.apache.spark.sql.connector.expressions.aggregate.Aggregation offered) {
    Set<String> used = new HashSet<>();
    for (AggregateFunc function : offered.aggregateExpressions()) {
      Arrays.stream(function.references()).forEach(column -> used.add(column.fieldNames()[0]));
    }
    ReadSchema narrow =
        ReadSchema.of(
            table.relation(),
            Arrays.stream(schema.data().fields())
                .filter(field -> used.contains(field.name()))
                .toList());
    List<Expression> groups = V2Expressions.bindAll(offered.groupByExpressions(), narrow);
    List<Expression> calls = V2Expressions.bindAll(offered.aggregateExpressions(), narrow);
    if (filtersRemain
        || groups == null
        || calls == null
        || !groups.stream().allMatch(BoundReference.class::isInstance)) {
      return false;
    }
    aggregation =
        new Pushdown(table.options(), narrow)
            .aggregate(groups, calls.stream().map(AggregateExpression.class::cast).toList())
            .taken();
    schema = aggregation == null ? schema : narrow;
    return aggregation != null;
  }

  @Override
  public boolean pushLimit(int rows) {
    return offerLimit(rows, null);
  }

  @Override
  public boolean pushTopN(org.apache.spark.sql.connector.expressions.SortOrder[] orders, int rows) {
    return orders.length > 0
        && V2Expressions.bind(orders[0], schema) instanceof SortOrder first
        && offerLimit(rows, first);
  }

  private boolean offerLimit(int rows, @Nullable SortOrder order) {
    RowLimit taken =
        aggregation != null || filtersRemain
            ? null
            : new Pushdown(table.options(), schema).limit(rows, order);
    limit = taken == null ? limit : taken;
    return taken != null;
  }

  /** Spark keeps its own limit, and so pushes no run-time filter from above it. */
  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public Scan build() {
    List<Expression> filters =
        pushed.stream()
            .map(each -> V2Expressions.bind(each, schema))
            .filter(Objects::nonNull)
            .toList();
    return new SkimScan(table, new ScanSpec(schema, filters, filtersRemain, aggregation, limit));
  }
}
