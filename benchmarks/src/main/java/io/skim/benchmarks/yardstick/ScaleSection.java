package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.SmallFiles;
import io.skim.benchmarks.harness.Agreement;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Progress;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.Timed;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Outcome;
import io.skim.benchmarks.measure.Section;
import io.skim.benchmarks.measure.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.LongStream;
import org.apache.spark.sql.RowFactory;

/**
 * How skim's time grows with the number of files. Spark's reader takes minutes for a query here, so
 * answers are checked against the formula that the rows were made by.
 */
record ScaleSection(Path data, Turns turns) implements Section {
  private static final int LARGEST = 100_000;
  private static final int REPEATS_OF_A_SCAN = 3;
  private static final List<Case> CASES =
      List.of(
          new Case("cold-count", "`load` and `count(*)`", Work.COUNT, true, 10_000, 13),
          new Case("cold-lookup", "`load` and a lookup", Work.LOOKUP, true, 10_000, 13),
          new Case("cold-scan", "`load` and a full scan", Work.SCAN, true, 10_000, 13),
          new Case("count", "Warm `count(*)`", Work.COUNT, false, 10_000, 13),
          new Case("lookup", "Warm lookup", Work.LOOKUP, false, 1_000, 5));

  private enum Work {
    COUNT,
    LOOKUP,
    SCAN
  }

  /** The largest table may take at most {@code growth} times as long as that of fewer files. */
  private record Case(String name, String title, Work work, boolean cold, int fewer, int growth) {}

  private record Question(String sql, long answer) {}

  @Override
  public List<String> rowNames() {
    return CASES.stream().map(Case::name).toList();
  }

  @Override
  public List<Reader> readers() {
    return List.of(Reader.SKIM);
  }

  @Override
  public void generate(EmbeddedSpark spark) throws IOException {
    for (int files : List.of(1_000, 10_000, LARGEST)) {
      table(files).generate();
    }
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    MarkdownTable table =
        new MarkdownTable(
            List.of(
                "Query",
                "Files",
                "ms",
                "ms at " + Figures.whole(LARGEST),
                "Growth",
                "Target, at most",
                "Result"));
    List<Outcome> outcomes = new ArrayList<>();
    for (Case each : CASES.stream().filter(c -> chosenRows.test(c.name())).toList()) {
      Progress.say("scale %s: warming up".formatted(each.name()));
      Turns.Trial small = trial(spark.session(Reader.SKIM), each, table(each.fewer()));
      Turns.Trial large = trial(spark.session(Reader.SKIM), each, table(LARGEST));
      turns.warmUp(small);
      if (!each.cold()) {
        turns.warmUp(large);
      }
      int repeats =
          each.work() == Work.SCAN ? Math.min(REPEATS_OF_A_SCAN, turns.repeats()) : turns.repeats();
      List<Double> ofSmall = new ArrayList<>();
      List<Double> ofLarge = new ArrayList<>();
      for (int round = 0; round < repeats; round++) {
        ofSmall.add(small.run(round).millis());
        ofLarge.add(large.run(round).millis());
        Progress.say(
            "scale %s %d/%d: %.0f ms, and %.0f ms on the largest table"
                .formatted(
                    each.name(), round + 1, repeats, ofSmall.get(round), ofLarge.get(round)));
      }
      double growth = Figures.median(ofLarge) / Figures.median(ofSmall);
      Outcome outcome = Outcome.of(growth <= each.growth());
      outcomes.add(outcome);
      table.add(
          List.of(
              each.title(),
              Figures.whole(each.fewer()),
              Figures.whole(Figures.median(ofSmall)),
              Figures.whole(Figures.median(ofLarge)),
              Figures.ratio(growth),
              String.valueOf(each.growth()),
              outcome.label()));
    }
    String note = "skim on tables of small files, median of %d (at most %d for the scan).";
    return new Findings(
        "Scale", note.formatted(turns.repeats(), REPEATS_OF_A_SCAN), table, outcomes, List.of());
  }

  private SmallFiles table(int files) {
    return new SmallFiles(data.resolve("small-files-" + files), files);
  }

  private static Turns.Trial trial(ReaderSession session, Case each, SmallFiles table) {
    if (!each.cold()) {
      session.load("t", table.directory().toString());
    }
    String name = "scale " + each.name() + " " + table.files();
    return round -> {
      Question question = question(each.work(), table, round);
      Timed run =
          each.cold()
              ? ColdSection.loadAndRun(session, "t", table.directory(), name, question.sql())
              : Timed.run(session.reader(), name, () -> session.rows(question.sql()));
      Optional<String> difference =
          Agreement.SAME_ROWS.difference(List.of(RowFactory.create(question.answer())), run.rows());
      if (difference.isPresent()) {
        throw new BenchmarkException(
            "The right answer and skim's differ for %s on %s: %s"
                .formatted(question.sql(), table.directory(), difference.get()));
      }
      return run;
    };
  }

  private static Question question(Work work, SmallFiles table, int round) {
    long id = new SplittableRandom(round).nextLong(table.rows());
    return switch (work) {
      case COUNT -> new Question("SELECT count(*) FROM t", table.rows());
      case LOOKUP -> new Question("SELECT value FROM t WHERE id = " + id, SmallFiles.valueOf(id));
      case SCAN ->
          new Question(
              "SELECT sum(value) FROM t",
              LongStream.range(0, table.rows()).map(SmallFiles::valueOf).sum());
    };
  }
}
