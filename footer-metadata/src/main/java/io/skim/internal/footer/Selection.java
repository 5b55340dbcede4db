package io.skim.internal.footer;

import java.io.Serializable;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Which columns' statistics to decode from footers.
 *
 * @param columns those that the query needs
 * @param spareChunks a file with no more column chunks than this is decoded whole, so that later
 *     queries on other columns need not open it again
 */
public record Selection(List<ColumnRequest> columns, int spareChunks) implements Serializable {
  public static final Selection NONE = only(List.of());
  public static final Selection ALL = new Selection(List.of(), Integer.MAX_VALUE);

  /** Just the given columns. */
  public static Selection only(List<ColumnRequest> columns) {
    return new Selection(columns, 0);
  }

  /** Whether the footer was decoded with all that it has to say of the columns. */
  public boolean isCoveredBy(Footer footer) {
    return IntStream.of(needed(footer.schema())).allMatch(footer::holds);
  }

  /** The leaves that hold the query's columns, ascending. */
  private int[] needed(FileSchema schema) {
    return columns.stream()
        .mapToInt(schema::find)
        .filter(leaf -> leaf >= 0)
        .sorted()
        .distinct()
        .toArray();
  }

  int[] decoded(FileSchema schema, int rowGroups) {
    int leaves = schema.leaves().size();
    return (long) leaves * rowGroups <= spareChunks
        ? IntStream.range(0, leaves).toArray()
        : needed(schema);
  }
}
