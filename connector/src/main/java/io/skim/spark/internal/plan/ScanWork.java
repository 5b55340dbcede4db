package io.skim.spark.internal.plan;

import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import java.util.BitSet;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * What a scan does with rows in place of Spark's operators. Expressions are bound to its schema.
 *
 * @param filtersRows false if no row may be dropped by testing it
 * @param exact those of the scan's filters on stored columns that Spark does not apply
 * @param unwanted the stored columns that nothing above the scan reads
 * @param functions functions of one column, each given as a further column
 * @param partial if given, the scan gives this aggregate's buffers, and no columns
 * @param handedOver the files that Comet reads in the scan's place, by their numbers in the listing
 */
public record ScanWork(
    boolean filtersRows,
    List<Expression> exact,
    BitSet unwanted,
    List<Expression> functions,
    @Nullable PartialAggregate partial,
    BitSet handedOver) {
  /** For a scan that gives every column, and whose filters Spark applies again. */
  public static final ScanWork NONE = new ScanWork(true, List.of(), new BitSet(), List.of(), null);

  /** For a scan that reads all its files itself. */
  public ScanWork(
      boolean filtersRows,
      List<Expression> exact,
      BitSet unwanted,
      List<Expression> functions,
      @Nullable PartialAggregate partial) {
    this(filtersRows, exact, unwanted, functions, partial, new BitSet());
  }

  public ScanWork withExact(List<Expression> filters) {
    return new ScanWork(filtersRows, filters, unwanted, functions, partial, handedOver);
  }

  ScanWork without(BitSet files) {
    return new ScanWork(filtersRows, exact, unwanted, functions, partial, files);
  }
}
