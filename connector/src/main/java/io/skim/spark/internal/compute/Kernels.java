package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Trees;
import java.util.IntSummaryStatistics;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Add;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Multiply;
import org.apache.spark.sql.catalyst.expressions.Subtract;
import org.apache.spark.sql.catalyst.expressions.UnscaledValue;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.DoubleType;
import org.apache.spark.sql.types.IntegralType;
import org.jspecify.annotations.Nullable;

/** Makes the kernels of one task from expressions that are bound to the scan's columns. */
public final class Kernels {
  /** After arithmetic has overflowed in so many batches in a row, it is left to Spark for good. */
  private static final int MAX_OVERFLOWS = 4;

  private final Slots slots;
  private final int batchRows;
  private final boolean perEntry;
  private final Tally tally;

  /**
   * Prepares for batches of some size.
   *
   * @param perEntry whether a function may run once for each dictionary entry
   */
  public Kernels(Slots slots, int batchRows, boolean perEntry, Tally tally) {
    this.perEntry = perEntry;
    this.slots = slots;
    this.batchRows = batchRows;
    this.tally = tally;
  }

  /**
   * Whether an expression is evaluated faster than Spark's operators would: it is a function of at
   * most one stored column, or arithmetic on such functions.
   */
  public static boolean isFast(Expression bound, Slots slots) {
    long inputs = slots.storedInputs(bound);
    return inputs >= 0
        && Form.isPlain(bound.dataType())
        && bound.deterministic()
        && !Expressions.hasSubquery(bound)
        && (inputs <= 1
            || (isArithmetic(bound)
                && Trees.children(bound).stream().allMatch(child -> isFast(child, slots))));
  }

  /** Whether an expression is columns and constants, with at most exact arithmetic on them. */
  public static boolean isOnlyArithmetic(Expression bound, Slots slots) {
    return bound instanceof Literal
        || slots.of(bound) != null
        || (isArithmetic(bound)
            && Trees.children(bound).stream().allMatch(child -> isOnlyArithmetic(child, slots)));
  }

  /** Whether {@link Arithmetic} gives just what Spark does, which it would not if Spark rounded. */
  private static boolean isArithmetic(Expression node) {
    if (!(operator(node) != null || node instanceof Cast || node instanceof UnscaledValue)) {
      return false;
    }
    List<DataType> types = Trees.children(node).stream().map(Expression::dataType).toList();
    if (node.dataType() instanceof DoubleType) {
      return types.stream()
          .allMatch(type -> node instanceof Cast ? isInteger(type) : type instanceof DoubleType);
    } else if (!isExact(node.dataType()) || !types.stream().allMatch(Kernels::isExact)) {
      return false;
    }
    IntSummaryStatistics scales = types.stream().mapToInt(Kernels::scale).summaryStatistics();
    int own = scale(node.dataType());
    if (node instanceof Multiply) {
      return own == scales.getSum();
    }
    return node instanceof UnscaledValue
        || (own >= scales.getMax() && own - scales.getMin() <= Decimal.MAX_LONG_DIGITS());
  }

  private static Arithmetic.@Nullable Operator operator(Expression node) {
    if (node instanceof Add) {
      return Arithmetic.Operator.ADD;
    } else if (node instanceof Subtract) {
      return Arithmetic.Operator.SUBTRACT;
    }
    return node instanceof Multiply ? Arithmetic.Operator.MULTIPLY : null;
  }

  private static boolean isInteger(DataType type) {
    return type instanceof IntegralType;
  }

  private static boolean isExact(DataType type) {
    return isInteger(type) || (type instanceof DecimalType decimal && decimal.scale() >= 0);
  }

  private static int scale(DataType type) {
    return type instanceof DecimalType decimal ? decimal.scale() : 0;
  }

  /** The kernel for an expression whose inputs and value are plain. */
  public Kernel of(Expression bound) {
    Slot slot = slots.of(bound);
    if (slot != null) {
      return Kernel.of(slot);
    } else if (bound instanceof Literal literal) {
      return constant(literal);
    } else if (isArithmetic(bound)) {
      return new Attempt(arithmetic(bound), bySpark(bound));
    }
    if (!perEntry || !isSteps(bound)) {
      return bySpark(bound);
    }
    List<Expression> time = inputs(bound, false);
    return new StepKernel(
        of(time.get(0)), rebound(bound, time), new CallKernel(call(bound, false), false, tally));
  }

  /** A kernel that gives a function's values where a dictionary makes them cheap, or else NULL. */
  public Kernel optional(Expression function) {
    return new CallKernel(call(function, false), true, tally);
  }

  private Kernel bySpark(Expression bound) {
    return new CallKernel(call(bound), false, tally);
  }

  private Kernel constant(Literal literal) {
    InternalRow row = new GenericInternalRow(new Object[] {literal.value()});
    Values values = Form.constant(row, 0, literal.dataType(), batchRows);
    ValuesVector vector = new ValuesVector(literal.dataType());
    return (window, rows) -> vector.show(values, rows.count);
  }

  private Kernel arithmetic(Expression node) {
    if (!isArithmetic(node)) {
      return of(node);
    }
    List<Expression> operands = Trees.children(node);
    Arithmetic.Operator operator = operator(node);
    DataType type = node.dataType();
    Kernel first = arithmetic(operands.get(0));
    if (node instanceof UnscaledValue) {
      return first;
    } else if (operator == null) {
      return type instanceof DoubleType
          ? toDouble(first)
          : times(first, operands.get(0), type, type);
    }
    Kernel second = arithmetic(operands.get(1));
    return operator == Arithmetic.Operator.MULTIPLY
        ? new Arithmetic(operator, first, second, type)
        : new Arithmetic(
            operator,
            aligned(first, operands.get(0), type),
            aligned(second, operands.get(1), type),
            type);
  }

  private Kernel aligned(Kernel kernel, Expression operand, DataType like) {
    return scale(operand.dataType()) == scale(like)
        ? kernel
        : times(kernel, operand, like, DataTypes.LongType);
  }

  /** An operand at the scale of a type, held to the range of another. */
  private Kernel times(Kernel kernel, Expression operand, DataType like, DataType range) {
    long factor = Arithmetic.powerOfTen(scale(like) - scale(operand.dataType()));
    return new Arithmetic(
        Arithmetic.Operator.MULTIPLY,
        kernel,
        constant(new Literal(factor, DataTypes.LongType)),
        range);
  }

  private static Kernel toDouble(Kernel integers) {
    Values values = new Values();
    ValuesVector vector = new ValuesVector(DataTypes.DoubleType);
    return (window, rows) -> {
      ValuesVector input = integers.evaluate(window, rows);
      long[] numbers = input.numbers();
      values.clear(false).reserve(rows.count);
      for (int i = 0; i < rows.count; i++) {
        values.putNumber(i, Double.doubleToRawLongBits((double) numbers[i]));
        if (input.isNullAt(i)) {
          values.putNull(i);
        }
      }
      return vector.show(values, rows.count);
    };
  }

  /** Spark's own evaluation of an expression whose inputs are plain. */
  public Call call(Expression bound) {
    return call(bound, true);
  }

  private Call call(Expression bound, boolean onSteps) {
    // In year(date(ts)), the days are a dictionary even if the timestamps are in none.
    List<Expression> withSteps = inputs(bound, onSteps && perEntry);
    List<Expression> inputs = varying(withSteps).size() == 1 ? withSteps : inputs(bound, false);
    List<Expression> varying = varying(inputs);
    // A partition column is a new dictionary in each file, as any stored column is.
    int decisive = varying.size() == 1 ? inputs.indexOf(varying.get(0)) : -1;
    decisive = varying.isEmpty() && !inputs.isEmpty() ? 0 : decisive;
    return new Call(
        rebound(bound, inputs), inputs.stream().map(this::of).toList(), perEntry ? decisive : -1);
  }

  private List<Expression> inputs(Expression bound, boolean withSteps) {
    return Trees.topmost(bound, node -> slots.of(node) != null || (withSteps && isSteps(node)))
        .stream()
        .distinct()
        .toList();
  }

  /** Steps last from file to file, so they may be the input only where no partition column is. */
  private List<Expression> varying(List<Expression> inputs) {
    return inputs.stream().anyMatch(this::isSteps)
        ? inputs
        : inputs.stream().filter(input -> slots.storedInputs(input) > 0).toList();
  }

  private boolean isSteps(Expression node) {
    Expression time = StepKernel.argument(node);
    Slot slot = time == null ? null : slots.of(time);
    return slot != null && slots.isStored(slot);
  }

  private static Expression rebound(Expression node, List<Expression> inputs) {
    int input = inputs.indexOf(node);
    return input >= 0
        ? new BoundReference(input, node.dataType(), true)
        : Trees.mapChildren(node, child -> rebound(child, inputs));
  }

  /** Tries exact arithmetic, and has Spark evaluate the batches in which anything goes wrong. */
  private static final class Attempt implements Kernel {
    private final Kernel exact;
    private final Kernel bySpark;
    private int failures;

    Attempt(Kernel exact, Kernel bySpark) {
      this.exact = exact;
      this.bySpark = bySpark;
    }

    @Override
    public ValuesVector evaluate(Window window, Rows rows) {
      if (failures < MAX_OVERFLOWS) {
        try {
          ValuesVector result = exact.evaluate(window, rows);
          failures = 0;
          return result;
        } catch (Exception sparkDecides) {
          // This also takes an error in the b of a * b, which Spark does not reach if a is NULL.
          failures++;
        }
      }
      return bySpark.evaluate(window, rows);
    }
  }
}
