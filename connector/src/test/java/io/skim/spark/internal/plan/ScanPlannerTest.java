package io.skim.spark.internal.plan;

import static io.skim.spark.internal.plan.MemoryTable.SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.StatisticsSource;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.compute.filter.Threshold;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.testing.Filters;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateExpression;
import org.apache.spark.sql.catalyst.expressions.aggregate.AggregateFunction;
import org.apache.spark.sql.catalyst.expressions.aggregate.Count;
import org.apache.spark.sql.catalyst.expressions.aggregate.Max;
import org.apache.spark.sql.catalyst.expressions.aggregate.Min;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Plans on facts in memory, with no session. Spark's own expressions give the true rows. */
class ScanPlannerTest {
  private static final int FILES = 40;

  private final MemoryTable table = new MemoryTable(10, 1, 100);

  private static ScanSpec where(String filter) {
    return ScanSpec.of(SCHEMA).where(Filters.of(filter, SCHEMA));
  }

  private static ScanSpec limited(String filter, RowLimit limit) {
    return new ScanSpec(SCHEMA, where(filter).filters(), false, null, limit);
  }

  private static List<InternalRow> passing(List<InternalRow> rows, ScanSpec spec) {
    return rows.stream()
        .filter(
            row ->
                spec.filters().stream().allMatch(filter -> Boolean.TRUE.equals(filter.eval(row))))
        .toList();
  }

  private static List<Long> ids(List<InternalRow> rows) {
    return rows.stream().map(row -> row.getLong(0)).sorted().toList();
  }

  private static long files(ScanPlan plan) {
    return MemoryTable.splits(plan.reading()).map(MemoryTable::file).distinct().count();
  }

  /** Plans a scan, and asserts that its tasks read every row that passes. */
  private static ScanPlan check(MemoryTable table, ScanSpec spec) {
    ScanPlan plan = table.plan(spec);
    assertThat(ids(passing(table.rows(plan.reading()), spec)))
        .isEqualTo(ids(passing(table.rows(), spec)));
    assertThat(plan.report().counts()).containsEntry(Metric.FILES_KEPT, files(plan));
    return plan;
  }

  @ParameterizedTest(name = "{1}")
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
           2 | id < 101
           1 | id >= 3900
           0 | id > 3999
           3 | id IN (5, 1234, 3999, 77777)
           3 | id IN (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 2000, 3000, NULL)
           0 | id NOT IN (1, NULL)
           1 | maybe <=> 1234
          39 | maybe IS NOT NULL
           0 | id IS NULL
           2 | NOT (id >= 50 AND id < 3950)
           4 | day = 3
           4 | CAST(day AS STRING) = '3'
           5 | day = 3 OR id = 3000
           1 | n = 1234L
           1 | n = CAST(1234 AS DECIMAL(15, 3))
           1 | n > 198.5D AND n < 200
           0 | n = 2147483648 AND id < 150
           2 | n < 2147483648 AND id < 150
          39 | NOT (CAST(maybe AS DECIMAL(25, 2)) = 2147483648.5)
          40 | NOT (n = 2147483648)
          40 | id % 2 = 0
          """)
  void keepsOnlyTheFilesInWhichARowMayPass(int files, String filter) {
    assertThat(files(check(table, where(filter)))).isEqualTo(files);
  }

  @Test
  void plansOnlyTheRowGroupsThatAreLeft() {
    ScanPlan plan = check(new MemoryTable(1, 10, 100), where("id >= 250 AND id <= 350"));

    assertThat(MemoryTable.splits(plan.reading()))
        .singleElement()
        .satisfies(split -> assertThat(split.planned().rowGroups()).containsExactly(2, 3));
    assertThat(plan.report().counts())
        .containsEntry(Metric.ROW_GROUPS_TOTAL, 40L)
        .containsEntry(Metric.ROW_GROUPS_KEPT, 2L)
        .containsEntry(Metric.BYTES_KEPT, 2L * MemoryTable.GROUP_BYTES);
  }

  @Test
  void takesANewSourceOfStatisticsAsOneClass() {
    List<InternalRow> rows = table.warm().rows();
    table.sources =
        groups ->
            List.of(
                new StatisticsSource() {
                  @Override
                  public boolean canLookUp(int column) {
                    return true;
                  }

                  @Override
                  public BitSet lacking(int column, KeySet keys, BitSet containers) {
                    BitSet lacking = (BitSet) containers.clone();
                    rows.stream()
                        .filter(row -> keys.contains(row.getLong(2)))
                        .forEach(row -> lacking.clear(row.getInt(1) / 100));
                    return lacking;
                  }
                });

    assertThat(files(check(table, where("user_id = 2000")))).isOne();
  }

  @ParameterizedTest
  @ValueSource(strings = {"day < 5", "id % 2 = 0", "id % 2 = 0 OR id = 5"})
  void fetchesNoFooterForAScanThatCannotUseIt(String filter) {
    check(table, where(filter));

    assertThat(table.fetched.cardinality()).isZero();
  }

  @Test
  void leavesFootersToTasksWhenASampleOfThemPrunesNothing() {
    ScanPlan plan = check(table, where("user_id = 2000"));
    check(table, where("user_id = 2001"));

    assertThat(plan.report().notes())
        .singleElement()
        .asString()
        .contains("a sample of 16 saved no work");
    assertThat(table.fetched.cardinality()).isEqualTo(16);
  }

  @ParameterizedTest
  @CsvSource({"footersMaxPerPlan, 10", "statisticsEnabled, false"})
  void fetchesNoFooterWhereASettingForbidsIt(String option, String value) {
    table.options.put(option, value);

    assertThat(files(check(table, where("id = 5")))).isEqualTo(FILES);
    assertThat(table.fetched.cardinality()).isZero();
  }

  @ParameterizedTest(name = "{1} LIMIT {2}")
  @CsvSource({
    "1, true, 20",
    "3, true, 250",
    "3, id >= 0, 250",
    "40, true, 5000",
    "40, id % 2 = 0, 5"
  })
  void fetchesAndPlansOnlyTheFilesThatALimitNeeds(int files, String filter, int rows) {
    ScanSpec spec = limited(filter, new RowLimit(rows, null, true));

    ScanPlan plan = table.plan(spec);

    assertThat(passing(table.rows(plan.reading()), spec))
        .hasSizeGreaterThanOrEqualTo(Math.min(rows, 4_000));
    assertThat(files(plan)).isEqualTo(files);
    assertThat(table.fetched.cardinality()).isLessThanOrEqualTo(files);
  }

  @Test
  void countsOnNoRowOfAFileThatATaskMayPassOver() {
    table.warm().ignoresBadFiles = true;

    assertThat(files(table.plan(limited("id >= 0", new RowLimit(1, null, true))))).isEqualTo(FILES);
    assertThat(
            files(
                table.plan(
                    limited(
                        "id >= 0",
                        new RowLimit(1, new RowLimit.Order(List.of("id"), true, true), true)))))
        .isEqualTo(FILES);
  }

  @ParameterizedTest(name = "WHERE {1} ORDER BY {2} ascending {3}, NULLs first {4} LIMIT {5}")
  @CsvSource({
    " 1, true, id, false, false, 10",
    " 2, true, id, true, true, 101",
    " 1, true, maybe, false, false, 5",
    " 1, true, maybe, true, false, 5",
    "40, true, maybe, false, true, 5",
    " 4, true, day, false, false, 5",
    " 5, true, user_id, false, false, 5",
    " 2, id < 2050, id, false, false, 5",
    " 1, user_id % 2 = 0, id, false, false, 20",
    " 5, user_id % 10 = 0, id, true, true, 20",
    "40, user_id % 1000 = 0, id, true, true, 20"
  })
  void readsOnlyFilesThatCanHoldTheTopRows(
      int mostFiles,
      String filter,
      String column,
      boolean ascending,
      boolean nullsFirst,
      int rows) {
    ScanSpec spec =
        limited(
            filter,
            new RowLimit(rows, new RowLimit.Order(List.of(column), ascending, nullsFirst), true));
    Expression key = SCHEMA.reference(List.of(column));
    Function<List<InternalRow>, List<Key>> top =
        read ->
            passing(read, spec).stream()
                .map(key::eval)
                .map(value -> value == null ? null : Key.of(((Number) value).longValue()))
                .sorted(Threshold.Order.bestFirst(ascending, nullsFirst))
                .limit(rows)
                .toList();

    ScanPlan plan = table.warm().plan(spec);

    assertThat(top.apply(table.rows(plan.reading()))).isEqualTo(top.apply(table.rows()));
    MemoryTable.splits(plan.reading())
        .forEach(split -> table.readFirst.set(MemoryTable.file(split)));
    assertThat(table.readFirst.cardinality()).isBetween(1, mostFiles);
  }

  @ParameterizedTest(name = "{1} WHERE {2}, by day: {3}")
  @CsvSource({
    "0, maybe, true, false",
    "0, maybe, true, true",
    "0, day, day IN (1), true",
    "0, id, day = 77, false",
    "0, id, id < 0, true",
    "0, n, id >= 1200 AND id < 2000, false",
    "2, maybe, id >= 150 AND id <= 3750, false",
    "2, user_id, id >= 150 AND id <= 3750, true",
    "40, id, user_id > 2000, false"
  })
  void scansOnlyWhatFootersDoNotProveOfAnAggregate(
      int files, String column, String filter, boolean byDay) {
    Expression input = SCHEMA.reference(List.of(column));
    List<AggregateExpression> calls =
        Stream.<AggregateFunction>of(
                new Count(Scala.seq(List.of(input))), new Min(input), new Max(input))
            .map(AggregateFunction::toAggregateExpression)
            .toList();
    Aggregation aggregation =
        new Pushdown(table.scanOptions(), SCHEMA)
            .aggregate(byDay ? List.of(SCHEMA.reference(List.of("day"))) : List.of(), calls)
            .taken();
    ScanSpec spec = new ScanSpec(SCHEMA, where(filter).filters(), false, aggregation, null);
    Partials truth = new Partials(aggregation);
    passing(table.rows(), spec).forEach(truth::accumulate);

    ScanPlan plan = table.plan(spec);

    Partials result = new Partials(aggregation);
    plan.partials().forEach(result::merge);
    passing(table.rows(plan.reading()), spec).forEach(result::accumulate);
    assertThat(result.rows()).isEqualTo(truth.rows());
    assertThat(files(plan)).isEqualTo(files);
  }

  @Test
  void packsByTheBytesThatAreLeftAndWithinTheLimitOnTasks() {
    MemoryTable large = new MemoryTable(1, 10, 10).warm();
    large.limits = new SplitPacker.Limits(2L * MemoryTable.GROUP_BYTES, 0, 1, Integer.MAX_VALUE);
    assertThat(check(large, where("id >= 0")).reading().tasks()).hasSize(20);
    assertThat(check(large, where("id IN (5, 105, 205, 305)")).reading().tasks()).hasSize(2);

    large.limits = new SplitPacker.Limits(2L * MemoryTable.GROUP_BYTES, 0, 1, 5);

    assertThat(check(large, where("id >= 0")).reading().tasks()).hasSize(5);
  }
}
