package io.skim.suites;

import org.apache.spark.sql.DynamicPartitionPruningV1SuiteAEOff;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/** Spark's suite with adaptive execution off, which here finds the filters in skim's scan too. */
public final class SkimPartitionPruningSuiteAEOff extends DynamicPartitionPruningV1SuiteAEOff {
  private static final long serialVersionUID = 1;

  @Override
  public Seq<Expression> collectDynamicPruningExpressions(SparkPlan plan) {
    return CollectionConverters.asScala(SkimScans.pruningFilters(plan, this))
        .toList()
        .prependedAll(super.collectDynamicPruningExpressions(plan));
  }
}
