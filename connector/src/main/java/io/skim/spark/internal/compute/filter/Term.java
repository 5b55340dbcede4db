package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Predicate;
import io.skim.spark.internal.expression.ScanColumns;
import java.io.Serializable;

/**
 * One of the filters that a scan's rows must all pass.
 *
 * @param proof what statistics can say of it. Where they prove it, its columns are not decoded.
 * @param column the number of its one stored column, or {@link ScanColumns#NONE}
 * @param mayThrow whether it may fail for a row, and so must not run before the terms ahead of it
 */
public record Term(Condition condition, Predicate proof, int column, Role role, boolean mayThrow)
    implements Serializable {
  /** What rests on a term. */
  public enum Role {
    /** Nobody else applies it. */
    EXACT,
    /** Spark applies it again, so it is dropped if it fails or passes most rows. */
    HINT,
    /** As a hint, but it stands for the keys of a join. */
    KEYS
  }
}
