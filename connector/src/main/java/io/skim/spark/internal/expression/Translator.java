package io.skim.spark.internal.expression;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Match;
import io.skim.internal.filters.Predicate;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BinaryComparison;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Contains;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.execution.InSubqueryExec;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StringType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Translates filters that are bound to a scan's schema, and whose subqueries have run.
 *
 * <p>Each step asks where an expression has one truth value, TRUE or FALSE, and NOT only swaps the
 * two. Rows for which it is UNKNOWN are in neither, which is SQL's logic of three values.
 */
public final class Translator {
  private final ScanColumns columns;
  private final int maxRanges;
  private boolean constantFailed;

  public Translator(ScanColumns columns, int maxRanges) {
    this.columns = columns;
    this.maxRanges = maxRanges;
  }

  /** Where all the filters are TRUE. */
  public Predicate translate(List<Expression> filters) {
    List<Predicate> conjuncts = new ArrayList<>();
    List<List<Integer>> structs = new ArrayList<>();
    for (Expression filter : filters) {
      List<Integer> struct =
          filter instanceof IsNotNull test && test.child().dataType() instanceof StructType
              ? columns.ordinals(test.child())
              : null;
      if (struct == null) {
        conjuncts.add(where(filter, true));
      } else {
        structs.add(struct);
      }
    }
    if (constantFailed) {
      // Whether the error is raised depends on the rows that Spark's own filter gets to see.
      return Constant.OPAQUE;
    }
    if (!structs.stream().allMatch(struct -> rejectsNullField(conjuncts, struct))) {
      conjuncts.add(Constant.OPAQUE);
    }
    return Predicate.and(conjuncts);
  }

  /** Spark adds IS NOT NULL of a struct to a test of its field, which already implies it. */
  private boolean rejectsNullField(List<Predicate> conjuncts, List<Integer> struct) {
    return conjuncts.stream()
        .anyMatch(
            conjunct ->
                conjunct instanceof Predicate.Leaf leaf
                    && !leaf.match().may().nulls()
                    && columns.get(leaf.column()) instanceof ScanColumn.Data field
                    && field.ordinals().size() > struct.size()
                    && field.ordinals().subList(0, struct.size()).equals(struct));
  }

  /** Whether a list of values for the expression could prune anything. */
  public boolean canPrune(Expression key) {
    if (reach(key) != Reach.ROW) {
      return reach(key) != Reach.CONSTANT;
    }
    Expression argument = varyingArgument(key);
    return argument != null
        ? canPrune(argument)
        : Keys.isOrdered(key.dataType()) && columns.number(key) != ScanColumns.NONE;
  }

  private Predicate where(Expression test, boolean truth) {
    if (test instanceof Not not) {
      return where(not.child(), !truth);
    }
    if (test instanceof And || test instanceof Or) {
      List<Predicate> children =
          Trees.topmost(test, node -> node.getClass() != test.getClass()).stream()
              .map(child -> where(child, truth))
              .toList();
      return test instanceof And == truth ? Predicate.and(children) : Predicate.or(children);
    }
    if (test instanceof DynamicPruningExpression pruning) {
      return where(pruning.child(), truth)
          .map(leaf -> Predicate.leaf(leaf.column(), leaf.match().coarsen(maxRanges)));
    }
    Reach reach = reach(test);
    if (reach == Reach.CONSTANT) {
      return Boolean.valueOf(truth).equals(constant(test)) ? Constant.ALWAYS : Constant.NEVER;
    }
    Predicate known = reach == Reach.ROW ? atom(test, truth) : null;
    return known != null ? known : on(test, is(truth));
  }

  /** A test of one expression against constants, or null if it is none. */
  private @Nullable Predicate atom(Expression test, boolean truth) {
    List<Expression> operands = Trees.children(test);
    boolean flipped = test instanceof BinaryComparison && reach(operands.get(0)) == Reach.CONSTANT;
    Expression subject = operands.isEmpty() ? null : operands.remove(flipped ? 1 : 0);
    ValueType type = subject == null ? null : Keys.typeOf(subject.dataType());
    if (subject == null
        || type == null
        || !operands.stream().allMatch(operand -> reach(operand) == Reach.CONSTANT)) {
      return null;
    }
    if (test instanceof Contains || test instanceof EndsWith) {
      return textTest(test, subject, operands.get(0), truth);
    }
    if (test instanceof In || test instanceof InSet) {
      columns.noteList(test instanceof InSet set ? set.hset().size() : operands.size());
    }
    Match match = match(test, subject, type, operands, flipped, truth);
    return match == null ? null : on(subject, match);
  }

  /** LIKE '%x%' or LIKE '%x' on a stored column, or null for any other text. Neither can fail. */
  private @Nullable Predicate textTest(
      Expression test, Expression text, Expression part, boolean truth) {
    int stored = Keys.isOrdered(text.dataType()) ? columns.number(text) : ScanColumns.NONE;
    if (stored == ScanColumns.NONE || !(text.dataType() instanceof StringType)) {
      return null;
    }
    List<Expression> arguments =
        List.of(
            new BoundReference(0, text.dataType(), true),
            new Literal(constant(part), part.dataType()));
    int column =
        columns.number(
            new ScanColumn.TextTest(stored, new OfText(test.withNewChildren(Scala.seq(arguments)))),
            test);
    return Predicate.and(
        List.of(
            Predicate.leaf(stored, twoValued(Domain.onlyNull(Key.Kind.BYTES), false)),
            Predicate.leaf(column, is(truth))));
  }

  /** A test of a row that holds only a text. */
  private record OfText(Expression test) implements ScanColumn.KeyFunction {
    @Override
    public @Nullable Key apply(Key text) {
      Object[] row = {Keys.value(DataTypes.StringType, text)};
      return test.eval(new GenericInternalRow(row)) instanceof Boolean passes
          ? Key.of(passes ? 1 : 0)
          : null;
    }
  }

  private static Match is(boolean truth) {
    Key value = Key.of(truth ? 1 : 0);
    return Match.exactly(new Domain(KeySet.between(value, value), false));
  }

  private @Nullable Match match(
      Expression test,
      Expression subject,
      ValueType type,
      List<Expression> operands,
      boolean flipped,
      boolean truth) {
    if (test instanceof IsNull || test instanceof IsNotNull) {
      return twoValued(Domain.onlyNull(type.kind()), test instanceof IsNull == truth);
    }
    if (!Keys.isOrdered(subject.dataType())) {
      return null;
    }
    if (test instanceof InJoinKeys in) {
      return truth ? in.keys().match() : null;
    }
    if (test instanceof IsNaN) {
      return twoValued(new Domain(KeySet.atLeast(Key.of(Key.NAN)), false), truth);
    }
    if (test instanceof In || test instanceof InSet || test instanceof InSubqueryExec) {
      List<@Nullable Object> values = listed(test, operands);
      return values == null ? null : in(type, values, truth);
    }
    if (!(test instanceof BinaryComparison || test instanceof StartsWith)) {
      return null;
    }
    Object value = constant(operands.get(0));
    if (value == null) {
      return test instanceof EqualNullSafe
          ? twoValued(Domain.onlyNull(type.kind()), truth)
          : Match.exactly(Domain.none(type.kind()));
    }
    KeySet passing = compared(test, Keys.key(type, value), flipped);
    if (passing == null) {
      return null;
    }
    return test instanceof EqualNullSafe
        ? twoValued(new Domain(passing, false), truth)
        : Match.exactly(new Domain(truth ? passing : passing.complement(), false));
  }

  private static @Nullable KeySet compared(Expression test, Key key, boolean flipped) {
    if (test instanceof StartsWith) {
      return KeySet.startingWith(((Key.Bytes) key).value());
    } else if (test instanceof EqualTo || test instanceof EqualNullSafe) {
      return KeySet.between(key, key);
    } else if (flipped ? test instanceof LessThan : test instanceof GreaterThan) {
      return KeySet.greaterThan(key);
    } else if (flipped ? test instanceof LessThanOrEqual : test instanceof GreaterThanOrEqual) {
      return KeySet.atLeast(key);
    } else if (flipped ? test instanceof GreaterThan : test instanceof LessThan) {
      return KeySet.atLeast(key).complement();
    } else if (flipped ? test instanceof GreaterThanOrEqual : test instanceof LessThanOrEqual) {
      return KeySet.greaterThan(key).complement();
    }
    return null;
  }

  /** A test that is never UNKNOWN. */
  private static Match twoValued(Domain passing, boolean truth) {
    return Match.exactly(truth ? passing : passing.complement());
  }

  private @Nullable List<@Nullable Object> listed(Expression test, List<Expression> operands) {
    if (test instanceof InSubqueryExec subquery) {
      Object[] values = Scala.orNull(subquery.values());
      return values == null ? null : Arrays.asList(values);
    }
    if (test instanceof InSet set) {
      return Scala.list(set.hset());
    }
    List<@Nullable Object> values = new ArrayList<>();
    operands.forEach(operand -> values.add(constant(operand)));
    return values;
  }

  private static Match in(ValueType type, List<@Nullable Object> values, boolean truth) {
    List<Key> keys =
        values.stream().filter(Objects::nonNull).map(value -> Keys.key(type, value)).toList();
    KeySet listed = KeySet.of(type.kind(), keys);
    // With a NULL in the list, a value that is not in it gives UNKNOWN.
    KeySet missing = keys.size() < values.size() ? KeySet.none(type.kind()) : null;
    Match match =
        Match.exactly(
            new Domain(truth ? listed : missing != null ? missing : listed.complement(), false));
    if (type.isFloating() && listed.contains(Key.of(0))) {
      // Whether -0.0 is in a list that holds 0.0 depends on how Spark evaluates the list.
      match = match.unsureOf(KeySet.between(Key.of(0), Key.of(0)));
    }
    if (type.isFloating() && missing != null && !truth) {
      // Looking NaN up in a long list, Spark's interpreter overlooks the NULL and gives FALSE.
      match = match.unsureOf(KeySet.atLeast(Key.of(Key.NAN)));
    }
    // Whether NULL IN () is FALSE depends on a setting.
    return values.isEmpty() && !truth ? match.unsureOfNull() : match;
  }

  /** The predicate that an expression's value is in the match. */
  private Predicate on(Expression subject, Match match) {
    if (match.may().isNone()) {
      return Constant.NEVER;
    }
    int column = columns.number(subject);
    if (column != ScanColumns.NONE) {
      return Predicate.leaf(column, match);
    }
    Expression argument = varyingArgument(subject);
    if (argument == null) {
      return Constant.OPAQUE;
    }
    Expression function =
        Trees.mapChildren(
            subject,
            child ->
                reach(child) == Reach.CONSTANT
                    ? new Literal(constant(child), child.dataType())
                    : new BoundReference(0, child.dataType(), true));
    Match preimage = Preimages.of(function, match);
    return preimage == null ? Constant.OPAQUE : on(argument, preimage);
  }

  /** The argument of a function that is understood, if all its others are constant. */
  private @Nullable Expression varyingArgument(Expression function) {
    Expression argument = Preimages.argument(function);
    long varying =
        Trees.children(function).stream().filter(child -> reach(child) != Reach.CONSTANT).count();
    return argument != null && varying == 1 && reach(argument) == Reach.ROW ? argument : null;
  }

  private Reach reach(Expression expression) {
    return expression instanceof Literal ? Reach.CONSTANT : Reach.of(expression, columns.schema());
  }

  private @Nullable Object constant(Expression expression) {
    try {
      return expression.eval(InternalRow.empty());
    } catch (Exception e) {
      constantFailed = true;
      return null;
    }
  }
}
