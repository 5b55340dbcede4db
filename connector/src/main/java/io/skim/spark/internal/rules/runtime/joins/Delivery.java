package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.expression.InJoinKeys;
import io.skim.spark.internal.expression.JoinKeys;
import io.skim.spark.internal.scan.SkimScanExec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.SparkPlan;
import org.jspecify.annotations.Nullable;

/**
 * Some keys that go from one exchange to one scan. It names columns by position, so it holds for
 * any copy of either.
 *
 * @param scanKeys bound to the scan's output
 * @param sourceKeys what each must equal, bound to the exchange's output
 */
record Delivery(List<Expression> scanKeys, List<Expression> sourceKeys) implements Serializable {
  /** The scan with a filter for each key, gathered from a side that has run. */
  SkimScanExec to(SkimScanExec scan, SparkPlan side, String join) {
    List<KeySource> sources =
        sourceKeys.stream().map(key -> new KeySource(side, key, false)).toList();
    List<@Nullable JoinKeys> gathered =
        KeyGathering.gather(sources, scan.table().options().settings());
    List<Expression> filters = new ArrayList<>(scan.filters());
    for (int i = 0; i < gathered.size(); i++) {
      JoinKeys keys = gathered.get(i);
      if (keys != null) {
        filters.add(
            new DynamicPruningExpression(
                new InJoinKeys(KeyPaths.unbind(scanKeys.get(i), scan), keys)));
      }
    }
    SkimScanExec filtered = scan.withFilters(filters.stream().distinct().toList());
    if (gathered.stream().anyMatch(Objects::nonNull)) {
      Notes.given(filtered, join, sources.get(0));
    } else {
      Notes.refused(filtered, join, "computing them raised an error");
    }
    return filtered;
  }
}
