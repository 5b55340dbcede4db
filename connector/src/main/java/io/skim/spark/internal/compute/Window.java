package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Values;

/** The columns of some consecutive rows of a row group. */
@FunctionalInterface
public interface Window {
  /**
   * A slot's values, at the positions of all the rows that are still wanted. They are decoded when
   * they are first asked for, and only then.
   */
  Values values(Slot slot);
}
