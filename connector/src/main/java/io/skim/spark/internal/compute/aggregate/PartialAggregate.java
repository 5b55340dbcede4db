package io.skim.spark.internal.compute.aggregate;

import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Kernels;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.expression.Keys;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Average;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.apache.spark.sql.catalyst.expressions.aggregate.Sum;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * An aggregate that a scan accumulates as it decodes. The scan gives rows of the groups and then
 * the buffers of Spark's own functions, any number of rows for a group, and Spark merges them.
 *
 * @param groups bound to the scan's columns, as the functions are
 */
public record PartialAggregate(List<Expression> groups, List<AggregateFunction> functions)
    implements Serializable {
  /** Why a scan cannot accumulate a call, or null if it can. */
  public static @Nullable String obstacle(AggregateExpression call, Slots slots) {
    AggregateFunction function = call.aggregateFunction();
    String name = function.prettyName();
    if (call.isDistinct() || call.filter().isDefined() || function.children().size() != 1) {
      return "it has " + name + " with DISTINCT, a FILTER or several arguments";
    }
    Expression input = function.children().head();
    DataType type = input.dataType();
    boolean known =
        function instanceof Count
            || ((function instanceof Min || function instanceof Max)
                && Keys.isOrdered(type)
                && Form.of(type) != Form.WIDE_DECIMAL)
            || ((function instanceof Sum || function instanceof Average)
                && type instanceof NumericType
                && !name.startsWith("try_"));
    if (!known) {
      return "it has " + name + " of " + type.catalogString();
    }
    return Kernels.isFast(input, slots)
        ? null
        : "the argument of " + name + " is no arithmetic on functions of single columns";
  }

  /**
   * Whether a scan can group by an expression. It tells values apart by their bits, so under a
   * collation it may make more groups than there are, which Spark then merges.
   */
  public static boolean canGroupBy(Expression group, Slots slots) {
    return Kernels.isFast(group, slots) && Form.of(group.dataType()) != Form.WIDE_DECIMAL;
  }

  /** The expressions that are evaluated for each row. */
  public List<Expression> inputs() {
    return Stream.concat(groups.stream(), functions.stream().map(each -> each.children().head()))
        .toList();
  }

  /** The types of the rows that the scan gives. */
  public List<DataType> types() {
    return Stream.concat(
            groups.stream().map(Expression::dataType),
            functions.stream().flatMap(function -> bufferTypes(function).stream()))
        .toList();
  }

  static List<DataType> bufferTypes(AggregateFunction function) {
    return Arrays.stream(function.aggBufferSchema().fields()).map(StructField::dataType).toList();
  }
}
