package io.skim.spark.internal.expression;

import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Cast;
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
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.connector.expressions.GeneralScalarExpression;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.types.BinaryType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;
import scala.Option;

/** Turns DataSourceV2 expressions back into Catalyst's, so that one translator serves both. */
public final class V2Predicates {
  private static final int MAX_SCANNED_LIST = 10;

  private V2Predicates() {}

  /** The same expression bound to the schema, or null if any part of it is not understood. */
  public static @Nullable Expression bind(
      org.apache.spark.sql.connector.expressions.Expression expression, ReadSchema schema) {
    if (expression instanceof NamedReference column) {
      return schema.reference(List.of(column.fieldNames()));
    }
    if (expression instanceof org.apache.spark.sql.connector.expressions.Literal<?> literal) {
      return new Literal(literal.value(), literal.dataType());
    }
    List<Expression> operands = new ArrayList<>();
    for (var child : expression.children()) {
      Expression operand = bind(child, schema);
      if (operand == null) {
        return null;
      }
      operands.add(operand);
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
