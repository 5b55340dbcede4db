package io.skim.spark.internal.expression;

import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Ascending$;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.Descending$;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.NullsFirst$;
import org.apache.spark.sql.catalyst.expressions.NullsLast$;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.SortOrder;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.NullOrdering;
import org.apache.spark.sql.connector.expressions.SortDirection;
import org.apache.spark.sql.connector.expressions.aggregate.AggregateFunc;
import org.apache.spark.sql.connector.expressions.aggregate.CountStar;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Turns DataSourceV2 expressions back into Catalyst's, so that one translator serves both. */
public final class V2Expressions {
  private static final int MAX_SCANNED_LIST = 10;

  private V2Expressions() {}

  /** The same expression bound to the schema, or null if any part of it is not understood. */
  public static @Nullable Expression bind(
      org.apache.spark.sql.connector.expressions.Expression expression, ReadSchema schema) {
    if (expression instanceof NamedReference column) {
      return schema.reference(List.of(column.fieldNames()));
    }
    if (expression instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal) {
      return new Literal(literal.value(), literal.dataType());
    }
    List<Expression> operands = bindAll(expression.children(), schema);
    if (operands == null) {
      return null;
    }
    if (expression instanceof AggregateFunc function) {
      AggregateFunction same = aggregate(function, operands);
      return same == null ? null : same.toAggregateExpression();
    }
    if (expression instanceof org.apache.spark.sql.connector.expressions.SortOrder order) {
      return new SortOrder(
          operands.get(0),
          order.direction() == SortDirection.ASCENDING ? Ascending$.MODULE$ : Descending$.MODULE$,
          order.nullOrdering() == NullOrdering.NULLS_FIRST
              ? NullsFirst$.MODULE$
              : NullsLast$.MODULE$,
          Scala.nil());
    }
    if (expression instanceof org.apache.spark.sql.connector.expressions.Cast cast) {
      // Any other cast depends on a mode or a time zone that was not passed on.
      Expression operand = operands.get(0);
      boolean widens =
          operand.dataType() instanceof NumericType
              && cast.dataType() instanceof NumericType
              && Cast.canUpCast(operand.dataType(), cast.dataType());
      return widens ? new Cast(operand, cast.dataType(), Option.empty()) : null;
    }
    return expression instanceof GeneralScalarExpression call ? call(call.name(), operands) : null;
  }

  /** The same expressions bound to the schema, or null if any of them is not understood. */
  public static @Nullable List<Expression> bindAll(
      org.apache.spark.sql.connector.expressions.Expression[] expressions, ReadSchema schema) {
    List<Expression> bound = new ArrayList<>();
    for (var expression : expressions) {
      Expression one = bind(expression, schema);
      if (one == null) {
        return null;
      }
      bound.add(one);
    }
    return bound;
  }

  private static @Nullable AggregateFunction aggregate(
      AggregateFunc call, List<Expression> inputs) {
    if (call instanceof CountStar) {
      return new Count(Scala.seq(List.of(new Literal(1, DataTypes.IntegerType))));
    } else if (call instanceof org.apache.spark.sql.connector.expressions.aggregate.Count count) {
      return count.isDistinct() ? null : new Count(Scala.seq(inputs));
    } else if (call instanceof org.apache.spark.sql.connector.expressions.aggregate.Min) {
      return new Min(inputs.get(0));
    }
    return call instanceof org.apache.spark.sql.connector.expressions.aggregate.Max
        ? new Max(inputs.get(0))
        : null;
  }

  /** False for a NULL of type BINARY, on which the toString of Spark 4.1 fails an assertion. */
  public static boolean isPrintable(
      org.apache.spark.sql.connector.expressions.Expression expression) {
    if (expression instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal) {
      return literal.value() != null || !(literal.dataType() instanceof BinaryType);
    }
    for (var child : expression.children()) {
      if (!isPrintable(child)) {
        return false;
      }
    }
    return true;
  }

  private static @Nullable Expression call(String name, List<Expression> operands) {
    if (operands.isEmpty()) {
      return switch (name) {
        case "ALWAYS_TRUE" -> Literal.TrueLiteral();
        case "ALWAYS_FALSE" -> Literal.FalseLiteral();
        default -> null;
      };
    }
    Expression left = operands.get(0);
    Expression right = operands.get(operands.size() - 1);
    if (!operands.stream().allMatch(operand -> operand.dataType().equals(left.dataType()))) {
      return null;
    }
    return switch (name) {
      case "AND" -> new And(left, right);
      case "OR" -> new Or(left, right);
      case "NOT" -> new Not(left);
      case "BOOLEAN_EXPRESSION" -> left;
      case "IS_NULL" -> new IsNull(left);
      case "IS_NOT_NULL" -> new IsNotNull(left);
      case "=" -> new EqualTo(left, right);
      case "<>" -> new Not(new EqualTo(left, right));
      case "<=>" -> new EqualNullSafe(left, right);
      case "<" -> new LessThan(left, right);
      case "<=" -> new LessThanOrEqual(left, right);
      case ">" -> new GreaterThan(left, right);
      case ">=" -> new GreaterThanOrEqual(left, right);
      case "STARTS_WITH" -> new StartsWith(left, right);
      case "ENDS_WITH" -> new EndsWith(left, right);
      case "CONTAINS" -> new Contains(left, right);
      case "IN" -> in(left, operands.subList(1, operands.size()));
      default -> null;
    };
  }

  private static Expression in(Expression value, List<Expression> list) {
    if (list.size() <= MAX_SCANNED_LIST || !list.stream().allMatch(Literal.class::isInstance)) {
      return new In(value, Scala.seq(list));
    }
    List<Object> values = list.stream().map(item -> ((Literal) item).value()).toList();
    return new InSet(value, Scala.<Object>seq(values).toSet());
  }
}
