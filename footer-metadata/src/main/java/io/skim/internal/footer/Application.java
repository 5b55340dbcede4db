package io.skim.internal.footer;

import io.skim.internal.footer.StoredType.Meaning;
import io.skim.internal.footer.StoredType.Physical;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A program that writes Parquet, and the faults that its statistics are known to have. The table in
 * docs/statistics.md gives the ground for each rule.
 *
 * @param createdBy the footer's words, such as "parquet-mr version 1.13.1 (build db4183)"
 * @param version 1.13.1 as 1,013,001; 0 if none is given
 * @param release whether the version is of the form 1.2.3, with no vendor's suffix
 */
record Application(String createdBy, String name, long version, boolean release) {
  private static final String JAVA = "parquet-mr";
  private static final String RUST = "parquet-rs";
  private static final String ARROW = "parquet-cpp-arrow";
  // Arrow's C++ writer, before its version 4.
  private static final String OLD_ARROW = "parquet-cpp";
  private static final String DUCKDB = "DuckDB";
  // Arrow's Go writer adds its version, xitongsys's adds "version latest", fraugster's nothing.
  private static final String GO = "parquet-go";
  private static final String SEGMENT_GO = "github.com/segmentio/parquet-go";
  private static final String SEGMENT_GO_FORK = "github.com/parquet-go/parquet-go";
  private static final String JAVASCRIPT = "hyparquet";

  /** The shortest length to which a writer is known to cut bounds by default. */
  private static final int USUAL_CUT_BYTES = 16;

  private static final Pattern NAME_END = Pattern.compile(" version| \\(|$");
  private static final Pattern VERSION =
      Pattern.compile(" version v?(\\d{1,4})\\.(\\d{1,3})(?:\\.(\\d{1,3})( |$)?)?");

  static Application parse(String createdBy) {
    Matcher end = NAME_END.matcher(createdBy);
    String name = end.find() ? createdBy.substring(0, end.start()) : createdBy;
    Matcher number = VERSION.matcher(createdBy);
    if (!number.find()) {
      return new Application(createdBy, name, 0, false);
    }
    long version =
        version(Integer.parseInt(number.group(1)), Integer.parseInt(number.group(2)))
            + (number.group(3) == null ? 0 : Integer.parseInt(number.group(3)));
    return new Application(createdBy, name, version, number.group(4) != null);
  }

  /** Whether every value of a type, NaN apart, lies within the bounds that it writes. */
  boolean boundsHold(StoredType type) {
    if (name.startsWith("Arrow2")
        || losesValuesOf(type)
        || (name.equals(JAVASCRIPT) && (type.isBytes() || type.meaning() == Meaning.DECIMAL))) {
      return false;
    }
    if (type.sortsSigned()) {
      return true;
    }
    if (type.meaning() == Meaning.PLAIN) {
      // A file that names no writer may be from the parquet-mr that overwrote its own bounds.
      return !name.isEmpty()
          && !isBefore(JAVA, 1, 10)
          && !isBefore(OLD_ARROW, 1, 3)
          && !isBefore(RUST, 6, 0)
          && !isBefore(GO, 19, 0)
          && !name.equals("flow-php parquet");
    }
    // So many writers have misordered unsigned integers and decimal bytes that only some count.
    if (type.meaning() == Meaning.DECIMAL) {
      return isFrom(JAVA, 1, 10)
          || isFrom(ARROW, 4, 0)
          || (isFrom(RUST, 20, 0) && type.physical() == Physical.FIXED_LEN_BYTE_ARRAY);
    }
    return isChecked();
  }

  /** Whether it goes wrong when it merges the bounds of a type's pages into those of a chunk. */
  boolean mergesBoundsWrongly(StoredType type) {
    return type.isBytes() && (name.equals(SEGMENT_GO) || isBefore(SEGMENT_GO_FORK, 0, 23));
  }

  /** Whether a chunk with a dictionary may have bounds in the order of pandas's categories. */
  boolean misordersDictionaries() {
    return name.equals("fastparquet-python");
  }

  /** The length from which a text max may have been cut short without being rounded up. */
  int cutsMaxAt() {
    if (name.equals(SEGMENT_GO)) {
      return 1;
    }
    return isChecked() ? Integer.MAX_VALUE : USUAL_CUT_BYTES;
  }

  /** Whether the writer's comparisons are known to be right, and its bounds to be real values. */
  boolean isChecked() {
    return isFrom(JAVA, 1, 10)
        || isFrom(OLD_ARROW, 1, 5)
        || isFrom(ARROW, 4, 0)
        || isFrom(RUST, 20, 0);
  }

  /** Whether its NULL counts of a leaf leave no NULL out. */
  boolean countsEveryNull(FileSchema.Leaf leaf) {
    return !losesValuesOf(leaf.type())
        && (leaf.path().size() == 1 || !isArrowBefore(6))
        && !isBefore(RUST, 6, 0)
        && !createdBy.equals(GO);
  }

  /** Whether it may count a NULL more than once, so that only a count of 0 can be believed. */
  boolean overcountsNulls() {
    return isPolars() || createdBy.equals(DUCKDB);
  }

  /** Whether it may take a type's bounds from a whole dictionary, with entries that no row uses. */
  boolean overstatesBounds(StoredType type) {
    return isPolars() || (type.isBytes() && name.equals(DUCKDB) && version < version(1, 5) + 6);
  }

  /** Whether it is known to start each page of a list or map at the start of a row. */
  boolean startsPagesAtRows() {
    return name.equals(JAVA) || name.equals(ARROW) || isFrom(RUST, 40, 0);
  }

  /** Whether it orders floats by {@link Double#compare}, so that a NaN becomes the max. */
  boolean sortsNaNLast() {
    return release && isFrom(JAVA, 1, 10) && isBefore(JAVA, 1, 18);
  }

  /** Arrow left parts of its dictionary arrays out of both bounds and NULL counts. */
  private boolean losesValuesOf(StoredType type) {
    return type.physical() == Physical.BYTE_ARRAY && isArrowBefore(11);
  }

  private boolean isPolars() {
    return name.equals("Polars") || name.startsWith("Arrow2");
  }

  private boolean isArrowBefore(int major) {
    return name.equals(OLD_ARROW) || isBefore(ARROW, major, 0);
  }

  private boolean isBefore(String application, int major, int minor) {
    return name.equals(application) && version < version(major, minor);
  }

  private boolean isFrom(String application, int major, int minor) {
    return name.equals(application) && version >= version(major, minor);
  }

  private static long version(int major, int minor) {
    return major * 1_000_000L + minor * 1_000L;
  }
}
