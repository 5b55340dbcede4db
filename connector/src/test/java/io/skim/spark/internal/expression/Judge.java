package io.skim.spark.internal.expression;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Verdict;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;

/** Translates a filter, and holds what the translation says of a row against Catalyst. */
final class Judge {
  private final Expression filter;
  private final ScanColumns columns;
  private final Predicate predicate;

  Judge(StructType data, Expression filter) {
    this.filter = filter;
    this.columns =
        new ScanColumns(
            new ReadSchema(data, new StructType(), null),
            new ScanColumns.Matching(false, false, true));
    this.predicate = new Translator(columns, 100).translate(List.of(filter));
  }

  Predicate predicate() {
    return predicate;
  }

  /** Whether the translation decides the row. Fails if it decides otherwise than Catalyst. */
  boolean decides(InternalRow row) {
    Verdict verdict =
        predicate.fold(
            constant -> constant,
            leaf -> verdict(leaf, row),
            (left, right) -> combine(left, right, Verdict.NONE),
            (left, right) -> combine(left, right, Verdict.ALL));
    Object truth = filter.eval(row);
    if (verdict == (Boolean.TRUE.equals(truth) ? Verdict.NONE : Verdict.ALL)) {
      throw new AssertionError(
          "%s is %s for %s, but %s says %s".formatted(filter, truth, row, predicate, verdict));
    }
    return verdict != Verdict.SOME;
  }

  private Verdict verdict(Predicate.Leaf leaf, InternalRow row) {
    if (holds(leaf.match().must(), leaf.column(), row)) {
      return Verdict.ALL;
    }
    return holds(leaf.match().may(), leaf.column(), row) ? Verdict.SOME : Verdict.NONE;
  }

  private boolean holds(Domain domain, int column, InternalRow row) {
    Object value = columns.expression(column).eval(row);
    return value == null
        ? domain.nulls()
        : domain.keys().contains(Keys.key(columns.get(column).type(), value));
  }

  private static Verdict combine(Verdict left, Verdict right, Verdict decisive) {
    if (left == decisive || right == decisive) {
      return decisive;
    }
    return left == right ? left : Verdict.SOME;
  }
}
