package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Shapes;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.Timed;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Outcome;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Section;
import io.skim.benchmarks.measure.Speeds;
import io.skim.benchmarks.measure.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Filters that skip nothing, at one size and at ten times that, so that all of skim's work is lost.
 */
record GrowthSection(Path data, Turns turns) implements Section {
  private static final int TIMES = 10;
  private static final int MAX_GROWTH = 13;
  private static final String THREE_TERMS =
      "SELECT sum(a + b + c) FROM t WHERE a > 99 AND b < 900 AND c <> 500";

  private static final List<Case> CASES =
      List.of(
          new Case(
              "row-groups", "Row groups in a file", 2_000, Shapes::rowGroups, size -> THREE_TERMS),
          new Case("pages", "Pages in a row group", 2_000, Shapes::pages, size -> THREE_TERMS),
          new Case(
              "columns",
              "Columns, each in the filter",
              30,
              Shapes::columns,
              size ->
                  "SELECT count(*) FROM t WHERE "
                      + joined(size, " AND ", i -> "c" + i + " <> 500")),
          new Case(
              "keys",
              "Values in an `IN` list",
              1_000,
              (shapes, size) -> shapes.logs(),
              size ->
                  "SELECT max(payload) FROM t WHERE id IN ("
                      + joined(
                          size,
                          ", ",
                          i ->
                              String.valueOf((long) i * Shapes.FILES * Shapes.ROWS_PER_FILE / size))
                      + ")"));

  private interface Table {
    Path of(Shapes shapes, int size) throws IOException;
  }

  private record Case(String name, String title, int size, Table table, IntFunction<String> sql) {}

  private static String joined(int count, String separator, IntFunction<String> item) {
    return IntStream.range(0, count).mapToObj(item).collect(Collectors.joining(separator));
  }

  @Override
  public List<String> rowNames() {
    return CASES.stream().map(Case::name).toList();
  }

  @Override
  public List<Reader> readers() {
    return List.of(Reader.SPARK, Reader.SKIM);
  }

  @Override
  public void generate(EmbeddedSpark spark) throws IOException {
    Shapes shapes = new Shapes(data, spark.plainSession());
    for (Case each : CASES) {
      each.table().of(shapes, each.size());
      each.table().of(shapes, TIMES * each.size());
    }
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    MarkdownTable table =
        new MarkdownTable(
            List.of(
                "What grows", "To", "Spark, ms", "skim, ms", "Speed", "skim's growth", "Result"));
    List<Outcome> outcomes = new ArrayList<>();
    for (Case each : CASES.stream().filter(c -> chosenRows.test(c.name())).toList()) {
      Speeds small = measure(spark, readers, each, each.size());
      Speeds large = measure(spark, readers, each, TIMES * each.size());
      double growth = millis(large, Reader.SKIM) / millis(small, Reader.SKIM);
      Outcome outcome = growth > MAX_GROWTH ? Outcome.MISSED : large.outcome();
      outcomes.add(outcome);
      table.add(
          List.of(
              each.title(),
              Figures.whole(TIMES * each.size()),
              Figures.whole(millis(large, Reader.SPARK)),
              Figures.whole(millis(large, Reader.SKIM)),
              Figures.ratio(large.of(Reader.SKIM).orElse(Double.NaN)),
              Figures.ratio(growth),
              outcome.label()));
    }
    String note =
        "Median of %d. skim must keep up with Spark, and take at most %d times as long as at a tenth of the size.";
    return new Findings(
        "Growth", note.formatted(turns.repeats(), MAX_GROWTH), table, outcomes, List.of());
  }

  private Speeds measure(EmbeddedSpark spark, List<Reader> readers, Case each, int size)
      throws IOException {
    Path location = each.table().of(new Shapes(data, spark.plainSession()), size);
    Map<Reader, ReaderSession> sessions = new EnumMap<>(Reader.class);
    for (ReaderSession session : spark.sessions(readers)) {
      session.load("t", location.toString());
      sessions.put(session.reader(), session);
    }
    Query query =
        new Query(each.name() + " " + size, each.title(), 1, random -> each.sql().apply(size));
    return turns.measure(
        "growth",
        query,
        readers,
        (reader, sql) ->
            Timed.run(
                reader,
                "growth " + query.name(),
                () -> Objects.requireNonNull(sessions.get(reader)).rows(sql)));
  }

  private static double millis(Speeds speeds, Reader reader) {
    return speeds.millis().getOrDefault(reader, Double.NaN);
  }
}
