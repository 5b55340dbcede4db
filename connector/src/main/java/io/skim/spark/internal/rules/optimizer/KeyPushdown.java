package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.scan.RuledScan;
import io.skim.spark.internal.scan.ScanInput;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.settings.Setting;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningSubquery;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.optimizer.BuildLeft$;
import org.apache.spark.sql.catalyst.optimizer.BuildSide;
import org.apache.spark.sql.catalyst.plans.FullOuter$;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.catalyst.plans.logical.Aggregate;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.Join;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.plans.logical.Project;
import org.apache.spark.sql.catalyst.plans.logical.RebalancePartitions;
import org.apache.spark.sql.catalyst.plans.logical.RepartitionOperation;
import org.apache.spark.sql.catalyst.plans.logical.Sort;
import org.apache.spark.sql.catalyst.plans.logical.Union;
import org.apache.spark.sql.catalyst.plans.logical.Window;

/**
 * Follows one join key down to the skim scans that it comes from. It passes only operators for
 * which dropping an input row drops no output but rows with the same key, so never a limit.
 */
final class KeyPushdown {
  private final LogicalPlan keySide;
  private final Predicate<Listing> isLargeEnough;
  private final UnaryOperator<Expression> filterOn;

  /**
   * Prepares for one key.
   *
   * @param isLargeEnough whether pruning a table can make up for the cost of the keys
   * @param filterOn makes the pruning filter for the key as it is at a scan
   */
  KeyPushdown(
      LogicalPlan keySide, Predicate<Listing> isLargeEnough, UnaryOperator<Expression> filterOn) {
    this.keySide = keySide;
    this.isLargeEnough = isLargeEnough;
    this.filterOn = filterOn;
  }

  /**
   * The plan with the filter on each scan that can use it.
   *
   * @param shuffled whether the filter could keep two uses of the plan from sharing a shuffle, as
   *     it does if one lies between the plan and the join
   */
  LogicalPlan into(LogicalPlan plan, Expression key, boolean shuffled) {
    LogicalPlan leaf = plan instanceof Filter filter ? filter.child() : plan;
    RuledScan scan = RuledScan.of(leaf);
    if (!key.deterministic()
        || Expressions.hasSubquery(key)
        || !key.references().subsetOf(plan.outputSet())
        || !Scala.<Expression>list(plan.expressions()).stream()
            .allMatch(Expression::deterministic)) {
      return plan;
    }
    if (scan != null) {
      return pays(scan, leaf, key, shuffled) && !alreadyHas(plan, key)
          ? filtered(plan, leaf, key)
          : plan;
    } else if (plan instanceof Project project) {
      return below(plan, Expressions.inline(key, Scala.list(project.projectList())), shuffled);
    } else if (plan instanceof Filter || plan instanceof Generate) {
      return below(plan, key, shuffled);
    } else if (plan instanceof RepartitionOperation
        || plan instanceof RebalancePartitions
        || plan instanceof Sort) {
      return below(plan, key, true);
    } else if (plan instanceof Aggregate aggregate) {
      Expression inner = Expressions.inline(key, Scala.list(aggregate.aggregateExpressions()));
      return dependsOnlyOn(inner, Scala.list(aggregate.groupingExpressions()))
          ? below(plan, inner, true)
          : plan;
    } else if (plan instanceof Window window) {
      return dependsOnlyOn(key, Scala.list(window.partitionSpec())) ? below(plan, key, true) : plan;
    } else if (plan instanceof Union) {
      Expression bound = Expressions.binder(Scala.<Attribute>list(plan.output())).apply(key);
      return Trees.mapChildren(plan, child -> into(child, unbind(bound, child), shuffled));
    }
    return plan instanceof Join join ? intoJoin(join, key, shuffled) : plan;
  }

  private LogicalPlan below(LogicalPlan plan, Expression key, boolean shuffled) {
    return Trees.mapChildren(plan, child -> into(child, key, shuffled));
  }

  /**
   * Follows the key into one side of a join. That is not done where a dropped row would come back
   * as NULLs, in an outer join. Nor is it done on a broadcast side: other pruning filters hold
   * copies of that side, and Spark reuses the broadcast only while they are equal to it.
   */
  private LogicalPlan intoJoin(Join join, Expression key, boolean shuffled) {
    boolean left = key.references().subsetOf(join.left().outputSet());
    boolean rightOuter = join.joinType().equals(RightOuter$.MODULE$);
    boolean preserved =
        join.joinType() instanceof InnerLike
            || (left ? !rightOuter && !join.joinType().equals(FullOuter$.MODULE$) : rightOuter);
    BuildSide built = JoinPruning.broadcastSide(join);
    if (!preserved || (built != null && built.equals(BuildLeft$.MODULE$) == left)) {
      return join;
    }
    LogicalPlan side = into(left ? join.left() : join.right(), key, shuffled || built == null);
    return join.withNewChildren(
        Scala.seq(left ? List.of(side, join.right()) : List.of(join.left(), side)));
  }

  /** Whether the key has one value in each group. Floats and collations group unequal values. */
  private static boolean dependsOnlyOn(Expression key, List<Expression> groups) {
    if (groups.stream().anyMatch(key::semanticEquals)) {
      return Keys.isDistinct(key.dataType());
    }
    return !(key instanceof Attribute)
        && !key.references().isEmpty()
        && !(key instanceof AggregateExpression)
        && Trees.children(key).stream()
            .allMatch(child -> child.foldable() || dependsOnlyOn(child, groups));
  }

  private static Expression unbind(Expression bound, LogicalPlan input) {
    return Trees.up(
        bound,
        node -> node instanceof BoundReference at ? input.output().apply(at.ordinal()) : node);
  }

  private boolean pays(RuledScan scan, LogicalPlan leaf, Expression key, boolean shuffled) {
    ScannedTable table = scan.table();
    if (!table.options().settings().isOn(Setting.JOIN_KEYS)
        || !Keys.isOrdered(key.dataType())
        || !isLargeEnough.test(table.listing())
        // If the query has this scan twice, a filter on one would make Spark shuffle both.
        || (shuffled && scan.stage() == RuledScan.Stage.PREPARED_WITH_TWIN)) {
      return false;
    }
    ScanInput input = ScanInput.of(leaf, key.references());
    return new Translator(table.options().columns(input.schema()), 1).canPrune(input.bind(key));
  }

  private boolean alreadyHas(LogicalPlan plan, Expression key) {
    return plan instanceof Filter filter
        && Expressions.conjuncts(filter.condition()).stream()
            .anyMatch(
                conjunct ->
                    conjunct instanceof DynamicPruningSubquery pruning
                        && pruning.pruningKey().semanticEquals(key)
                        && pruning
                            .buildQuery()
                            .outputSet()
                            .intersect(keySide.outputSet())
                            .nonEmpty());
  }

  private LogicalPlan filtered(LogicalPlan plan, LogicalPlan leaf, Expression key) {
    Expression pruning = filterOn.apply(key);
    return new Filter(
        plan instanceof Filter filter ? new And(filter.condition(), pruning) : pruning, leaf);
  }
}
