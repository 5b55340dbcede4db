package io.skim.spark.internal.bridge;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.Alias;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;

/** Common operations on Catalyst's expressions. */
public final class Expressions {
  private Expressions() {}

  public static List<Expression> conjuncts(Expression condition) {
    return Trees.topmost(condition, node -> !(node instanceof And));
  }

  /** The AND of one or more conditions, in their order, as a shallow tree. */
  public static Expression and(List<Expression> conditions) {
    int half = conditions.size() / 2;
    return half == 0
        ? conditions.get(0)
        : new And(
            and(conditions.subList(0, half)), and(conditions.subList(half, conditions.size())));
  }

  public static boolean hasSubquery(Expression expression) {
    return Trees.any(expression, node -> node instanceof PlanExpression<?>);
  }

  /** What replaces each attribute in an expression with its position in the input. */
  public static UnaryOperator<Expression> binder(List<? extends Attribute> input) {
    Map<ExprId, Expression> bound = new HashMap<>();
    for (int i = 0; i < input.size(); i++) {
      Attribute column = input.get(i);
      bound.putIfAbsent(
          column.exprId(),
          new BoundReference(i, ((Expression) column).dataType(), column.nullable()));
    }
    return expression ->
        Trees.up(
            expression,
            node ->
                node instanceof Attribute attribute
                    ? Objects.requireNonNull(
                        bound.get(attribute.exprId()), () -> "Cannot find " + node + " in " + input)
                    : node);
  }

  /** An expression over a projection's output, restated over its input. */
  public static Expression inline(Expression expression, List<NamedExpression> projection) {
    Map<ExprId, Expression> aliases = new HashMap<>();
    for (NamedExpression item : projection) {
      if (item instanceof Alias alias) {
        aliases.put(alias.exprId(), alias.child());
      }
    }
    return Trees.up(
        expression,
        node -> {
          if (node instanceof Attribute attribute) {
            return aliases.getOrDefault(attribute.exprId(), node);
          }
          return node instanceof Alias alias ? alias.child() : node;
        });
  }
}
