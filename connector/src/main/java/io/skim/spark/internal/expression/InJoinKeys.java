package io.skim.spark.internal.expression;

import io.skim.spark.internal.bridge.Scala;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.codegen.Block;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeBlock;
import org.apache.spark.sql.catalyst.expressions.codegen.CodeGenerator;
import org.apache.spark.sql.catalyst.expressions.codegen.CodegenContext;
import org.apache.spark.sql.catalyst.expressions.codegen.ExprCode;
import org.apache.spark.sql.catalyst.expressions.codegen.FalseLiteral$;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.jspecify.annotations.Nullable;

/**
 * False for a row that a join is sure to find no match for. A key that cannot be computed passes:
 * the join raises the error, if the row gets that far.
 */
public final class InJoinKeys extends Expression implements Serializable {
  private static final long serialVersionUID = 1;
  private static final List<String> OWN_KEYS = List.of("byte", "short", "int", "long");

  private final Expression child;
  private final JoinKeys keys;

  public InJoinKeys(Expression child, JoinKeys keys) {
    this.child = child;
    this.keys = keys;
  }

  public Expression child() {
    return child;
  }

  public JoinKeys keys() {
    return keys;
  }

  @Override
  public Object eval(@Nullable InternalRow row) {
    Object value;
    try {
      value = child.eval(row);
    } catch (Exception raisedByTheJoin) {
      return true;
    }
    return value != null && keys.mayContain(value);
  }

  @Override
  public ExprCode doGenCode(CodegenContext context, ExprCode result) {
    ExprCode key = child.genCode(context);
    String type = CodeGenerator.javaType(child.dataType());
    String argument =
        OWN_KEYS.contains(type)
            ? "Number((long) " + key.value() + ")"
            : CodeGenerator.isPrimitiveType(child.dataType())
                ? "(" + CodeGenerator.boxedType(child.dataType()) + ".valueOf(" + key.value() + "))"
                : "(" + key.value() + ")";
    String code =
        """
        boolean %1$s = true;
        try {
          %2$s
          %1$s = !%3$s && %4$s.mayContain%5$s;
        } catch (Exception %6$s) {
        }
        """
            .formatted(
                result.value(),
                key.code(),
                key.isNull(),
                context.addReferenceObj("joinKeys", keys, JoinKeys.class.getName()),
                argument,
                context.freshName("raisedByTheJoin"));
    // A block treats backslashes as escapes.
    Block block = new CodeBlock(Scala.seq(List.of(code.replace("\\", "\\\\"))), Scala.nil());
    return new ExprCode(block, FalseLiteral$.MODULE$, result.value());
  }

  @Override
  public scala.collection.immutable.List<Expression> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public boolean nullable() {
    return false;
  }

  @Override
  public DataType dataType() {
    return DataTypes.BooleanType;
  }

  /** What Spark calls on Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public Expression withNewChildrenInternal(scala.collection.IndexedSeq<Expression> children) {
    return new InJoinKeys(children.head(), keys);
  }

  /** What Spark calls on Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public Expression withNewChildrenInternal(
      scala.collection.immutable.IndexedSeq<Expression> children) {
    return new InJoinKeys(children.head(), keys);
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return index == 0 ? child : keys;
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof InJoinKeys;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof InJoinKeys that && child.equals(that.child) && keys.equals(that.keys);
  }

  @Override
  public int hashCode() {
    return Objects.hash(child, keys);
  }

  @Override
  public String sql() {
    return child.sql() + " IN (join keys, " + keys + ")";
  }

  @Override
  public String toString() {
    return child + " IN (join keys, " + keys + ")";
  }
}
