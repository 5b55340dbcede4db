package io.skim.spark.internal.expression;

import io.skim.spark.internal.bridge.Trees;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.expressions.StringRegexExpression;
import org.jspecify.annotations.Nullable;

/**
 * A test that no statistics of files can decide. It is told from the shape of a filter alone, so
 * nothing is evaluated, and subqueries need not have run.
 *
 * @param columns the names of the columns that it is of
 */
public record Unskippable(Cause cause, List<String> columns) {
  /** Why {@link Translator} makes nothing of a test. */
  public enum Cause {
    NOT_DETERMINISTIC,
    VARIANT,
    ELEMENTS,
    COLLATION,
    TEXT_MATCH,
    SEVERAL_COLUMNS,
    FUNCTION
  }

  /** What keeps a bound filter from skipping any file, or null if it may skip some. */
  public static @Nullable Unskippable in(Expression filter, ScanColumns columns) {
    Expression test = obstacle(filter, true, columns);
    if (test == null) {
      return null;
    }
    ReadSchema schema = columns.schema();
    List<Expression> inputs = Trees.topmost(test, node -> schema.path(node) != null);
    List<String> names =
        inputs.stream()
            .map(
                input -> {
                  List<String> path = Objects.requireNonNull(schema.path(input));
                  return isVariant(input) ? path.get(0) : String.join(".", path);
                })
            .distinct()
            .toList();
    return new Unskippable(cause(test, inputs, names.size()), names);
  }

  private static Cause cause(Expression test, List<Expression> inputs, int columns) {
    if (!test.deterministic()) {
      return Cause.NOT_DETERMINISTIC;
    } else if (inputs.stream().anyMatch(Unskippable::isVariant)) {
      return Cause.VARIANT;
    } else if (inputs.stream().anyMatch(input -> Keys.typeOf(input.dataType()) == null)) {
      return Cause.ELEMENTS;
    } else if (inputs.stream().anyMatch(input -> !Keys.isOrdered(input.dataType()))) {
      return Cause.COLLATION;
    } else if (columns > 1) {
      return Cause.SEVERAL_COLUMNS;
    }
    return test instanceof Contains
            || test instanceof EndsWith
            || test instanceof StringRegexExpression
        ? Cause.TEXT_MATCH
        : Cause.FUNCTION;
  }

  private static boolean isVariant(Expression input) {
    return input.dataType().typeName().equals("variant")
        || Trees.any(
            input,
            node ->
                node instanceof GetStructField field
                    && field
                        .childSchema()
                        .fields()[field.ordinal()]
                        .metadata()
                        .contains(ScanColumns.VARIANT_PATH));
  }

  /** Follows the steps of {@link Translator}: an AND needs one part that skips, and an OR all. */
  private static @Nullable Expression obstacle(
      Expression test, boolean truth, ScanColumns columns) {
    if (test instanceof Not not) {
      return obstacle(not.child(), !truth, columns);
    } else if (!(test instanceof And || test instanceof Or)) {
      return canSkip(test, columns) ? null : test;
    }
    boolean oneWillDo = test instanceof And == truth;
    Expression first = null;
    for (Expression part : Trees.topmost(test, node -> node.getClass() != test.getClass())) {
      Expression obstacle = obstacle(part, truth, columns);
      if ((obstacle == null) == oneWillDo) {
        return obstacle;
      }
      first = first == null ? obstacle : first;
    }
    return first;
  }

  private static boolean canSkip(Expression test, ScanColumns columns) {
    ReadSchema schema = columns.schema();
    List<Expression> varying = Trees.children(test);
    Expression first = varying.isEmpty() ? test : varying.get(0);
    varying.removeIf(each -> each instanceof Literal || Reach.of(each, schema) == Reach.CONSTANT);
    Translator translator = new Translator(columns, 1);
    boolean ofNulls = test instanceof IsNull || test instanceof IsNotNull;
    boolean ofValues =
        test instanceof In
            || test instanceof InSet
            || test instanceof IsNaN
            || test instanceof StartsWith;
    if (varying.size() == 1
        && (test instanceof BinaryComparison
            || ((ofNulls || ofValues) && varying.get(0).equals(first)))) {
      Expression subject = varying.get(0);
      return translator.canPrune(subject)
          || (ofNulls && columns.number(subject) != ScanColumns.NONE);
    }
    return Reach.of(test, schema) != Reach.ROW || translator.canPrune(test);
  }
}
