package io.skim.spark.internal.plan;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.listing.Listing;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Evaluates filters on partition values. That is exact, so no row need be tested again. */
final class PartitionPruner {
  private PartitionPruner() {}

  /** The files of the partitions that pass, ascending. */
  static int[] files(Listing listing, ReadSchema schema, List<Expression> filters) {
    // Those known beforehand go first, as in Spark, for they may keep the others from failing.
    List<Expression> ordered =
        filters.stream().sorted(Comparator.comparing(Expressions::hasSubquery)).toList();

    FileValues rows = new FileValues(listing, schema);
    IntStream.Builder files = IntStream.builder();
    for (int partition = 0; partition < listing.partitions(); partition++) {
      if (passes(ordered, rows.ofPartition(partition))) {
        for (int file = listing.firstFile(partition);
            file < listing.firstFile(partition + 1);
            file++) {
          files.add(file);
        }
      }
    }
    return files.build().toArray();
  }

  private static boolean passes(List<Expression> filters, InternalRow row) {
    for (Expression filter : filters) {
      try {
        if (!(filter.eval(row) instanceof Boolean passes && passes)) {
          return false;
        }
      } catch (Exception e) {
        // A join tests its keys itself, and perhaps on none of this partition's rows.
        if (!(filter instanceof DynamicPruningExpression)) {
          throw e;
        }
      }
    }
    return true;
  }
}
