package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Domain;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Slots;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Where a filter is TRUE, in a form that tasks can test rows by. */
public sealed interface Condition extends Serializable {
  /** The value of a slot is in a domain. Its keys are the values' own numbers or bytes. */
  record Among(Slot slot, Domain domain) implements Condition {}

  /** The value of a slot of any type is NULL, or is not. */
  record Null(Slot slot, boolean isNull) implements Condition {}

  /** An element of a list is in a domain. */
  record HasElement(Slot list, Domain domain) implements Condition {}

  /** A comparison of two integers or decimals that are columns or arithmetic on columns. */
  record Compared(Expression comparison) implements Condition {}

  /** Any other test, which Spark's own expression decides. */
  record Holds(Expression test) implements Condition {}

  /** All of some conditions, or any, each tested only where those before it have not decided. */
  record Junction(boolean and, List<Condition> children) implements Condition {}

  /** The conditions in this one that are no junctions. */
  default Stream<Condition> tests() {
    return this instanceof Junction junction
        ? junction.children().stream().flatMap(Condition::tests)
        : Stream.of(this);
  }

  /** The slots that it reads. */
  default List<Slot> inputs(Slots slots) {
    return tests().flatMap(test -> inputsOf(test, slots).stream()).distinct().toList();
  }

  private static List<Slot> inputsOf(Condition test, Slots slots) {
    if (test instanceof Among among) {
      return List.of(among.slot());
    } else if (test instanceof Null nullTest) {
      return List.of(nullTest.slot());
    } else if (test instanceof HasElement element) {
      return List.of(element.list());
    }
    return Objects.requireNonNull(
        slots.inputs(test instanceof Holds holds ? holds.test() : ((Compared) test).comparison()));
  }
}
