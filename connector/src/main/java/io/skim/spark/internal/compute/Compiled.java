package io.skim.spark.internal.compute;

import io.skim.spark.internal.bridge.Scala;
import java.util.List;
import java.util.function.Function;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.CodeGeneratorWithInterpretedFallback;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.InterpretedPredicate;
import org.apache.spark.sql.catalyst.expressions.InterpretedUnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.catalyst.expressions.codegen.GeneratePredicate;
import org.apache.spark.sql.catalyst.expressions.codegen.GenerateUnsafeProjection;

/**
 * Spark's own evaluation of an expression, generated or interpreted as its settings say. Common
 * parts are not worked out ahead, since that would reach past the guard in {@code a OR f(b) > 1 AND
 * f(b) < 5}.
 */
final class Compiled<T> extends CodeGeneratorWithInterpretedFallback<Expression, T> {
  private final Function<Expression, T> generate;
  private final Function<Expression, T> interpret;

  private Compiled(Function<Expression, T> generate, Function<Expression, T> interpret) {
    this.generate = generate;
    this.interpret = interpret;
  }

  static BasePredicate predicate(Expression bound) {
    BasePredicate predicate =
        new Compiled<BasePredicate>(
                test -> GeneratePredicate.generate(test, false), InterpretedPredicate::new)
            .createObject(bound);
    predicate.initialize(0);
    return predicate;
  }

  /** Gives a row whose one field is the expression's value. */
  static UnsafeProjection projection(Expression bound) {
    UnsafeProjection projection =
        new Compiled<UnsafeProjection>(
                value -> GenerateUnsafeProjection.generate(Scala.seq(List.of(value)), false),
                value -> InterpretedUnsafeProjection.createProjection(Scala.seq(List.of(value))))
            .createObject(bound);
    projection.initialize(0);
    return projection;
  }

  @Override
  public T createCodeGeneratedObject(Expression bound) {
    return generate.apply(bound);
  }

  @Override
  public T createInterpretedObject(Expression bound) {
    return interpret.apply(bound);
  }
}
