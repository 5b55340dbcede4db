package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Shapes;
import io.skim.benchmarks.harness.Agreement;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.CountingFileSystem;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Outcome;
import io.skim.benchmarks.measure.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.Row;

/** The bytes that one query reads, on the driver and in tasks, with no footer cached. */
record BytesSection(Path data) implements Section {
  private static final double MAX_RATIO = 1.1;
  private static final String SEMI_JOIN =
      "SELECT max(payload) FROM t WHERE key IN (SELECT xxhash64(id * %d) FROM range(500))";

  private static final List<Case> CASES =
      List.of(
          new Case(
              "like",
              "A rare `LIKE '%timeout%'`",
              Shapes::logs,
              false,
              "SELECT * FROM t WHERE msg LIKE '%timeout%'"),
          new Case(
              "scattered-keys",
              "With an index, 500 join keys in all files",
              Shapes::logs,
              true,
              SEMI_JOIN.formatted(Shapes.FILES * Shapes.ROWS_PER_FILE / 500)),
          new Case(
              "close-keys",
              "With an index, 500 join keys in one file",
              Shapes::logs,
              true,
              SEMI_JOIN.formatted(Shapes.ROWS_PER_FILE / 500)),
          new Case(
              "small-scan",
              "Small files, two columns",
              Shapes::smallFiles,
              false,
              "SELECT sum(c1), sum(c7) FROM t"),
          new Case(
              "small-filter",
              "Small files, a filter that skips nothing",
              Shapes::smallFiles,
              false,
              "SELECT sum(c1) FROM t WHERE c7 > 50000"),
          new Case(
              "small-half",
              "Small files, a filter that skips half",
              Shapes::smallFiles,
              false,
              "SELECT sum(c1) FROM t WHERE id >= 50000"));

  private interface Table {
    Path of(Shapes shapes) throws IOException;
  }

  private record Case(String name, String title, Table table, boolean indexed, String sql) {}

  private record Counted(List<Row> rows, long bytes, long files) {}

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
    for (Case each : CASES) {
      each.table().of(new Shapes(data, spark.plainSession()));
    }
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    if (!readers.equals(readers())) {
      throw new BenchmarkException(
          "Cannot compare bytes without both of the readers spark and skim.");
    }
    MarkdownTable table =
        new MarkdownTable(
            List.of(
                "Query",
                "Spark, KB",
                "skim, KB",
                "Ratio",
                "Spark, files",
                "skim, files",
                "Result"));
    List<Outcome> outcomes = new ArrayList<>();
    for (Case each : CASES.stream().filter(c -> chosenRows.test(c.name())).toList()) {
      Counted theirs = count(spark, Reader.SPARK, each);
      Counted ours = count(spark, Reader.SKIM, each);
      Agreement.SAME_ROWS.require(
          each.sql(), Reader.SPARK, theirs.rows(), Reader.SKIM, ours.rows());
      double ratio = (double) ours.bytes() / theirs.bytes();
      outcomes.add(Outcome.of(ratio <= MAX_RATIO));
      table.add(
          List.of(
              each.title(),
              Figures.whole(theirs.bytes() / 1e3),
              Figures.whole(ours.bytes() / 1e3),
              Figures.ratio(ratio),
              Figures.whole((double) theirs.files()),
              Figures.whole((double) ours.files()),
              outcomes.get(outcomes.size() - 1).label()));
    }
    String note =
        "With nothing cached, and the index counted. skim may read at most %s times Spark's bytes.";
    return new Findings("Bytes read", note.formatted(MAX_RATIO), table, outcomes, List.of());
  }

  private Counted count(EmbeddedSpark spark, Reader reader, Case each) throws IOException {
    Path location = each.table().of(new Shapes(data, spark.plainSession()));
    ReaderSession session = spark.session(reader);
    session.spark().conf().set("spark.skim.footerCache.maxBytes", "0");
    session.load("t", CountingFileSystem.location(location));
    if (each.indexed()) {
      session.index("t", "key", "counted://" + spark.indexLocation().resolve(each.name()));
    }
    CountingFileSystem disk = CountingFileSystem.of(session.spark());
    disk.drain();
    List<Row> rows = session.rows(each.sql());
    CountingFileSystem.Reads reads = disk.drain();
    return new Counted(rows, reads.bytes(), reads.filesUnder(location));
  }
}
