package io.skim.spark.internal.compute.filter;

import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Kernel;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;

/** Compares two numbers in each row, as in {@code shipped < due}. */
final class ComparisonTest implements RowTest {
  private final Kernel left;
  private final Kernel right;
  private final Form form;
  private final RowTest bySpark;
  private final Marks marks = new Marks();
  private final int takesLess;
  private final int takesEqual;
  private final int takesGreater;

  /**
   * Prepares for a comparison.
   *
   * @param bySpark decides where a side fails or does not fit a long
   */
  ComparisonTest(BinaryComparison comparison, Kernel left, Kernel right, RowTest bySpark) {
    this.left = left;
    this.right = right;
    this.bySpark = bySpark;
    this.form = Form.of(comparison.left().dataType());
    this.takesLess = passes(comparison, 0, 1);
    this.takesEqual = passes(comparison, 1, 1);
    this.takesGreater = passes(comparison, 1, 0);
  }

  private static int passes(BinaryComparison comparison, int left, int right) {
    List<Expression> sides =
        List.of(
            new Literal(left, DataTypes.IntegerType), new Literal(right, DataTypes.IntegerType));
    return (Boolean) comparison.withNewChildren(Scala.seq(sides)).eval(InternalRow.empty()) ? 1 : 0;
  }

  @Override
  public int select(Window window, Rows rows, int[] passing) {
    ValuesVector first;
    ValuesVector second;
    long[] a;
    long[] b;
    try {
      first = left.evaluate(window, rows);
      second = right.evaluate(window, rows);
      a = first.numbers();
      b = second.numbers();
    } catch (Exception sparkDecides) {
      return bySpark.select(window, rows, passing);
    }
    // Bit 0 is for less, 1 for equal and 2 for greater.
    int takes = takesLess | takesEqual << 1 | takesGreater << 2;
    byte[] marked = marks.reserve(rows.count);
    for (int i = 0; i < rows.count; i++) {
      long x = form.key(a[i]);
      long y = form.key(b[i]);
      int passes = takes >> (1 + isLess(y, x) - isLess(x, y));
      marked[i] = (byte) (first.isNullAt(i) || second.isNullAt(i) ? 0 : passes);
    }
    return marks.gather(rows, passing);
  }

  /** 1 or 0, with no branch that could be missed. */
  private static int isLess(long x, long y) {
    long difference = x - y;
    return (int) ((difference ^ ((x ^ y) & (difference ^ x))) >>> (Long.SIZE - 1));
  }
}
