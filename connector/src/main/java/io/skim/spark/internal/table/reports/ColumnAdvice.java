package io.skim.spark.internal.table.reports;

import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.plan.ValueSample;
import io.skim.spark.internal.plan.explain.Advice;
import io.skim.spark.internal.plan.explain.Adviser;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * What would help lookups by one column.
 *
 * @param cause a sentence
 * @param gain about what share of the files a lookup would then no longer open
 */
record ColumnAdvice(String cause, Advice advice, double gain) {
  /** With no more values than this, a column is said to have few. */
  private static final int FEW = 32;

  /** Less is not worth a rewrite, or the space of bloom filters. */
  private static final double WORTH_REWRITING = 0.25;

  private static final double WORTH_INDEXING = 0.5;

  static final ColumnAdvice NO_ORDER =
      new ColumnAdvice(
          "Files have no bounds for this type.", Advice.of("Filter on another column too"), 0);

  /** For a column of which some share of the files have no bounds. */
  static ColumnAdvice unbounded(Adviser adviser, boolean int96, double share) {
    return int96
        ? new ColumnAdvice(
            "INT96 has no bounds in footers.",
            adviser.analyze(
                "Write it with spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS, or measure them",
                List.of()),
            share)
        : new ColumnAdvice(
            "Some files have no bounds that can be trusted.",
            Advice.of("Rewrite them with a current writer"),
            share);
  }

  /**
   * For a column whose ranges overlap, or null if nothing would help much.
   *
   * @param opened the share of files whose bounds hold a value that is looked up
   * @param sample null if the values could not be read
   */
  static @Nullable ColumnAdvice scattered(
      Adviser adviser,
      List<String> path,
      DataType type,
      double opened,
      boolean hasBloomFilters,
      @Nullable ValueSample sample) {
    double shared = sample == null ? 0 : sample.shared();
    double byBloomFilters = opened - shared;
    if (!hasBloomFilters && isLookedUp(type) && byBloomFilters >= WORTH_INDEXING) {
      return new ColumnAdvice(
          "The files' ranges overlap, but a value is in few of them.",
          adviser.analyze("For = and IN, build bloom filters", List.of(path)),
          byBloomFilters);
    }
    double byOrder =
        (hasBloomFilters ? Math.min(opened, shared) : opened)
            - (sample == null ? 0 : 1 / sample.distinct());
    if (byOrder < WORTH_REWRITING) {
      return null;
    } else if (sample != null && sample.distinct() <= FEW) {
      return new ColumnAdvice(
          "It has about %d values, and most files hold each."
              .formatted(Math.round(sample.distinct())),
          path.size() > 1
              ? adviser.cluster(path)
              : Advice.of("If queries filter on it, partition the table by it"),
          byOrder);
    }
    return new ColumnAdvice("The files' ranges overlap.", adviser.cluster(path), byOrder);
  }

  /** Measures and times are asked for by range, which a bloom filter cannot answer. */
  private static boolean isLookedUp(DataType type) {
    return Keys.suitsBloomFilters(type)
        && Keys.isDistinct(type)
        && !(type instanceof TimestampType || type instanceof TimestampNTZType)
        && !(type instanceof DecimalType decimal && decimal.scale() > 0);
  }

  @Override
  public String toString() {
    return cause + " " + advice;
  }
}
