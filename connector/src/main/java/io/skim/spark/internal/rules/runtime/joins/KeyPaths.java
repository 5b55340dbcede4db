package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Comet;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.scan.SkimAggregateExec;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.KnownFloatingPointNormalized;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.CoalesceExec;
import org.apache.spark.sql.execution.ColumnarToRowExec;
import org.apache.spark.sql.execution.FilterExec;
import org.apache.spark.sql.execution.GenerateExec;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.ProjectExec;
import org.apache.spark.sql.execution.SortExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.UnionExec;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.adaptive.AQEShuffleReadExec;
import org.apache.spark.sql.execution.aggregate.BaseAggregateExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastHashJoinExec;
import org.apache.spark.sql.execution.joins.BroadcastNestedLoopJoinExec;
import org.apache.spark.sql.execution.joins.CartesianProductExec;
import org.apache.spark.sql.execution.joins.ShuffledHashJoinExec;
import org.apache.spark.sql.execution.joins.SortMergeJoinExec;
import org.apache.spark.sql.execution.window.WindowExec;
import org.apache.spark.sql.execution.window.WindowGroupLimitExec;
import org.jspecify.annotations.Nullable;

/**
 * Restates a key over an operator's output as one over its input. Each step holds both ways: every
 * output row has the key of some input row, and dropping the input rows with some key changes only
 * output rows with that key. So no step passes a limit, or the optional side of an outer join.
 */
final class KeyPaths {
  private static final List<Class<?>> JOINS =
      List.of(
          SortMergeJoinExec.class,
          ShuffledHashJoinExec.class,
          BroadcastHashJoinExec.class,
          BroadcastNestedLoopJoinExec.class,
          CartesianProductExec.class);

  /** Operators that give their input's columns as they are, and treat each row by itself. */
  private static final List<Class<?>> PLAIN =
      List.of(
          FilterExec.class,
          SortExec.class,
          GenerateExec.class,
          CoalesceExec.class,
          ShuffleExchangeExec.class,
          BroadcastExchangeExec.class,
          AQEShuffleReadExec.class,
          WholeStageCodegenExec.class,
          InputAdapter.class,
          ColumnarToRowExec.class);

  private KeyPaths() {}

  /** The node as one of Spark's joins, or null if it is none that is understood. */
  static @Nullable BaseJoinExec join(SparkPlan node) {
    SparkPlan spark = Comet.asSpark(node);
    return JOINS.contains(spark.getClass()) ? (BaseJoinExec) spark : null;
  }

  static boolean isPlain(SparkPlan node) {
    return PLAIN.contains(node.getClass()) || Comet.isTransition(node);
  }

  /** A join's keys over its left child, 0, or its right child, 1. */
  static List<Expression> keys(BaseJoinExec join, int side) {
    return Scala.list(side == 0 ? join.leftKeys() : join.rightKeys());
  }

  /** Whether a key can be computed again, to the same value. */
  static boolean isPure(Expression key) {
    return key.deterministic() && !Expressions.hasSubquery(key) && key.references().nonEmpty();
  }

  /** The key over one of the node's children, or null if it does not pass to that child. */
  static @Nullable Expression below(SparkPlan node, int child, Expression key) {
    SparkPlan input = node.children().apply(child);
    SparkPlan spark = Comet.asSpark(node);
    Expression inner = isDeterministic(spark) ? step(spark, child, input, key) : null;
    return inner != null && isPure(inner) && isOver(inner, input) ? inner : null;
  }

  static boolean isDeterministic(SparkPlan node) {
    return Scala.<Expression>list(node.expressions()).stream().allMatch(Expression::deterministic);
  }

  private static @Nullable Expression step(
      SparkPlan node, int child, SparkPlan input, Expression key) {
    BaseJoinExec join = join(node);
    if (join != null) {
      return intoJoin(join, child, input, key);
    } else if (node instanceof ProjectExec project) {
      return Expressions.inline(key, Scala.list(project.projectList()));
    } else if (node instanceof UnionExec) {
      return unbind(bind(key, node), input);
    } else if (node instanceof BaseAggregateExec aggregate) {
      List<NamedExpression> groups = Scala.list(aggregate.groupingExpressions());
      return restate(
          Expressions.inline(key, Scala.list(aggregate.resultExpressions())),
          groups.stream().map(group -> (Expression) group.toAttribute()).toList(),
          groups.stream().map(group -> Expressions.inline((Expression) group, List.of())).toList());
    } else if (node instanceof SkimAggregateExec) {
      // Its expressions are its output, and then what computes each column from its child's.
      List<Expression> all = Scala.list(node.expressions());
      int columns = node.output().size();
      List<Expression> results =
          all.subList(columns, all.size()).stream().map(each -> unbind(each, input)).toList();
      return restate(key, all.subList(0, columns), results);
    } else if (node instanceof WindowExec window) {
      return within(key, Scala.list(window.partitionSpec()));
    } else if (node instanceof WindowGroupLimitExec window) {
      return within(key, Scala.list(window.partitionSpec()));
    }
    return isPlain(node) || (node instanceof AwaitKeysExec && child == 0) ? key : null;
  }

  private static @Nullable Expression intoJoin(
      BaseJoinExec join, int child, SparkPlan input, Expression key) {
    JoinType type = join.joinType();
    boolean allMatch = type instanceof InnerLike || type.equals(LeftSemi$.MODULE$);
    if (!isOver(key, input)) {
      // Each row of such a join has the same keys on both sides.
      return allMatch ? restate(key, keys(join, 1 - child), keys(join, child)) : null;
    }
    boolean preserved =
        child == 0
            ? type.equals(LeftOuter$.MODULE$)
                || type.equals(LeftAnti$.MODULE$)
                || type instanceof ExistenceJoin
            : type.equals(RightOuter$.MODULE$);
    return allMatch || preserved ? key : null;
  }

  /** The key, if it is a function of the given expressions alone. */
  static @Nullable Expression within(Expression key, List<Expression> parts) {
    return restate(key, parts, parts);
  }

  /** The key with each of some parts replaced, or null if it depends on anything else. */
  private static @Nullable Expression restate(
      Expression key, List<Expression> parts, List<Expression> replacements) {
    for (int i = 0; i < parts.size(); i++) {
      // Floats and collations make values equal that a function can tell apart.
      boolean distinct =
          Keys.isDistinct(key.dataType()) || key instanceof KnownFloatingPointNormalized;
      if (distinct && key.semanticEquals(parts.get(i))) {
        return replacements.get(i);
      }
    }
    List<Expression> children = new ArrayList<>();
    for (Expression child : Trees.children(key)) {
      Expression restated = restate(child, parts, replacements);
      if (restated == null) {
        return null;
      }
      children.add(restated);
    }
    return key instanceof Attribute ? null : key.withNewChildren(Scala.seq(children));
  }

  private static boolean isOver(Expression key, SparkPlan input) {
    return key.references().subsetOf(input.outputSet());
  }

  /** The key by positions in a node's output. */
  static Expression bind(Expression key, SparkPlan input) {
    return Expressions.binder(Scala.<Attribute>list(input.output())).apply(key);
  }

  static Expression unbind(Expression bound, SparkPlan input) {
    return Trees.up(
        bound,
        node -> node instanceof BoundReference at ? input.output().apply(at.ordinal()) : node);
  }
}
