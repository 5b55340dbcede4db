package io.skim.spark.internal.plan;

import io.skim.spark.internal.expression.ReadSchema;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * What a scan is asked for. Both doors fill one, and the planner needs no more of the query.
 *
 * @param filters bound to the schema. Those on partition columns alone are applied exactly, as are
 *     those that the work names. Rows that fail the others may still be read.
 * @param hasOtherFilters whether rows must also pass filters that the scan is not told
 * @param aggregation if given, the scan's rows are wanted only for this
 * @param limit if given, only so many of the rows that pass the filters are wanted
 */
public record ScanSpec(
    ReadSchema schema,
    List<Expression> filters,
    boolean hasOtherFilters,
    @Nullable Aggregation aggregation,
    @Nullable RowLimit limit,
    ScanWork work) {
  /** A scan that leaves all work on rows to Spark. */
  public ScanSpec(
      ReadSchema schema,
      List<Expression> filters,
      boolean hasOtherFilters,
      @Nullable Aggregation aggregation,
      @Nullable RowLimit limit) {
    this(schema, filters, hasOtherFilters, aggregation, limit, ScanWork.NONE);
  }

  /** A scan of every row. */
  public static ScanSpec of(ReadSchema schema) {
    return new ScanSpec(schema, List.of(), false, null, null);
  }

  /** This scan, with more filters. */
  public ScanSpec where(List<Expression> more) {
    List<Expression> all = Stream.concat(filters.stream(), more.stream()).toList();
    return new ScanSpec(schema, all, hasOtherFilters, aggregation, limit, work);
  }

  /** This scan, with filters on stored columns that it must apply exactly. */
  public ScanSpec whereExactly(List<Expression> exact) {
    return new ScanSpec(schema, filters, hasOtherFilters, aggregation, limit, work.withExact(exact))
        .where(exact);
  }

  /** This scan, less some files that another reader takes. */
  public ScanSpec without(BitSet files) {
    return new ScanSpec(schema, filters, hasOtherFilters, aggregation, limit, work.without(files));
  }

  /** The filters that partition values decide, or else those that they do not. */
  List<Expression> filters(boolean onPartitions) {
    return filters.stream()
        .filter(filter -> Pushdown.isExact(filter, schema) == onPartitions)
        .toList();
  }
}
