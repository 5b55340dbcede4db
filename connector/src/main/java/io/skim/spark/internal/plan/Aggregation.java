package io.skim.spark.internal.plan;

import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.FileSource;
import java.io.Serializable;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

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

  /** Why footers cannot answer this, or null if they can. */
  public @Nullable String obstacle(FileSource source, ReadSchema schema) {
    if (source.ignoresBadFiles()) {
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
    ScanColumns columns = new ScanColumns(source, schema);
    for (Measure measure : measures) {
      int number = columns.number(measure.input());
      boolean known =
          number != ScanColumns.NONE
              && (columns.get(number) instanceof ScanColumn.FileValue
                  ? Keys.isDistinct(measure.input().dataType())
                  : measure.function() == Function.COUNT
                      || Keys.isOrdered(measure.input().dataType()));
      if (!known) {
        return "footers have no statistics for " + describe(measure, schema);
      }
    }
    return null;
  }

  /** The types of a partial result. */
  public List<DataType> types() {
    return Stream.concat(
            groups.stream().map(Expression::dataType), measures.stream().map(Measure::type))
        .toList();
  }

  static String describe(Measure measure, ReadSchema schema) {
    boolean star = measure.function() == Function.COUNT && measure.input() instanceof Literal;
    return measure.function() + "(" + (star ? "*" : Texts.of(measure.input(), schema)) + ")";
  }
}
