package io.skim.spark.internal.compute.filter;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Match;
import io.skim.internal.filters.Predicate;
import io.skim.internal.footer.ScanColumn;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.Form;
import io.skim.spark.internal.compute.Kernels;
import io.skim.spark.internal.compute.Slot;
import io.skim.spark.internal.compute.Slots;
import io.skim.spark.internal.expression.HoistedConstant;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.ArrayContains;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.PlanExpression;
import org.apache.spark.sql.catalyst.expressions.ScalarSubquery;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.jspecify.annotations.Nullable;

/** Decides which filters a scan can apply to rows, and makes them {@link Term}s on the driver. */
public final class Terms {
  /**
   * Each test has arrays of its own, so more filters, or an OR of more tests, are left to Spark.
   */
  public static final int MAX_TERMS = 64;

  /** Each of Spark's expressions is compiled apart, so an OR of more is compiled whole. */
  private static final int MAX_COMPILED = 4;

  /** Tests that fail for no input. By name, as Spark moves some from line to line. */
  private static final Set<String> NEVER_THROW =
      Set.of(
          "And",
          "Or",
          "Not",
          "EqualTo",
          "EqualNullSafe",
          "LessThan",
          "LessThanOrEqual",
          "GreaterThan",
          "GreaterThanOrEqual",
          "In",
          "InSet",
          "IsNull",
          "IsNotNull",
          "IsNaN",
          "Contains",
          "StartsWith",
          "EndsWith",
          "ArrayContains",
          "Coalesce",
          "Literal",
          "BoundReference",
          "GetStructField",
          "ScalarSubquery");

  private static final Condition TRUE = new Condition.Junction(true, List.of());
  private static final Condition FALSE = new Condition.Junction(false, List.of());

  private final ScanColumns columns;
  private final Slots slots;
  private final int maxRanges;
  private final boolean reusesCode;

  public Terms(ScanColumns columns, Settings settings) {
    this.columns = columns;
    this.slots = new Slots(columns.schema());
    this.maxRanges = settings.count(Setting.MAX_RANGES);
    this.reusesCode = settings.isOn(Setting.CODE_REUSE);
  }

  /** Whether a scan can apply a bound filter exactly, once its scalar subqueries have run. */
  public static boolean canApply(Expression filter, Slots slots) {
    if (isJunction(filter)) {
      List<Expression> tests = Trees.topmost(filter, node -> !isJunction(node));
      return tests.size() <= MAX_TERMS && tests.stream().allMatch(test -> canApply(test, slots));
    }
    return nullTested(filter, slots) != null
        || listTested(filter, slots) != null
        || (filter.deterministic()
            && slots.inputs(filter) != null
            && !Trees.any(filter, node -> node instanceof PlanExpression<?> && !isScalar(node)));
  }

  /** Whether a bound filter might raise an error for some row. */
  public static boolean mayThrow(Expression filter) {
    return Trees.any(
        filter,
        node ->
            !NEVER_THROW.contains(node.getClass().getSimpleName())
                && !(node instanceof Cast cast
                    && cast.dataType() instanceof NumericType
                    && Cast.canUpCast(cast.child().dataType(), cast.dataType())));
  }

  private static boolean isScalar(Expression node) {
    return node instanceof org.apache.spark.sql.execution.ScalarSubquery
        || node instanceof ScalarSubquery;
  }

  private static boolean isJunction(Expression filter) {
    return filter instanceof And || filter instanceof Or;
  }

  private static List<Expression> operands(Expression junction) {
    return Trees.topmost(junction, node -> node.getClass() != junction.getClass());
  }

  private static @Nullable Slot nullTested(Expression filter, Slots slots) {
    return filter instanceof IsNull || filter instanceof IsNotNull
        ? slots.of(filter.children().head())
        : null;
  }

  private static @Nullable Slot listTested(Expression filter, Slots slots) {
    return filter instanceof ArrayContains contains
            && contains.right() instanceof Literal element
            && element.value() != null
            && hasOwnKeys(element.dataType())
            && ((ArrayType) contains.left().dataType()).elementType().equals(element.dataType())
        ? slots.of(contains.left())
        : null;
  }

  /** Whether the keys of a type follow from its numbers, or are its bytes. */
  static boolean hasOwnKeys(DataType type) {
    return Keys.isOrdered(type) && Form.of(type) != Form.WIDE_DECIMAL;
  }

  /** The terms for filters that the scan {@link #canApply}, and that Spark has left to it. */
  public List<Term> exact(List<Expression> filters) {
    List<Expression> known = filters.stream().map(Terms::withValues).toList();
    // A constant that fails is a fault of the query, which no later term is to hide.
    boolean inOrder = known.stream().anyMatch(Terms::hasFailingConstant);
    return known.stream().map(filter -> term(filter, Term.Role.EXACT, inOrder)).toList();
  }

  private static boolean hasFailingConstant(Expression filter) {
    try {
      Trees.topmost(filter, Expression::foldable).forEach(each -> each.eval(InternalRow.empty()));
      return false;
    } catch (Exception raisedAgainIfARowGetsThere) {
      return true;
    }
  }

  /** The term for a filter that the scan need not apply, or null if it cannot. */
  public @Nullable Term optional(Expression filter) {
    if (!(filter instanceof DynamicPruningExpression pruning)) {
      return canApply(filter, slots) ? term(withValues(filter), Term.Role.HINT, false) : null;
    }
    Predicate keys = translate(filter);
    Expression test = pruning.child();
    Condition condition = domains(keys, true);
    if (condition == null) {
      // Spark's lists of keys are searched one by one, or hold the plan that made them.
      boolean isList = test instanceof In || test instanceof InSet;
      condition = !isList && canApply(test, slots) ? holds(withValues(test)) : domains(keys, false);
    }
    return condition == null || condition.equals(TRUE)
        ? null
        : new Term(condition, proof(keys), column(test), Term.Role.KEYS, false);
  }

  private static Expression withValues(Expression filter) {
    return Trees.up(
        filter,
        node ->
            isScalar(node) ? new Literal(node.eval(InternalRow.empty()), node.dataType()) : node);
  }

  private Term term(Expression filter, Term.Role role, boolean inOrder) {
    Predicate predicate = translate(filter);
    Condition condition = condition(filter, predicate);
    boolean runsSpark =
        condition
            .tests()
            .anyMatch(
                test -> test instanceof Condition.Holds || test instanceof Condition.Compared);
    return new Term(
        condition,
        proof(predicate),
        column(filter),
        role,
        inOrder || (runsSpark && mayThrow(filter)));
  }

  private int column(Expression filter) {
    List<Expression> stored =
        Trees.topmost(filter, node -> slots.of(node) != null).stream()
            .filter(input -> slots.storedInputs(input) > 0)
            .distinct()
            .toList();
    return stored.size() == 1 ? columns.number(stored.get(0)) : ScanColumns.NONE;
  }

  private Predicate translate(Expression filter) {
    return new Translator(columns, maxRanges).translate(List.of(filter));
  }

  /** Tasks have statistics of stored columns only. */
  private Predicate proof(Predicate predicate) {
    return predicate.map(
        leaf -> columns.get(leaf.column()) instanceof ScanColumn.Data ? leaf : Constant.OPAQUE);
  }

  private Condition condition(Expression filter, Predicate predicate) {
    Slot nullable = nullTested(filter, slots);
    Slot list = listTested(filter, slots);
    if (nullable != null) {
      return new Condition.Null(nullable, filter instanceof IsNull);
    } else if (list != null) {
      Literal element = (Literal) ((ArrayContains) filter).right();
      Key key = Keys.key(Objects.requireNonNull(Keys.typeOf(element.dataType())), element.value());
      return new Condition.HasElement(list, new Domain(KeySet.between(key, key), false));
    }
    Condition exact = domains(predicate, true);
    Slot bracketed = predicate instanceof Predicate.Leaf leaf ? slotOf(leaf) : null;
    if (exact != null) {
      return exact;
    } else if (isJunction(filter) && slots.storedInputs(filter) != 1) {
      return junction(filter);
    } else if (bracketed != null) {
      // Spark's expression is needed only between the keys that must pass and those that may.
      Match match = ((Predicate.Leaf) predicate).match();
      Condition unsure =
          new Condition.Junction(
              true, List.of(new Condition.Among(bracketed, match.may()), holds(filter)));
      return new Condition.Junction(
          false, List.of(new Condition.Among(bracketed, match.must()), unsure));
    }
    return isComparison(filter) ? new Condition.Compared(filter) : holds(filter);
  }

  private Condition junction(Expression filter) {
    Condition parts =
        new Condition.Junction(
            filter instanceof And,
            operands(filter).stream().map(part -> condition(part, translate(part))).toList());
    return parts.tests().filter(Condition.Holds.class::isInstance).count() > MAX_COMPILED
            && slots.inputs(filter) != null
        ? holds(filter)
        : parts;
  }

  private boolean isComparison(Expression filter) {
    if (!(filter instanceof BinaryComparison comparison) || filter instanceof EqualNullSafe) {
      return false;
    }
    DataType type = comparison.left().dataType();
    return Form.isPlain(type)
        && type.equals(comparison.right().dataType())
        && Form.of(type) != Form.TEXT
        && Form.of(type) != Form.BINARY
        && Kernels.isOnlyArithmetic(comparison.left(), slots)
        && Kernels.isOnlyArithmetic(comparison.right(), slots);
  }

  private Condition holds(Expression filter) {
    Expression guarded = PatternGuards.within(filter, slots);
    return new Condition.Holds(reusesCode ? HoistedConstant.within(guarded) : guarded);
  }

  /**
   * A predicate as tests of domains.
   *
   * @param exactly whether to give null rather than a condition that more rows pass
   */
  private @Nullable Condition domains(Predicate predicate, boolean exactly) {
    if (predicate instanceof Predicate.Junction junction) {
      List<Condition> children = new ArrayList<>();
      for (Predicate child : junction.children()) {
        Condition own = domains(child, exactly);
        if (own == null) {
          return null;
        }
        children.add(own);
      }
      return new Condition.Junction(junction.and(), children);
    } else if (predicate instanceof Predicate.Leaf leaf) {
      Slot slot = slotOf(leaf);
      if (slot != null && (!exactly || leaf.match().isExact())) {
        return new Condition.Among(slot, leaf.match().may());
      }
    } else if (!predicate.equals(Constant.OPAQUE)) {
      return predicate.equals(Constant.ALWAYS) ? TRUE : FALSE;
    }
    return exactly ? null : TRUE;
  }

  private @Nullable Slot slotOf(Predicate.Leaf leaf) {
    Slot slot =
        columns.get(leaf.column()) instanceof ScanColumn.Data
            ? slots.of(columns.expression(leaf.column()))
            : null;
    return slot != null && hasOwnKeys(slot.type()) ? slot : null;
  }
}
