package io.skim.spark.internal.plan;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.ReadSchema;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.PrettyAttribute;

/** Prints a scan's expressions by their columns' names, and never a long list whole. */
public final class Texts {
  private static final int MAX_ITEMS = 10;
  private static final int MAX_CHARACTERS = 1_000;

  private Texts() {}

  public static String of(Expression bound, ReadSchema schema) {
    return Trees.up(bound, node -> readable(node, schema)).toString();
  }

  public static String of(Aggregation.Measure measure, ReadSchema schema) {
    boolean star =
        measure.function() == Aggregation.Function.COUNT && measure.input() instanceof Literal;
    return measure.function() + "(" + (star ? "*" : of(measure.input(), schema)) + ")";
  }

  private static Expression readable(Expression node, ReadSchema schema) {
    if (node instanceof BoundReference column) {
      return new PrettyAttribute(
          Objects.requireNonNull(schema.field(column.ordinal())).name(), node.dataType());
    }
    int items =
        node instanceof In in
            ? in.list().size()
            : node instanceof InSet set ? set.hset().size() : 0;
    return items <= MAX_ITEMS
        ? node
        : new PrettyAttribute(
            Trees.children(node).get(0) + " IN (" + items + " values)", node.dataType());
  }

  public static <T> String list(List<T> items, Function<T, String> text) {
    StringBuilder all = new StringBuilder("[");
    for (int i = 0; i < items.size() && all.length() <= MAX_CHARACTERS; i++) {
      all.append(i == 0 ? "" : ", ").append(text.apply(items.get(i)));
    }
    return (all.length() > MAX_CHARACTERS ? all.substring(0, MAX_CHARACTERS) + "..." : all) + "]";
  }
}
