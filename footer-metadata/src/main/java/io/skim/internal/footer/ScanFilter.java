package io.skim.internal.footer;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Predicate;
import java.io.Serializable;
import java.util.List;

/**
 * A predicate, with what each of its column numbers stands for.
 *
 * @param longestList how many values the longest IN list has that the user wrote out
 */
public record ScanFilter(Predicate predicate, List<ScanColumn> columns, int longestList)
    implements Serializable {
  public Key.Kind kind(int column) {
    return columns.get(column).type().kind();
  }

  /** The stored columns among some. */
  public static List<ColumnRequest> requests(List<ScanColumn> columns) {
    return columns.stream()
        .filter(ScanColumn.Data.class::isInstance)
        .map(column -> ((ScanColumn.Data) column).request())
        .toList();
  }
}
