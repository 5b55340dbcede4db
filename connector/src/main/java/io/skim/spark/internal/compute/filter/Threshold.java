package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Match;
import io.skim.internal.filters.Predicate;
import io.skim.internal.pages.decode.Rows;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.ValuesVector;
import io.skim.spark.internal.compute.Window;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/**
 * The first sort key of the worst of the best rows that a task has given so far, under ORDER BY
 * with LIMIT. A row with a worse key cannot be among the first, whatever its later keys are.
 */
public final class Threshold {
  /**
   * A sort with a limit.
   *
   * @param column the number of the sort key in the scan's predicates
   */
  public record Order(Slot slot, int column, int limit, boolean ascending, boolean nullsFirst)
      implements Serializable {
    /** Whether a threshold can be kept for a sort key of a type. */
    public static boolean suits(DataType type) {
      return Terms.hasOwnKeys(type);
    }

    /** Sorts keys with the best first, and a null key as NULL. */
    public static Comparator<@Nullable Key> bestFirst(boolean ascending, boolean nullsFirst) {
      Comparator<Key> values = ascending ? Comparator.naturalOrder() : Comparator.reverseOrder();
      return nullsFirst ? Comparator.nullsFirst(values) : Comparator.nullsLast(values);
    }

    /** The values that are at least as good as a key, or null if all are. A null key is NULL. */
    public static @Nullable Domain asGoodAs(
        @Nullable Key key, Key.Kind kind, boolean ascending, boolean nullsFirst) {
      if (key == null) {
        return nullsFirst ? Domain.onlyNull(kind) : null;
      }
      return new Domain(
          ascending ? KeySet.greaterThan(key).complement() : KeySet.atLeast(key), nullsFirst);
    }
  }

  private final Order order;
  private final RowTests tests;
  private final Form form;
  private final ValuesVector vector;
  private final Comparator<@Nullable Key> bestFirst;
  private final List<@Nullable Key> best = new ArrayList<>();
  private int sorted;
  private @Nullable Domain good;
  private @Nullable RowTest test;

  Threshold(Order order, RowTests tests) {
    this.order = order;
    this.tests = tests;
    this.form = Form.of(order.slot().type());
    this.vector = new ValuesVector(order.slot().type());
    this.bestFirst = Order.bestFirst(order.ascending(), order.nullsFirst());
  }

  Slot slot() {
    return order.slot();
  }

  /** What a row that can still win passes. */
  Predicate predicate() {
    return good == null ? Constant.ALWAYS : Predicate.leaf(order.column(), Match.exactly(good));
  }

  /** The test of rows that can still win, or null while all can. */
  @Nullable RowTest test() {
    return test;
  }

  /** Takes note of rows that pass every filter, each just once, and tells whether it has risen. */
  boolean raise(Window window, Rows rows) {
    vector.show(window.values(order.slot()), rows);
    for (int i = 0; i < rows.count; i++) {
      best.add(vector.isNullAt(i) ? null : key(i));
    }
    // Sorting a long list again for each new row would cost more than a threshold that lags.
    if (best.size() < order.limit() || best.size() - sorted <= order.limit() / 16) {
      return false;
    }
    best.sort(bestFirst);
    best.subList(order.limit(), best.size()).clear();
    sorted = best.size();
    Domain risen =
        Order.asGoodAs(
            best.get(sorted - 1),
            form.isBytes() ? Key.Kind.BYTES : Key.Kind.NUMBER,
            order.ascending(),
            order.nullsFirst());
    if (risen == null || risen.equals(good)) {
      return false;
    }
    good = risen;
    test = tests.of(new Condition.Among(order.slot(), risen));
    return true;
  }

  private Key key(int place) {
    return form.isBytes()
        ? Key.of(vector.base().bytes(vector.index()[place]))
        : Key.of(form.key(vector.getLong(place)));
  }
}
