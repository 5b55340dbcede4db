package io.skim.spark.internal.plan.explain;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.Unskippable;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.ScanSpec;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.BloomFilterMightContain;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.DynamicPruning;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;

/**
 * A scan's filters, by what they can do for it.
 *
 * @param runtime those that a join or a subquery completes
 * @param data the others that partition values do not decide
 * @param pushed those of {@code data} that can skip a file, less the ones that others imply
 * @param unskippable what keeps others of {@code data} from skipping
 */
record FilterKinds(
    List<Expression> partition,
    List<Expression> runtime,
    List<Expression> data,
    List<Expression> pushed,
    List<Unskippable> unskippable) {
  static FilterKinds of(ScanSpec spec, ScanColumns columns) {
    List<Expression> partition = new ArrayList<>();
    List<Expression> runtime = new ArrayList<>();
    List<Expression> data = new ArrayList<>();
    for (Expression filter : spec.filters()) {
      if (filter instanceof DynamicPruningExpression || Expressions.hasSubquery(filter)) {
        runtime.add(filter);
      } else if (Trees.any(
          filter, node -> node.children().isEmpty() && !(node instanceof Literal))) {
        (Pushdown.isExact(filter, spec.schema()) ? partition : data).add(filter);
      }
    }
    // Spark adds IS NOT NULL of each column that a filter tests, which then says nothing new.
    Set<Expression> tested = new HashSet<>();
    for (Expression filter : data.isEmpty() ? data : spec.filters()) {
      if (!(filter instanceof IsNotNull)) {
        addColumns(filter, tested);
      }
    }
    List<Expression> pushed = new ArrayList<>();
    Set<Unskippable> unskippable = new LinkedHashSet<>();
    for (Expression filter : data) {
      if (!(filter instanceof IsNotNull test && tested.contains(test.child()))) {
        Unskippable obstacle = Unskippable.in(filter, columns);
        if (obstacle == null) {
          pushed.add(filter);
        } else {
          unskippable.add(obstacle);
        }
      }
    }
    runtime.stream()
        .filter(
            filter ->
                !(filter instanceof DynamicPruning || filter instanceof BloomFilterMightContain))
        .map(filter -> Unskippable.in(filter, columns))
        .filter(Objects::nonNull)
        .forEach(unskippable::add);
    return new FilterKinds(partition, runtime, data, pushed, List.copyOf(unskippable));
  }

  private static void addColumns(Expression expression, Set<Expression> columns) {
    for (Expression found :
        Trees.topmost(
            expression, node -> node instanceof BoundReference || node instanceof GetStructField)) {
      columns.add(found);
      Trees.children(found).forEach(parent -> addColumns(parent, columns));
    }
  }

  /** The filters that statistics are held against, but for IS NOT NULL, which seldom skips. */
  List<Expression> selective() {
    return Stream.concat(pushed.stream(), runtime.stream())
        .filter(filter -> !(filter instanceof IsNotNull))
        .toList();
  }
}
