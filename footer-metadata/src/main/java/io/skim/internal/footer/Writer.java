package io.skim.internal.footer;

import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/**
 * What a footer says of how it was written, and so which of its statistics can be believed.
 *
 * @param createdBy the writer's name and version, or empty. If the file was made by copying the
 *     chunks of others, their writers follow, one to a line.
 * @param orders a character for each leaf, with the number of its ColumnOrder; empty if not given
 * @param modernInt96 whether Spark states that INT96 values, which have a mode of their own, are in
 *     the modern calendar
 */
public record Writer(String createdBy, String orders, Calendar calendar, boolean modernInt96)
    implements Serializable {
  static final char TYPE_ORDER = 1;
  static final char IEEE_754_TOTAL_ORDER = 2;

  /** The calendar of the file's dates and timestamps. Only Spark states one. */
  public enum Calendar {
    MODERN,
    /** Julian before 1582, as Spark wrote before 3.0 and still does in its LEGACY mode. */
    HYBRID,
    UNSTATED
  }

  /** Whether no row of a list or map runs over two pages, as skipping such pages requires. */
  public boolean startsPagesAtRows() {
    return applications().stream().allMatch(Application::startsPagesAtRows);
  }

  /** Whether every program that wrote the file is one whose statistics have been checked. */
  public boolean isChecked() {
    return applications().stream().allMatch(Application::isChecked);
  }

  /**
   * Whether the file is from Spark, or from a plain release of a checked writer. A vendor's fork
   * may put fields of its own in a footer, which not every reader passes over.
   */
  public boolean isCommon() {
    return isChecked()
        && (calendar != Calendar.UNSTATED
            || applications().stream().allMatch(Application::release));
  }

  /** Every program whose statistics may be in the file. */
  List<Application> applications() {
    return Arrays.stream(createdBy.split("\n", -1)).map(Application::parse).toList();
  }

  /** Whether min_value and max_value, and a page index, are said to be in the type's order. */
  boolean declaresOrder(int leaf, StoredType type) {
    if (orders.isEmpty()) {
      // With no order declared the bounds have no meaning, but signed numbers have only one order.
      return type.sortsSigned();
    }
    return order(leaf) == TYPE_ORDER || (order(leaf) == IEEE_754_TOTAL_ORDER && type.isFloat());
  }

  /**
   * Whether a float column with a NaN has NaN as its max, so that any other max rules NaN out. The
   * format asks writers to leave NaN out, and tools copy such chunks into files that bear
   * parquet-java's name. So this holds only for files that Spark wrote, which state a calendar.
   */
  boolean boundsCoverNaN(int leaf) {
    return calendar != Calendar.UNSTATED
        && order(leaf) == TYPE_ORDER
        && createdBy.indexOf('\n') < 0
        && Application.parse(createdBy).sortsNaNLast();
  }

  private char order(int leaf) {
    return leaf < orders.length() ? orders.charAt(leaf) : 0;
  }
}
