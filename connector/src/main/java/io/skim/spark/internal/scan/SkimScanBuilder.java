package io.skim.spark.internal.scan;

import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.V2Predicates;
import io.skim.spark.internal.listing.FileSource;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Aggregation.Function;
import io.skim.spark.internal.plan.Aggregation.Measure;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.plan.ScanRequest;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.SortOrder;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.Count;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.connector.expressions.aggregate.Max;
import org.apache.spark.sql.connector.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownAggregates;
import org.apache.spark.sql.connector.read.SupportsPushDownLimit;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.connector.read.SupportsPushDownTopN;
import org.apache.spark.sql.connector.read.SupportsPushDownV2Filters;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Takes what Spark pushes down through DataSourceV2. */
public final class SkimScanBuilder
    implements SupportsPushDownV2Filters,
        SupportsPushDownRequiredColumns,
        SupportsPushDownAggregates,
        SupportsPushDownLimit,
        SupportsPushDownTopN {

  private final FileSource source;
  private final ReadSchema whole;
  private final List<Predicate> pushed = new ArrayList<>();
  private boolean filtersRemain;
  private ReadSchema schema;
  private @Nullable Aggregation aggregation;
  private @Nullable RowLimit limit;

  public SkimScanBuilder(FileSource source) {
    this.source = source;
    this.whole = ReadSchema.of(source.relation(), List.of(source.relation().schema().fields()));
    this.schema = whole;
  }

  /** Claims the filters on partition columns. The others prune, but Spark must still apply them. */
  @Override
  public Predicate[] pushPredicates(Predicate[] predicates) {
    List<Predicate> remaining = new ArrayList<>();
    for (Predicate predicate : predicates) {
      Expression filter = V2Predicates.bind(predicate, whole);
      if (filter != null) {
        pushed.add(predicate);
      }
      if (filter == null || Reach.of(filter, whole) != Reach.PARTITION) {
        remaining.add(predicate);
      }
    }
    filtersRemain |= !remaining.isEmpty();
    return remaining.toArray(Predicate[]::new);
  }

  /** Spark only prints these, so one that it cannot print is left out, and prunes all the same. */
  @Override
  public Predicate[] pushedPredicates() {
    return pushed.stream().filter(V2Predicates::isPrintable).toArray(Predicate[]::new);
  }

  @Override
  public void pruneColumns(StructType required) {
    if (aggregation == null) {
      schema = ReadSchema.of(source.relation(), List.of(required.fields()));
    }
  }

  @Override
  public boolean pushAggregation(
      org.apache.spark.sql.connector.expressions.aggregate.Aggregation offered) {
    if (filtersRemain || !source.settings().isOn(Setting.AGGREGATES)) {
      return false;
    }
    Set<String> used = new HashSet<>();
    for (AggregateFunc function : offered.aggregateExpressions()) {
      Arrays.stream(function.references()).forEach(column -> used.add(column.fieldNames()[0]));
    }
    List<StructField> fields =
        Arrays.stream(whole.data().fields()).filter(field -> used.contains(field.name())).toList();
    ReadSchema narrow = ReadSchema.of(source.relation(), fields);
    List<Expression> groups = new ArrayList<>();
    for (var group : offered.groupByExpressions()) {
      Expression column = group instanceof NamedReference ? V2Predicates.bind(group, narrow) : null;
      if (column == null) {
        return false;
      }
      groups.add(column);
    }
    List<Measure> measures = new ArrayList<>();
    for (AggregateFunc function : offered.aggregateExpressions()) {
      Measure measure = measure(function, narrow);
      if (measure == null) {
        return false;
      }
      measures.add(measure);
    }
    Aggregation accepted = new Aggregation(List.copyOf(groups), List.copyOf(measures));
    if (accepted.obstacle(source, narrow) != null) {
      return false;
    }
    aggregation = accepted;
    schema = narrow;
    return true;
  }

  private static @Nullable Measure measure(AggregateFunc function, ReadSchema schema) {
    if (function instanceof CountStar) {
      return new Measure(Function.COUNT, new Literal(1, DataTypes.IntegerType));
    }
    Function kind;
    if (function instanceof Count count && !count.isDistinct()) {
      kind = Function.COUNT;
    } else if (function instanceof Min || function instanceof Max) {
      kind = function instanceof Min ? Function.MIN : Function.MAX;
    } else {
      return null;
    }
    Expression input = V2Predicates.bind(function.children()[0], schema);
    return input == null ? null : new Measure(kind, input);
  }

  @Override
  public boolean pushLimit(int rows) {
    return accept(Setting.LIMIT, new RowLimit(rows, null));
  }

  @Override
  public boolean pushTopN(SortOrder[] orders, int rows) {
    if (orders.length == 0 || !(orders[0].expression() instanceof NamedReference column)) {
      return false;
    }
    RowLimit.Order order =
        new RowLimit.Order(
            List.of(column.fieldNames()),
            orders[0].direction() == SortDirection.ASCENDING,
            orders[0].nullOrdering() == NullOrdering.NULLS_FIRST);
    return accept(Setting.TOP_N, new RowLimit(rows, order));
  }

  private boolean accept(Setting setting, RowLimit offered) {
    boolean accepted = aggregation == null && !filtersRemain && source.settings().isOn(setting);
    limit = accepted ? offered : limit;
    return accepted;
  }

  /** Spark keeps its own limit, and so pushes no run-time filter from above it. */
  @Override
  public boolean isPartiallyPushed() {
    return true;
  }

  @Override
  public Scan build() {
    List<Expression> filters = new ArrayList<>();
    for (Predicate predicate : pushed) {
      Expression filter = V2Predicates.bind(predicate, schema);
      if (filter != null) {
        filters.add(filter);
      }
    }
    return new SkimScan(
        new ScanRequest(source, schema, aggregation, limit, filtersRemain), filters);
  }
}
