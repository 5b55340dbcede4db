package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import io.skim.spark.internal.compute.Call;
import io.skim.spark.internal.compute.Kernels;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Tally;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** Makes a task's {@link RowTest}s from conditions. */
final class RowTests {
  private final Kernels kernels;
  private final int batchRows;
  private final boolean perEntry;
  private final Tally tally;

  /**
   * Prepares for batches of some size.
   *
   * @param perEntry whether a test may run once for each dictionary entry
   */
  RowTests(Kernels kernels, int batchRows, boolean perEntry, Tally tally) {
    this.kernels = kernels;
    this.batchRows = batchRows;
    this.perEntry = perEntry;
    this.tally = tally;
  }

  RowTest of(Condition condition) {
    if (condition instanceof Condition.Among among) {
      return among(among.slot(), among.slot().type(), among.domain());
    } else if (condition instanceof Condition.Null test) {
      return isNull(test.slot(), test.isNull());
    } else if (condition instanceof Condition.HasElement test) {
      return new ElementTest(test.list(), onElements(test));
    } else if (condition instanceof Condition.Compared compared) {
      BinaryComparison sides = (BinaryComparison) compared.comparison();
      return new ComparisonTest(
          sides, kernels.of(sides.left()), kernels.of(sides.right()), holds(sides));
    } else if (condition instanceof Condition.Holds holds) {
      return holds(holds.test());
    }
    Condition.Junction junction = (Condition.Junction) condition;
    return new JunctionTest(
        junction.and(), junction.children().stream().map(this::of).toList(), batchRows);
  }

  /** The test of a list's elements, for a window that has them in the list's place. */
  RowTest onElements(Condition.HasElement test) {
    return among(test.list(), ((ArrayType) test.list().type()).elementType(), test.domain());
  }

  private RowTest holds(Expression test) {
    Call call = kernels.call(test);
    return new EachValueTest(tally) {
      @Override
      @Nullable ValuesVector load(Window window, Rows rows) {
        return call.load(window, rows);
      }

      @Override
      boolean passes(int place) {
        return call.test(place);
      }
    };
  }

  private RowTest among(Slot slot, DataType type, Domain domain) {
    return domain.keys().kind() == Key.Kind.NUMBER
        ? new NumberTest(slot, type, domain)
        : new BytesTest(slot, type, domain, perEntry, tally);
  }

  private static RowTest isNull(Slot slot, boolean wanted) {
    ValuesVector vector = new ValuesVector(slot.type());
    return (window, rows, passing) -> {
      Values values = window.values(slot);
      if (!values.hasNulls) {
        System.arraycopy(rows.positions, 0, passing, 0, rows.count);
        return wanted ? 0 : rows.count;
      }
      vector.show(values, rows);
      int count = 0;
      for (int i = 0; i < rows.count; i++) {
        passing[count] = rows.positions[i];
        count += vector.isNullAt(i) == wanted ? 1 : 0;
      }
      return count;
    };
  }
}
