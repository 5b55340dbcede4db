package io.skim.spark.internal.plan;

import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;

/**
 * An aggregate that footers can answer in whole or in part. Its expressions are bound to the scan's
 * schema. A partial result is a row of the groups and then the measures.
 */
public record Aggregation(List<Expression> groups, List<Measure> measures) implements Serializable {
  /** The aggregate functions that statistics know. */
  public enum Function {
    COUNT,
    MIN,
    MAX
  }

  /** One aggregate function of one expression. COUNT(*) is the count of a literal. */
  public record Measure(Function function, Expression input) implements Serializable {
    public DataType type() {
      return function == Function.COUNT ? DataTypes.LongType : input.dataType();
    }
  }

  /** The types of a partial result. */
  public List<DataType> types() {
    return Stream.concat(
            groups.stream().map(Expression::dataType), measures.stream().map(Measure::type))
        .toList();
  }
}
