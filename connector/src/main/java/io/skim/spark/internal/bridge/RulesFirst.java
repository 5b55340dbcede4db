package io.skim.spark.internal.bridge;

import java.util.List;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.catalyst.rules.Rule;
import org.apache.spark.sql.execution.ColumnarRule;
import org.apache.spark.sql.execution.SparkPlan;
import scala.Function1;
import scala.collection.mutable.Buffer;

/** Installs a rule ahead of other extensions' rules. Spark offers only to add one at the end. */
public final class RulesFirst {
  private RulesFirst() {}

  public static void prepareStages(
      SparkSessionExtensions extensions, Function1<SparkSession, Rule<SparkPlan>> builder) {
    prepend(extensions, "queryStagePrepRuleBuilders", builder);
  }

  public static void columnar(
      SparkSessionExtensions extensions, Function1<SparkSession, ColumnarRule> builder) {
    prepend(extensions, "columnarRuleBuilders", builder);
  }

  @SuppressWarnings("unchecked") // each caller gives the type of builder that its list holds
  private static void prepend(SparkSessionExtensions extensions, String list, Object builder) {
    try {
      ((Buffer<Object>) FieldUtils.readField(extensions, list, true))
          .insertAll(0, Scala.seq(List.of(builder)));
    } catch (IllegalAccessException e) {
      throw new IllegalStateException("Cannot install skim's rules on this Spark", e);
    }
  }
}
