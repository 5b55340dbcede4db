package io.skim.spark.internal.rules.runtime;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.scan.ScanInput;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.ConditionalExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedExpression$;
import org.apache.spark.sql.catalyst.expressions.Unevaluable;
import org.apache.spark.sql.catalyst.expressions.UserDefinedExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.Metadata;
import org.apache.spark.sql.types.NumericType;

/**
 * Has a scan compute functions of one column, once for each dictionary entry. In an operator above
 * it, {@code f(c)} becomes {@code coalesce(ready, f(c))}. The scan gives NULL where there is no
 * dictionary or the function fails, so Spark then runs it in its own place, and an error shows for
 * just the rows for which it would have.
 */
final class ReadyFunctions {
  /** Each is a further column of the scan. */
  private static final int MAX_FUNCTIONS = 32;

  private final ScanInput input;
  private final Slots slots;
  private final boolean isOn;
  private final Map<Expression, Attribute> ready = new LinkedHashMap<>();

  ReadyFunctions(ScanInput input, boolean isOn) {
    this.input = input;
    this.slots = new Slots(input.schema());
    this.isOn = isOn;
  }

  /** The functions, over the scan's columns. */
  List<Expression> functions() {
    return List.copyOf(ready.keySet());
  }

  /** The column for each function. */
  List<Attribute> columns() {
    return List.copyOf(ready.values());
  }

  /**
   * Chooses the functions in some expressions of one operator.
   *
   * @param toScan restates an expression over the scan's columns
   * @return what puts their columns into an expression
   */
  UnaryOperator<Expression> choose(List<Expression> expressions, UnaryOperator<Expression> toScan) {
    Set<Expression> found = new LinkedHashSet<>();
    for (Expression expression : isOn ? expressions : List.<Expression>of()) {
      Trees.topmost(
              expression, node -> node instanceof LambdaFunction || isWorthComputing(node, toScan))
          .stream()
          .filter(node -> !(node instanceof LambdaFunction))
          .forEach(found::add);
    }
    // Where there is no dictionary, Spark would no longer run the split in split(c)[0] and
    // split(c)[1] just once.
    Map<Expression, Long> uses =
        found.stream()
            .flatMap(function -> costlyParts(function).distinct())
            .collect(Collectors.groupingBy(part -> part, Collectors.counting()));
    Map<Expression, Attribute> chosen = new HashMap<>();
    for (Expression function : found) {
      if (ready.size() < MAX_FUNCTIONS
          && costlyParts(function).allMatch(part -> uses.getOrDefault(part, 0L) == 1)) {
        chosen.put(function, ready.computeIfAbsent(toScan.apply(function), ReadyFunctions::column));
      }
    }
    return chosen.isEmpty() ? expression -> expression : expression -> replace(expression, chosen);
  }

  private static Expression replace(Expression node, Map<Expression, Attribute> chosen) {
    Attribute column = chosen.get(node);
    return column != null
        ? new Coalesce(Scala.seq(List.of(column, node)))
        : Trees.mapChildren(node, child -> replace(child, chosen));
  }

  private static Attribute column(Expression function) {
    return new AttributeReference(
        function.prettyName(),
        function.dataType(),
        true,
        Metadata.empty(),
        NamedExpression$.MODULE$.newExprId(),
        Scala.nil());
  }

  private boolean isWorthComputing(Expression node, UnaryOperator<Expression> toScan) {
    if (node instanceof NamedExpression
        || !node.deterministic()
        || node.references().size() != 1
        || Trees.any(node, ReadyFunctions::staysWithSpark)
        || !Form.isPlain(node.dataType())
        || costlyParts(node).findAny().isEmpty()) {
      return false;
    }
    Expression function = toScan.apply(node);
    return function.deterministic()
        && !Expressions.hasSubquery(function)
        && slots.storedInputs(input.bind(function)) == 1;
  }

  private static boolean staysWithSpark(Expression node) {
    return node instanceof AggregateExpression
        || (node instanceof Unevaluable && !(node instanceof Attribute));
  }

  /** The parts of an expression that cost more than reading a further column does. */
  private static Stream<Expression> costlyParts(Expression node) {
    List<Expression> all = new ArrayList<>(List.of(node));
    for (int i = 0; i < all.size(); i++) {
      all.addAll(Trees.children(all.get(i)));
    }
    return all.stream().filter(part -> !isCheap(part));
  }

  private static boolean isCheap(Expression node) {
    boolean onNumbers =
        Stream.concat(Stream.of(node), Trees.children(node).stream())
            .map(Expression::dataType)
            .allMatch(type -> type instanceof NumericType || type instanceof BooleanType);
    return node.children().isEmpty()
        || node instanceof GetStructField
        || node instanceof IsNull
        || node instanceof IsNotNull
        || node instanceof ConditionalExpression
        || (onNumbers && !(node instanceof UserDefinedExpression));
  }
}
