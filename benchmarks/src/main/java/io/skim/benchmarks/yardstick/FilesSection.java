package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Lake;
import io.skim.benchmarks.harness.Agreement;
import io.skim.benchmarks.harness.CountingFileSystem;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Progress;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Outcome;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Section;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.spark.sql.Row;

/** How many files of the events table a query opens, once their footers are known. */
record FilesSection(Lake lake) implements Section {
  private static final List<String> TABLES = List.of("events", "days", "orders");

  private record Case(String name, String title, int atMost, String sql) {
    Case(Query query, int atMost) {
      this(query.name(), query.title(), atMost, query.sql(0));
    }
  }

  private List<Case> cases() {
    Queries queries = new Queries(lake);
    // Inside a file, where footers cannot answer for it.
    long id = lake.events() / 3 + 1234;
    return List.of(
        new Case(queries.count(), 0),
        new Case(
            "count-days",
            "`count(*)` over a range of days",
            0,
            "SELECT count(*) FROM events WHERE day BETWEEN 20 AND 119"),
        new Case("one-day", "`day = 17`", 5, "SELECT sum(amount) FROM events WHERE day = 17"),
        new Case(queries.lookup(), 1),
        new Case(queries.joinOnDay(), 10),
        new Case(queries.joinOnId(), 2),
        new Case(
            "min-max",
            "`count`, `min` and `max`",
            0,
            "SELECT count(amount), min(ts), max(id) FROM events"),
        new Case(queries.byDay(), 0),
        new Case("distinct-days", "`DISTINCT day`", 0, "SELECT DISTINCT day FROM events"),
        new Case(queries.countInRange(), 2),
        new Case(
            "count-before",
            "`count(*)` by day where `ts <`",
            1,
            "SELECT day, count(*) FROM events WHERE ts < TIMESTAMP '%s' GROUP BY day"
                .formatted(Lake.timeOf(id))),
        new Case(queries.topTen(), 2),
        new Case(
            "top-20-filtered",
            "Top 20 by `id` of half the rows",
            4,
            "SELECT * FROM events WHERE amount < 500 ORDER BY id DESC LIMIT 20"),
        new Case(
            "one-date",
            "`to_date(ts) =`",
            6,
            "SELECT sum(amount) FROM events WHERE to_date(ts) = DATE '2024-01-15'"),
        new Case(queries.indexedLookup(), 0));
  }

  @Override
  public List<String> rowNames() {
    return cases().stream().map(Case::name).toList();
  }

  /** Comet reads past Hadoop's file systems, and Iceberg keeps paths of its own. */
  @Override
  public List<Reader> readers() {
    return List.of(Reader.SPARK, Reader.SKIM);
  }

  @Override
  public void generate(EmbeddedSpark spark) throws IOException {
    lake.generate(spark.plainSession(), TABLES);
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    CountingFileSystem disk = CountingFileSystem.of(spark.plainSession());
    List<ReaderSession> sessions = spark.sessions(readers);
    List<String> header = new ArrayList<>(List.of("Query"));
    for (ReaderSession session : sessions) {
      TABLES.forEach(table -> session.load(table, CountingFileSystem.location(lake.table(table))));
      header.add(session.reader().label());
    }
    header.addAll(List.of("Target, at most", "Result"));
    MarkdownTable table = new MarkdownTable(header);
    List<Outcome> outcomes = new ArrayList<>();
    for (Case each : cases().stream().filter(c -> chosenRows.test(c.name())).toList()) {
      long atMost = each.atMost();
      if (each.name().equals(Queries.INDEXED)) {
        sessions.forEach(
            session -> session.index("events", "user_id", spark.indexLocation().toString()));
        atMost = allowedByBloomFilters(sessions.get(0), each.sql());
      }
      List<String> cells = new ArrayList<>(List.of(each.title()));
      List<List<Row>> answers = new ArrayList<>();
      Outcome outcome = Outcome.NOT_MEASURED;
      for (ReaderSession session : sessions) {
        Reader reader = session.reader();
        if (reader == Reader.SKIM) {
          // Makes the footers known. Spark's reader remembers none.
          answers.add(session.rows(each.sql()));
        }
        disk.drain();
        answers.add(session.rows(each.sql()));
        long files = disk.drain().filesUnder(lake.table("events"));
        for (List<Row> answer : answers) {
          Agreement.SAME_ROWS.require(each.sql(), readers.get(0), answers.get(0), reader, answer);
        }
        if (reader == Reader.SKIM) {
          outcome = Outcome.of(files <= atMost);
        }
        cells.add(Figures.whole((double) files));
        Progress.say("files %s: %s opened %d".formatted(each.name(), reader.label(), files));
      }
      cells.addAll(List.of(String.valueOf(atMost), outcome.label()));
      table.add(cells);
      outcomes.add(outcome);
    }
    String note = "Of the %s files of events, once footers are known, as the file system counts.";
    return new Findings(
        "Files opened", note.formatted(Figures.whole(lake.files())), table, outcomes, List.of());
  }

  /** The files that hold a lookup's rows, and one in 50 of the rest. */
  private long allowedByBloomFilters(ReaderSession session, String lookup) {
    long holding = session.rows(lookup.replace("*", "DISTINCT input_file_name()")).size();
    return holding + (lake.files() - holding) / 50;
  }
}
