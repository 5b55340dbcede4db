package io.skim.spark.internal.plan.explain;

import io.skim.spark.internal.expression.Unskippable;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.plan.Obstacle;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.plan.ScanPlan;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.jspecify.annotations.Nullable;

/** Why a scan reads much of its table, and the one thing that would help most. */
final class Diagnosis {
  private static final int MAX_NOTES_OF_A_KIND = 3;
  private static final Pattern SWITCHED_OFF =
      Pattern.compile("no keys: (spark\\.[\\w.]+) is false");

  private final ScanSpec spec;
  private final Settings settings;
  private final FilterKinds filters;
  private final Adviser adviser;
  private final ScanPlan.@Nullable Report plan;
  private final List<String> notes = new ArrayList<>();
  private @Nullable Supplier<Advice> advice;

  /**
   * Prepares for one scan.
   *
   * @param plan the report of its plan, once it has run
   */
  Diagnosis(
      ScanSpec spec,
      Settings settings,
      FilterKinds filters,
      Adviser adviser,
      ScanPlan.@Nullable Report plan) {
    this.spec = spec;
    this.settings = settings;
    this.filters = filters;
    this.adviser = adviser;
    this.plan = plan;
  }

  /** The causes, the weightiest first. */
  List<String> notes() {
    return notes;
  }

  /** The cure for the first cause that has one. */
  @Nullable Advice advice() {
    return advice == null ? null : advice.get();
  }

  /**
   * Looks for causes.
   *
   * @param keepsMost whether the scan keeps most of the table, or before it runs, may do so
   * @param int96 the columns without bounds in footers, whose bounds the scan could use
   * @param joins what the joins above the scan say of their keys
   */
  void examine(boolean keepsMost, List<List<String>> int96, List<String> joins) {
    boolean hasShortcut = spec.aggregation() != null || spec.limit() != null;
    boolean couldSkip = hasShortcut || !filters.selective().isEmpty();
    // Before a run only footers could tell, unless nothing is there to hold against them.
    boolean readsMost = plan == null ? keepsMost && !couldSkip : keepsMost && !endedEarly();
    boolean obstructed = plan != null && !plan.obstacles().isEmpty() && !endedEarly();
    if (couldSkip && !settings.isOn(Setting.STATISTICS)) {
      add(Setting.STATISTICS.key() + " is false", () -> Advice.turnOn(Setting.STATISTICS.key()));
    }
    Facts.Coverage index = plan == null ? null : plan.index();
    if (index != null && index.lacking() > 0 && (readsMost || obstructed)) {
      add(
          "the index lacks %d of %d files".formatted(index.lacking(), index.files()),
          () -> adviser.analyze("Bring the index up to date", List.of()));
    }
    int96.forEach(column -> addInt96(column, plan == null || readsMost || obstructed));
    if (plan != null && obstructed) {
      addObstacles(
          plan.obstacles().stream().filter(each -> !int96.contains(each.column())).toList());
    }
    filters.unskippable().stream()
        .limit(MAX_NOTES_OF_A_KIND)
        .forEach(test -> addUnskippable(test, readsMost));
    joins.forEach(note -> addJoin(note, readsMost));
    if (readsMost) {
      addLastResort(joins);
    } else if (plan == null && keepsMost && !filters.selective().isEmpty()) {
      notes.add("footers decide what is skipped; skim_explain('<query>') runs it and tells");
    }
  }

  private void add(String note, @Nullable Supplier<Advice> cure) {
    notes.add(note);
    advice = advice != null ? advice : cure;
  }

  private long count(Metric metric) {
    return plan == null ? 0 : plan.counts().getOrDefault(metric, 0L);
  }

  /** Whether a limit was met long before the splits ran out. */
  private boolean endedEarly() {
    long read = count(Metric.SPLITS_READ);
    return plan != null && spec.limit() != null && read > 0 && 2 * read <= plan.splits();
  }

  private void addInt96(List<String> column, boolean matters) {
    Supplier<Advice> cure =
        settings.isOn(Setting.INDEX)
            ? () -> adviser.analyze("Measure the bounds", List.of())
            : () -> Advice.turnOn(Setting.INDEX.key());
    add(
        String.join(".", column)
            + " is stored as INT96, which has no bounds until ANALYZE measures them or it is written"
            + " with spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS",
        matters ? cure : null);
  }

  private void addObstacles(List<Obstacle> obstacles) {
    long passed = Math.max(count(Metric.OUTPUT_ROWS), count(Metric.ROWS_AGGREGATED));
    long failed =
        count(Metric.ROWS_SKIPPED_LATE)
            + count(Metric.ROWS_SKIPPED_BY_KEYS)
            + count(Metric.ROWS_SKIPPED_BY_INDEX);
    boolean testsRows =
        !filters.selective().isEmpty()
            && settings.isOn(Setting.RULES)
            && !spec.hasOtherFilters()
            && !spec.work().exact().isEmpty()
            && spec.work().exact().containsAll(filters.data());
    if (testsRows && passed > failed && spec.limit() == null) {
      notes.add("most rows pass the filter");
      return;
    }
    // A bloom filter rules out only a file that lacks the value.
    boolean everywhere =
        testsRows && 2 * count(Metric.SPLITS_WITH_ROWS) > count(Metric.SPLITS_READ);
    List<List<String>> values = columns(obstacles, Obstacle.Kind.SCATTERED_VALUES);
    if (!values.isEmpty()) {
      add(
          scattered(values) + (everywhere ? ", and most files hold a row that passes" : ""),
          everywhere ? () -> adviser.cluster(values.get(0)) : () -> bloomFilters(values));
    }
    List<List<String>> ranges = columns(obstacles, Obstacle.Kind.SCATTERED);
    if (!ranges.isEmpty()) {
      add(scattered(ranges), () -> adviser.cluster(ranges.get(0)));
    }
    List<List<String>> unbounded = columns(obstacles, Obstacle.Kind.NO_BOUNDS);
    if (!unbounded.isEmpty()) {
      add(
          "most footers have no bounds of " + names(unbounded) + " that can be trusted",
          () -> adviser.cluster(unbounded.get(0)));
    }
    List<List<String>> passing = columns(obstacles, Obstacle.Kind.MOST_PASS);
    if (!passing.isEmpty()) {
      notes.add("most rows pass the test of " + names(passing));
    }
  }

  private Advice bloomFilters(List<List<String>> columns) {
    return settings.isOn(Setting.INDEX)
        ? adviser.analyze("Build bloom filters", columns)
        : Advice.turnOn(Setting.INDEX.key());
  }

  private static List<List<String>> columns(List<Obstacle> obstacles, Obstacle.Kind kind) {
    return obstacles.stream()
        .filter(obstacle -> obstacle.kind() == kind)
        .map(Obstacle::column)
        .distinct()
        .toList();
  }

  private static String scattered(List<List<String>> columns) {
    return "the values of " + names(columns) + " are scattered, so bounds rule out few row groups";
  }

  private static String names(List<List<String>> columns) {
    return columns.stream()
        .map(path -> String.join(".", path))
        .collect(Collectors.joining(" and "));
  }

  private void addUnskippable(Unskippable test, boolean matters) {
    String why =
        switch (test.cause()) {
          case NOT_DETERMINISTIC -> "it is not deterministic";
          case VARIANT -> "footers have no bounds for a path into a variant";
          case ELEMENTS -> "footers have no bounds for an array, a map or a whole struct";
          case COLLATION -> "bounds are in byte order, which is not the collation's";
          case TEXT_MATCH -> "bounds tell only how a text starts";
          case SEVERAL_COLUMNS -> "bounds are of one column each";
          case FUNCTION -> "bounds say nothing of its function's result";
        };
    String cure =
        switch (test.cause()) {
          case NOT_DETERMINISTIC, COLLATION -> "Filter on a partition or clustered column too";
          case TEXT_MATCH -> "Match a prefix, or filter on a partition or clustered column too";
          case FUNCTION ->
              "Compare the bare column with constants, or write the result as a column to cluster by";
          case VARIANT, ELEMENTS, SEVERAL_COLUMNS ->
              "Write the value that is tested as a column of its own, and cluster by that";
        };
    String columns = StringUtils.abbreviate(String.join(" and ", test.columns()), 100);
    add(
        (columns.isEmpty() ? "a filter" : "the filter on " + columns) + " skips no file: " + why,
        matters ? () -> Advice.of(cure) : null);
  }

  private void addJoin(String note, boolean matters) {
    Matcher off = SWITCHED_OFF.matcher(note);
    if (matters && off.find()) {
      add(note, () -> Advice.turnOn(off.group(1)));
    } else if (matters && note.contains("may give other rows")) {
      add(note, () -> Advice.of("Broadcast the join's other side, or write it to a table first"));
    } else {
      notes.add(note);
    }
  }

  /** A scan that keeps most of its table is never left without a cause. */
  private void addLastResort(List<String> joins) {
    if (plan == null && joins.stream().anyMatch(note -> note.contains("may give keys"))) {
      return;
    }
    RowLimit.Order order = spec.limit() == null ? null : spec.limit().order();
    if (order != null) {
      add(
          "bounds of " + String.join(".", order.path()) + " rule out few row groups for the limit",
          () -> adviser.cluster(order.path()));
    } else if (!settings.isOn(Setting.RULES)) {
      add(
          "Spark withholds many filters and join keys, as " + Setting.RULES.key() + " is false",
          () -> Advice.turnOn(Setting.RULES.key()));
    } else if (notes.size() == joins.size()) {
      boolean filtered =
          !filters.selective().isEmpty()
              || filters.partition().stream().anyMatch(filter -> !(filter instanceof IsNotNull));
      notes.add(
          filtered
              ? "the filters rule out few files"
              : spec.hasOtherFilters()
                  ? "its filter is not deterministic, or is kept from the scan"
                  : "no filter limits the scan");
    }
    if (advice == null) {
      boolean joinCanHelp =
          joins.stream().anyMatch(note -> note.contains("other side") || note.contains(" gave "));
      advice =
          () ->
              Advice.of(
                  !joinCanHelp
                      ? "To read less, filter more narrowly on a partition or clustered column"
                      : "To read less, filter the join's other side, or this table on a partition or clustered column");
    }
  }
}
