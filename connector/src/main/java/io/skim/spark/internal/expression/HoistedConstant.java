package io.skim.spark.internal.expression;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.JavaCode;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * A constant that generated code reads from a field. Spark writes a primitive constant into the
 * code's text, so a lookup of a new id compiles new code and runs it cold, which takes longer than
 * reading the one page that holds the row. With this, queries that differ only in such constants
 * share their compiled code.
 */
public final class HoistedConstant extends Expression implements Serializable {
  private static final long serialVersionUID = 1;

  /** Each constant adds to the generated class, and filters with so many are seldom repeated. */
  private static final int MAX_COMPARISONS = 32;

  private final Expression child;

  public HoistedConstant(Expression child) {
    this.child = child;
  }

  /** The filter with the constant side of each comparison hoisted. */
  public static Expression within(Expression filter) {
    if (Trees.topmost(filter, BinaryComparison.class::isInstance).size() > MAX_COMPARISONS) {
      return filter;
    }
    return Trees.up(
        filter,
        node ->
            node instanceof BinaryComparison
                ? Trees.mapChildren(node, side -> suits(side) ? new HoistedConstant(side) : side)
                : node);
  }

  /** Whether Spark's optimizer would fold a primitive value, had its subqueries already run. */
  private static boolean suits(Expression value) {
    return CodeGenerator.isPrimitiveType(value.dataType())
        && Trees.up(
                value,
                node -> node instanceof ScalarSubquery ? new Literal(null, node.dataType()) : node)
            .foldable();
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    Object value = valueIfAny();
    if (value == null) {
      return child.genCode(context);
    }
    String boxed = context.addReferenceObj("constant", value, CodeGenerator.boxedType(dataType()));
    String field =
        context.addMutableState(
            CodeGenerator.javaType(dataType()),
            "constant",
            name -> name + " = " + boxed + ";",
            /* forceInline= */ true,
            /* useFreshName= */ true);
    return ExprCode.forNonNullValue(JavaCode.global(field, dataType()));
  }

  private @Nullable Object valueIfAny() {
    try {
      return child.eval(null);
    } catch (Exception e) {
      // The child's own code raises this again, but only if a row gets as far as the comparison.
      return null;
    }
  }

  @Override
  public @Nullable Object eval(@Nullable InternalRow row) {
    return child.eval(row);
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public boolean nullable() {
    return child.nullable();
  }

  @Override
  public DataType dataType() {
    return child.dataType();
  }

  /** What Spark calls on Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return new HoistedConstant(children.head());
  }

  /** What Spark calls on Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return new HoistedConstant(children.head());
  }

  @Override
  public int productArity() {
    return 1;
  }

  @Override
  public Object productElement(int index) {
    return child;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof HoistedConstant;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof HoistedConstant that && child.equals(that.child);
  }

  @Override
  public int hashCode() {
    return child.hashCode();
  }

  @Override
  public String sql() {
    return child.sql();
  }

  @Override
  public String toString() {
    return child.toString();
  }
}
