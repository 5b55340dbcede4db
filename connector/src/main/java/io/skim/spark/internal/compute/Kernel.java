package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;

/** Evaluates an expression of a plain type for many rows at once. For one thread. */
@FunctionalInterface
public interface Kernel {
  /** The value for each row, valid until the next call. It raises what Spark would for a row. */
  ValuesVector evaluate(Window window, Rows rows);

  /** The values of a slot as they are. */
  static Kernel of(Slot slot) {
    ValuesVector vector = new ValuesVector(slot.type());
    return (window, rows) -> vector.show(window.values(slot), rows);
  }
}
