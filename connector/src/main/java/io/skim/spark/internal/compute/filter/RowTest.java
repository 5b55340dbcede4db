package io.skim.spark.internal.compute.filter;

import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.Window;

/** Tests many rows at once. For one thread. */
@FunctionalInterface
interface RowTest {
  /**
   * Puts the positions of the rows that pass into an array other than theirs, and counts them.
   *
   * @throws RowFailure if one of Spark's expressions fails
   */
  int select(Window window, Rows rows, int[] passing);
}
