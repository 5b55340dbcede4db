package io.skim.suites;

import org.apache.spark.sql.DynamicPartitionPruningV1SuiteAEOn;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's suite with adaptive execution on, which here finds the filters in skim's scan too. */
public final class SkimPartitionPruningSuiteAEOn extends DynamicPartitionPruningV1SuiteAEOn {
  private static final long serialVersionUID = 1;

  @Override
  public Seq<Expression> collectDynamicPruningExpressions(SparkPlan plan) {
    return CollectionConverters.asScala(SkimScans.pruningFilters(plan, this))
        .toList()
        .prependedAll(super.collectDynamicPruningExpressions(plan));
  }
}
