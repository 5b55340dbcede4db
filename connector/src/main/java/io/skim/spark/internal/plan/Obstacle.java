package io.skim.spark.internal.plan;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/** Why statistics left most row groups to be read, although a scan tests or sorts by a column. */
public record Obstacle(Kind kind, List<String> column) {
  /** So many row groups, and so many tests, tell enough. */
  private static final int GROUPS = 64;

  private static final int TESTS = 16;

  /** The index's bloom filters are asked for no more values than this. */
  private static final int MAX_PROBED = 1_000;

  /** What the statistics of most row groups show. */
  public enum Kind {
    /** The values pass the test from the least to the greatest. */
    MOST_PASS,
    NO_BOUNDS,
    /** The range is wide, and the test is of few values, which a bloom filter can be asked for. */
    SCATTERED_VALUES,
    /** The range is wide, and bloom filters were asked already, or cannot be. */
    SCATTERED
  }

  /** The obstacles to a predicate's tests, from some of the row groups whose footers are known. */
  static List<Obstacle> of(
      Predicate predicate, Candidates candidates, ScanColumns columns, Facts.View facts) {
    int[] groups = sample(candidates.groups());
    List<Obstacle> obstacles = new ArrayList<>();
    for (Predicate.Leaf test : predicate.leaves().stream().limit(TESTS).toList()) {
      Expression column = columns.expression(test.column());
      List<String> path = columns.schema().path(column);
      Domain passing = test.match().may();
      if (path == null
          || passing.keys().isAll()
          || !(columns.get(test.column()) instanceof ScanColumn.Data)) {
        continue;
      }
      Kind kind = commonest(test, candidates, groups);
      boolean canProbe =
          kind == Kind.SCATTERED
              && candidates.groups().slots() > 1
              && Keys.suitsBloomFilters(column.dataType())
              && !facts.hasBloomFilters(test.column())
              && !passing.nulls()
              && passing.keys().members(MAX_PROBED) != null;
      if (kind != null) {
        obstacles.add(new Obstacle(canProbe ? Kind.SCATTERED_VALUES : kind, path));
      }
    }
    return obstacles;
  }

  private static int[] sample(RowGroups groups) {
    int[] known = IntStream.range(0, groups.size()).filter(each -> groups.rows(each) > 0).toArray();
    int size = Math.min(known.length, GROUPS);
    return IntStream.range(0, size)
        .map(i -> known[(int) ((long) i * known.length / size)])
        .toArray();
  }

  /** What most row groups show, or null if the test skips half of them or there is only one. */
  private static @Nullable Kind commonest(
      Predicate.Leaf test, Candidates candidates, int[] groups) {
    Summaries column = candidates.summaries(test.column());
    Map<Kind, Integer> counts = new EnumMap<>(Kind.class);
    int kept = 0;
    for (int group : groups) {
      Kind kind = kindOf(candidates.verdict(test, group), test.match().may().keys(), column, group);
      if (kind != null) {
        counts.merge(kind, 1, Integer::sum);
        kept++;
      }
    }
    return groups.length < 2 || 2 * kept <= groups.length
        ? null
        : Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  private static @Nullable Kind kindOf(Verdict verdict, KeySet keys, Summaries column, int group) {
    if (verdict != Verdict.SOME) {
      return verdict == Verdict.ALL ? Kind.MOST_PASS : null;
    }
    Key min = column.min(group);
    Key max = column.max(group);
    if (min == null || max == null) {
      return Kind.NO_BOUNDS;
    }
    return keys.ranges() == 1 && keys.contains(min) && keys.contains(max)
        ? Kind.MOST_PASS
        : Kind.SCATTERED;
  }
}
