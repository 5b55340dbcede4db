package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BasePredicate;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.vectorized.ColumnarBatchRow;
import org.jspecify.annotations.Nullable;

/**
 * One of Spark's expressions with the kernels that give its inputs. It is compiled when it is first
 * run, and then runs for one row at a time.
 */
public final class Call {
  private final Expression expression;
  private final List<Kernel> inputs;
  private final int varying;
  private final ValuesVector[] vectors;
  private final ColumnarBatchRow row;
  private @Nullable BasePredicate predicate;
  private @Nullable UnsafeProjection projection;

  /**
   * Holds an expression that is bound to its inputs.
   *
   * @param varying the one input that varies within a file, or -1 if the expression is to run for
   *     each row
   */
  Call(Expression expression, List<Kernel> inputs, int varying) {
    this.expression = expression;
    this.inputs = inputs;
    this.varying = varying;
    this.vectors = new ValuesVector[inputs.size()];
    this.row = new ColumnarBatchRow(vectors);
  }

  DataType type() {
    return expression.dataType();
  }

  /**
   * Gets the inputs for some rows. If one dictionary id decides the result, this gives the vector
   * of those ids, and otherwise null.
   */
  public @Nullable ValuesVector load(Window window, Rows rows) {
    for (int i = 0; i < vectors.length; i++) {
      vectors[i] = inputs.get(i).evaluate(window, rows);
    }
    return varying >= 0 && vectors[varying].isCoded() ? vectors[varying] : null;
  }

  /** Whether the expression is TRUE for one of the loaded rows. */
  public boolean test(int place) {
    if (predicate == null) {
      predicate = Compiled.predicate(expression);
    }
    row.rowId = place;
    return predicate.eval(row);
  }

  /** A row whose one field is the value for one of the loaded rows. */
  InternalRow apply(int place) {
    if (projection == null) {
      projection = Compiled.projection(expression);
    }
    row.rowId = place;
    return projection.apply(row);
  }
}
