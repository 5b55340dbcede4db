package io.skim.spark.internal.plan;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A limit directly above a scan. Spark still applies it, so the scan may give more rows.
 *
 * @param order the first sort key, or null if any rows will do
 * @param certain false if more rows may be wanted after all, so that no file may be left out
 */
public record RowLimit(int rows, @Nullable Order order, boolean certain) {
  /** For a query that most likely asks only whether there is a row. */
  public static final RowLimit LIKELY_ONE = new RowLimit(1, null, false);

  /** A sort by a column or a nested field. */
  public record Order(List<String> path, boolean ascending, boolean nullsFirst) {}

  @Override
  public String toString() {
    if (order == null) {
      return certain ? Integer.toString(rows) : "likely " + rows;
    }
    return "%d by %s %s NULLS %s"
        .formatted(
            rows,
            String.join(".", order.path()),
            order.ascending() ? "ASC" : "DESC",
            order.nullsFirst() ? "FIRST" : "LAST");
  }
}
