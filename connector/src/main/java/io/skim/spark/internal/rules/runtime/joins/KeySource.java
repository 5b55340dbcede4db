package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Comet;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeExec;
import org.apache.spark.sql.execution.exchange.BroadcastExchangeLike;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.exchange.ReusedExchangeExec;
import org.apache.spark.sql.execution.exchange.ShuffleExchangeExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.jspecify.annotations.Nullable;

/**
 * An exchange whose rows have all the values that one side of a join has for a key.
 *
 * @param side a child of a join, whose first exchange is the one
 * @param key bound to the exchange's output. It is not canonical, as that may reorder a sum.
 * @param mayBeBroadcast whether adaptive execution may yet turn this shuffle into a broadcast
 */
record KeySource(SparkPlan side, Expression key, boolean mayBeBroadcast) {
  /**
   * The sources for one of a join's sides, the nearest first. Further ones are those of the joins
   * within it: in {@code (sales JOIN few) JOIN returns}, the keys of {@code few} serve for both.
   */
  static List<KeySource> of(BaseJoinExec join, int side, Expression key) {
    List<KeySource> found = new ArrayList<>();
    search(join, side, key, found);
    return found;
  }

  private static void search(
      BaseJoinExec join, int side, Expression wanted, List<KeySource> found) {
    SparkPlan top = ((SparkPlan) join).children().apply(side);
    SparkPlan node = top;
    boolean first = true;
    for (Expression key = wanted; key != null; ) {
      BaseJoinExec inner = KeyPaths.join(node);
      Exchange exchange = exchangeAt(node);
      if (inner != null) {
        for (int child = 0; child < 2; child++) {
          Expression below = KeyPaths.below(node, child, key);
          if (below != null) {
            search(inner, child, below, found);
          }
        }
        return;
      } else if (exchange != null) {
        Expression bound = KeyPaths.bind(key, node);
        // Of a broadcast only one row is read for each of the join's keys.
        SparkPlan kind = Comet.asSpark(exchange);
        if (first
            && (kind instanceof ShuffleExchangeExec
                || (kind instanceof BroadcastExchangeExec
                    && KeyPaths.within(wanted, KeyPaths.keys(join, side)) != null))) {
          found.add(new KeySource(top, bound, KeepBroadcasts.mayBuild(join, side)));
        }
        first = false;
        key = KeyPaths.unbind(bound, exchange);
        node = exchange.child();
      } else if (node.children().size() == 1 || node instanceof AwaitKeysExec) {
        key = KeyPaths.below(node, 0, key);
        node = node.children().head();
      } else {
        return;
      }
    }
  }

  /** The exchange that a node is, runs or reuses. */
  static @Nullable Exchange exchangeAt(SparkPlan node) {
    SparkPlan plan = node instanceof QueryStageExec stage ? stage.plan() : node;
    plan = plan instanceof ReusedExchangeExec reused ? reused.child() : plan;
    return plan instanceof Exchange exchange ? exchange : null;
  }

  /** The exchange, or its stage once it has one. */
  SparkPlan node() {
    SparkPlan node = side;
    while (exchangeAt(node) == null) {
      node = node.children().head();
    }
    return node;
  }

  Exchange exchange() {
    return Objects.requireNonNull(exchangeAt(node()));
  }

  boolean isBroadcast() {
    return exchange() instanceof BroadcastExchangeLike;
  }

  boolean isReady() {
    return node() instanceof QueryStageExec stage && stage.isMaterialized();
  }
}
