package io.skim.spark.writers;

import io.skim.spark.testing.Lake;

/** Sessions for queries that run once on a few rows, which does not repay compiling them. */
final class Interpreted {
  private Interpreted() {}

  static Lake lake() {
    return new Lake()
        .set("spark.sql.codegen.wholeStage", false)
        .set("spark.sql.codegen.factoryMode", "NO_CODEGEN")
        .set("spark.sql.ui.explainMode", "simple")
        .set("spark.sql.shuffle.partitions", 1)
        .set("spark.sql.adaptive.enabled", false);
  }
}
