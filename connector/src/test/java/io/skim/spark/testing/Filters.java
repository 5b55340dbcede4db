package io.skim.spark.testing;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.ReadSchema;
import java.util.List;
import org.apache.spark.sql.catalyst.analysis.SimpleAnalyzer$;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.optimizer.ConstantFolding$;
import org.apache.spark.sql.catalyst.optimizer.LikeSimplification$;
import org.apache.spark.sql.catalyst.optimizer.OptimizeIn$;
import org.apache.spark.sql.catalyst.parser.CatalystSqlParser$;
import org.apache.spark.sql.catalyst.plans.logical.Filter;
import org.apache.spark.sql.catalyst.plans.logical.LocalRelation;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.types.DataTypeUtils;

/**
 * Makes filters from SQL with no session. The SQL may hold operators and casts, but no function.
 */
public final class Filters {
  private Filters() {}

  /** The conjuncts of a filter, bound to a scan's schema. */
  public static List<Expression> of(String sql, ReadSchema schema) {
    LogicalPlan table =
        CaseClasses.construct(LocalRelation.class, DataTypeUtils.toAttributes(schema.all()));
    LogicalPlan plan =
        SimpleAnalyzer$.MODULE$.execute(
            new Filter(CatalystSqlParser$.MODULE$.parseExpression(sql), table));
    plan =
        OptimizeIn$.MODULE$.apply(
            LikeSimplification$.MODULE$.apply(ConstantFolding$.MODULE$.apply(plan)));
    return Expressions.conjuncts(((Filter) plan).condition()).stream()
        .map(Expressions.binder(Scala.<Attribute>list(table.output())))
        .toList();
  }
}
