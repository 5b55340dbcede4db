package io.skim.spark.internal.compute.filter;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.expression.Keys;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Like;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.unsafe.types.UTF8String;

/**
 * Spark runs {@code c LIKE '%red%fox%'} as a regular expression on a copy of each text. A text that
 * lacks "red" or "fox" cannot match, which a search of its bytes shows in a fraction of the time.
 */
final class PatternGuards {
  private static final int MAX_GUARDS = 3;

  /** What Java makes of any bytes that are no UTF-8, so it matches other bytes than its own. */
  private static final char REPLACEMENT = 0xFFFD;

  private PatternGuards() {}

  /** A bound filter that has the same value for every row, NULL included. */
  static Expression within(Expression filter, Slots slots) {
    return Trees.up(filter, node -> node instanceof Like like ? guarded(like, slots) : node);
  }

  private static Expression guarded(Like like, Slots slots) {
    Expression column = like.left();
    if (slots.of(column) == null
        || !Keys.isOrdered(column.dataType())
        || !(like.right() instanceof Literal literal
            && literal.value() instanceof UTF8String pattern)) {
      return like;
    }
    Stream<Expression> guards =
        words(pattern.toString(), like.escapeChar()).stream()
            .map(word -> new Literal(UTF8String.fromString(word), column.dataType()))
            .map(word -> new Contains(column, word));
    return Expressions.and(Stream.concat(guards, Stream.of(like)).toList());
  }

  /** The longest stretches between wildcards. A pattern with an escape may be Spark's to refuse. */
  private static List<String> words(String pattern, char escape) {
    return pattern.indexOf(escape) >= 0 || pattern.indexOf(REPLACEMENT) >= 0
        ? List.of()
        : Arrays.stream(pattern.split("[%_]"))
            .filter(word -> !word.isEmpty())
            .sorted(Comparator.comparingInt(word -> -word.length()))
            .limit(MAX_GUARDS)
            .toList();
  }
}
