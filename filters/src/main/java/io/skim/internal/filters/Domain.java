package io.skim.internal.filters;

import java.io.Serializable;

/**
 * A set of a column's values: some keys, and perhaps NULL. A comparison, an IN list, IS NULL, a
 * prefix and a join's keys are each one domain.
 */
public record Domain(KeySet keys, boolean nulls) implements Serializable {
  public static Domain none(Key.Kind kind) {
    return new Domain(KeySet.none(kind), false);
  }

  public static Domain onlyNull(Key.Kind kind) {
    return new Domain(KeySet.none(kind), true);
  }

  public boolean isNone() {
    return keys.isEmpty() && !nulls;
  }

  public boolean isAll() {
    return keys.isAll() && nulls;
  }

  public Domain union(Domain other) {
    return new Domain(keys.union(other.keys), nulls || other.nulls);
  }

  public Domain intersect(Domain other) {
    return new Domain(keys.intersect(other.keys), nulls && other.nulls);
  }

  /** Every other value, NULL included. SQL's NOT also needs to know where a test is UNKNOWN. */
  public Domain complement() {
    return new Domain(keys.complement(), !nulls);
  }
}
