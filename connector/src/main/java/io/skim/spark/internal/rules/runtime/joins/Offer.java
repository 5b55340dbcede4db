package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.Keys;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.plans.ExistenceJoin;
import org.apache.spark.sql.catalyst.plans.InnerLike;
import org.apache.spark.sql.catalyst.plans.JoinType;
import org.apache.spark.sql.catalyst.plans.LeftAnti$;
import org.apache.spark.sql.catalyst.plans.LeftOuter$;
import org.apache.spark.sql.catalyst.plans.LeftSemi$;
import org.apache.spark.sql.catalyst.plans.RightOuter$;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.exchange.Exchange;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.jspecify.annotations.Nullable;

/** What one join offers the scans on one of its sides. */
final class Offer {
  /**
   * One of the join's keys on its way down.
   *
   * @param sources where its values are to be had, the best first
   * @param exchange the last shuffle or broadcast that it has passed
   */
  record Path(Offer offer, Expression key, List<KeySource> sources, @Nullable SparkPlan exchange) {
    Path from(List<KeySource> fewer) {
      return new Path(offer, key, fewer, exchange);
    }

    @Nullable Path below(SparkPlan node, int child) {
      Expression inner = KeyPaths.below(node, child, key);
      return inner == null
          ? null
          : new Path(offer, inner, sources, node instanceof Exchange ? node : exchange);
    }
  }

  private static final int MAX_NAME_LENGTH = 80;

  private final BaseJoinExec join;
  private final int pruned;
  private boolean answered;

  /** An offer to the join's left child, 0, or its right child, 1. */
  Offer(BaseJoinExec join, int pruned) {
    this.join = join;
    this.pruned = pruned;
  }

  SparkPlan join() {
    return (SparkPlan) join;
  }

  int pruned() {
    return pruned;
  }

  /** Whether a row of the side that has no match is of no account to the join. */
  boolean dropsUnmatchedRows() {
    JoinType type = join.joinType();
    return type instanceof InnerLike
        || type.equals(LeftSemi$.MODULE$)
        || (pruned == 0
            ? type.equals(RightOuter$.MODULE$)
            : type.equals(LeftOuter$.MODULE$) || type instanceof ExistenceJoin);
  }

  /** The keys, with their sources in a copy of the join whose other side is final. */
  List<Path> paths(BaseJoinExec current) {
    List<Expression> own = KeyPaths.keys(current, pruned);
    List<Expression> others = KeyPaths.keys(current, 1 - pruned);
    List<Path> paths = new ArrayList<>();
    for (int i = 0; i < own.size() && dropsUnmatchedRows(); i++) {
      Expression key = own.get(i);
      Expression other = others.get(i);
      if (KeyPaths.isPure(key)
          && KeyPaths.isPure(other)
          && Keys.isOrdered(key.dataType())
          && key.dataType().equals(other.dataType())) {
        paths.add(new Path(this, key, KeySource.of(current, 1 - pruned, other), null));
      }
    }
    return paths;
  }

  /** Notes that some scan has a remark on this join. */
  void markAnswered() {
    answered = true;
  }

  /** Why no scan has heard of the join, or null if one has. */
  @Nullable String silence() {
    if (answered) {
      return null;
    } else if (join.joinType().equals(LeftAnti$.MODULE$)) {
      return "it is an anti join";
    }
    return dropsUnmatchedRows()
        ? "its key cannot be followed down to a column"
        : "it keeps the rows that have no match";
  }

  /** The join, as a note names it. */
  String name() {
    List<Expression> own = KeyPaths.keys(join, pruned);
    List<Expression> others = KeyPaths.keys(join, 1 - pruned);
    String condition =
        IntStream.range(0, own.size())
            .mapToObj(i -> columns(own.get(i)) + " = " + columns(others.get(i)))
            .distinct()
            .collect(Collectors.joining(" and "));
    return "the join on " + StringUtils.abbreviate(condition, MAX_NAME_LENGTH);
  }

  private static String columns(Expression key) {
    return Trees.topmost(key, Attribute.class::isInstance).stream()
        .map(column -> ((Attribute) column).name())
        .distinct()
        .collect(Collectors.joining("+"));
  }
}
