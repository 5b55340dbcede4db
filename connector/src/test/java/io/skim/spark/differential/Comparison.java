package io.skim.spark.differential;

import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.util.List;
import org.apache.commons.collections4.ListUtils;
import org.jspecify.annotations.Nullable;

/** Holds skim's run of a query to the true rows. */
final class Comparison {
  static final String WRONG_ROWS = "Wrong rows";

  private Comparison() {}

  /** skim's run, or null if it goes wrong under Comet and so does Comet without skim. */
  static @Nullable Run check(Lake lake, String query, Run truth, String name) {
    try {
      return check(Lake.run(lake.skim().sql(query)), truth, name);
    } catch (Exception | AssertionError wrong) {
      if (Lake.hasComet() && isWrongInCometAlone(lake, query, truth)) {
        System.out.println("Comet alone differs from Spark: " + name);
        return null;
      }
      throw wrong instanceof AssertionError rows
          ? rows
          : new AssertionError(name + "\nfailed: " + wrong, wrong);
    }
  }

  private static Run check(Run run, Run truth, String name) {
    List<String> lost = ListUtils.subtract(truth.rows(), run.rows());
    List<String> added = ListUtils.subtract(run.rows(), truth.rows());
    if (!lost.isEmpty() || !added.isEmpty()) {
      throw new AssertionError(
          "%s%n%s: lost %.300s, added %.300s%n%s"
              .formatted(name, WRONG_ROWS, lost, added, run.explain()));
    }
    return run;
  }

  private static boolean isWrongInCometAlone(Lake lake, String query, Run truth) {
    lake.truth().conf().set("spark.comet.enabled", true);
    try {
      check(Lake.run(lake.truth().sql(query)), truth, query);
      return false;
    } catch (Exception | AssertionError wrong) {
      return true;
    } finally {
      lake.truth().conf().set("spark.comet.enabled", false);
    }
  }
}
