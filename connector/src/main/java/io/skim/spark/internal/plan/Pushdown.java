package io.skim.spark.internal.plan;

import io.skim.internal.footer.ScanColumn;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.plan.Aggregation.Function;
import io.skim.spark.internal.plan.Aggregation.Measure;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * Decides what a scan takes of the filters, aggregates and limits above it. Both doors put their
 * offers here, as Catalyst's expressions bound to a schema.
 */
public record Pushdown(ScanOptions options, ReadSchema schema) {
  /**
   * What became of an aggregate.
   *
   * @param taken null if footers cannot answer it
   * @param obstacle why they cannot, unless the user has turned that off
   */
  public record Decision(@Nullable Aggregation taken, @Nullable String obstacle) {}

  /** Whether a scan applies a filter exactly, so that Spark need not apply it again. */
  public static boolean isExact(Expression filter, ReadSchema schema) {
    return Reach.of(filter, schema) == Reach.PARTITION;
  }

  public Decision aggregate(List<Expression> groups, List<AggregateExpression> calls) {
    if (!options.settings().isOn(Setting.AGGREGATES)) {
      return new Decision(null, null);
    }
    List<Measure> measures = new ArrayList<>();
    for (AggregateExpression call : calls) {
      AggregateFunction called = call.aggregateFunction();
      Function function =
          called instanceof Count
              ? Function.COUNT
              : called instanceof Min ? Function.MIN : called instanceof Max ? Function.MAX : null;
      boolean qualified = call.isDistinct() || call.filter().isDefined();
      if (function == null || qualified || called.children().size() != 1) {
        return new Decision(
            null, "footers have no " + called.prettyName() + (qualified ? " of this kind" : ""));
      }
      measures.add(new Measure(function, called.children().head()));
    }
    String obstacle = obstacle(groups, measures);
    return new Decision(
        obstacle == null ? new Aggregation(List.copyOf(groups), List.copyOf(measures)) : null,
        obstacle);
  }

  private @Nullable String obstacle(List<Expression> groups, List<Measure> measures) {
    if (Stream.concat(groups.stream(), measures.stream().map(Measure::input))
        .anyMatch(Expressions::hasSubquery)) {
      return "it holds a subquery";
    }
    if (options.ignoresBadFiles()) {
      return "ignoreCorruptFiles or ignoreMissingFiles is set, so files must be read";
    }
    for (Expression group : groups) {
      if (Reach.of(group, schema).compareTo(Reach.PARTITION) > 0) {
        return "it groups by " + Texts.of(group, schema) + ", which is no partition column";
      }
      if (!Keys.isDistinct(group.dataType())) {
        return "it groups by " + Texts.of(group, schema) + ", whose equal values can differ";
      }
    }
    ScanColumns columns = options.columns(schema);
    for (Measure measure : measures) {
      int number = columns.number(measure.input());
      DataType type = measure.input().dataType();
      boolean known =
          number != ScanColumns.NONE
              && (columns.get(number) instanceof ScanColumn.FileValue
                  ? Keys.isDistinct(type)
                  : measure.function() == Function.COUNT || Keys.isOrdered(type));
      if (!known) {
        return "footers have no statistics for " + Texts.of(measure, schema);
      }
    }
    return null;
  }

  /**
   * The limit for a scan, or null if it can make no use of it.
   *
   * @param order the first sort key, or null if any rows will do
   */
  public @Nullable RowLimit limit(int rows, @Nullable SortOrder order) {
    if (order == null) {
      return options.settings().isOn(Setting.LIMIT) ? new RowLimit(rows, null, true) : null;
    }
    List<String> path = schema.path(order.child());
    boolean ascending = order.direction().equals(Ascending$.MODULE$);
    boolean nullsFirst = order.nullOrdering().equals(NullsFirst$.MODULE$);
    return path != null && options.settings().isOn(Setting.TOP_N)
        ? new RowLimit(rows, new RowLimit.Order(path, ascending, nullsFirst), true)
        : null;
  }
}
