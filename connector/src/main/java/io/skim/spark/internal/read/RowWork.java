package io.skim.spark.internal.read;

import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.compute.filter.Term;
import io.skim.spark.internal.compute.filter.Threshold;
import io.skim.spark.internal.expression.ReadSchema;
import java.io.Serializable;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.jspecify.annotations.Nullable;

/**
 * What tasks do with the rows that they select, beyond decoding them. Expressions are bound to the
 * scan's schema.
 *
 * @param order the sort to keep a threshold for, if any
 * @param unwanted the stored columns that nothing above the scan reads. They are given as NULL.
 * @param functions each is given as a further column, which is NULL where it was not worked out
 * @param partial if given, the scan gives this aggregate's buffers, and no columns
 */
public record RowWork(
    List<Term> terms,
    Threshold.@Nullable Order order,
    BitSet unwanted,
    List<Expression> functions,
    @Nullable PartialAggregate partial)
    implements Serializable {
  /** Only filtering. */
  public static RowWork of(List<Term> terms) {
    return new RowWork(terms, null, new BitSet(), List.of(), null);
  }

  /** Whether the query's plan rests on it, so that rows must be decoded in batches. */
  public boolean isRequired() {
    return partial != null
        || !functions.isEmpty()
        || terms.stream().anyMatch(term -> term.role() == Term.Role.EXACT);
  }

  /** The types of the columns that the scan gives. */
  DataType[] types(ReadSchema schema) {
    Stream<DataType> types =
        partial != null
            ? partial.types().stream()
            : Stream.concat(
                Arrays.stream(schema.all().fields()).map(StructField::dataType),
                functions.stream().map(Expression::dataType));
    return types.toArray(DataType[]::new);
  }
}
