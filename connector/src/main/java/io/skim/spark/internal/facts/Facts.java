package io.skim.spark.internal.facts;

import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What can be known of one listing's files without reading their rows: footers and the index. */
public interface Facts {
  /**
   * The facts for one plan.
   *
   * @param columns those that the plan will ask about, by their numbers
   * @param files those that it may ask about, by their numbers in the listing
   * @param columnsRead how many stored columns the scan reads, which tells what a skip saves
   */
  View open(List<ScanColumn> columns, int[] files, int columnsRead);

  /** How many of the files that a plan may ask about the index lacks. */
  record Coverage(int lacking, int files) {}

  /** The facts as one plan sees them. For one thread. */
  interface View {
    /** The file's footer if it is indexed or cached with all the plan's columns, or else null. */
    @Nullable Footer known(int file);

    /** Fetches the footers of some files, and gives null for one that cannot be had. */
    @Nullable Footer[] fetch(int[] files);

    /** What else is known of some row groups than their footers say, the cheapest source first. */
    List<StatisticsSource> sources(RowGroups groups);

    /** Null if the table has no index. */
    @Nullable Coverage coverage();

    /** Whether the index holds this version of the file. */
    boolean isIndexed(int file);

    /** Whether the index has bloom filters for a column. */
    boolean hasBloomFilters(int column);
  }
}
