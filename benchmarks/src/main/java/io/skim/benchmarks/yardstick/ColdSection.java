package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Lake;
import io.skim.benchmarks.data.LinkedCopy;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.Timed;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Section;
import io.skim.benchmarks.measure.SpeedTable;
import io.skim.benchmarks.measure.Speeds;
import io.skim.benchmarks.measure.Turns;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** {@code load} and one query, on an events table that no reader has seen. */
record ColdSection(Lake lake, Turns turns) implements Section {

  /** Times {@code load} and the query, on new links to the table's files. */
  static Timed loadAndRun(ReaderSession session, String view, Path table, String name, String sql)
      throws IOException {
    try (LinkedCopy copy = LinkedCopy.of(table)) {
      return Timed.run(
          session.reader(),
          name,
          () -> {
            session.load(view, copy.directory().toString());
            return session.rows(sql);
          });
    }
  }

  @Override
  public List<String> rowNames() {
    return new Queries(lake).cold().stream().map(Query::name).toList();
  }

  /** Iceberg cannot query a directory that it has not imported. */
  @Override
  public List<Reader> readers() {
    return List.of(Reader.SPARK, Reader.V2, Reader.COMET, Reader.SKIM);
  }

  @Override
  public void generate(EmbeddedSpark spark) throws IOException {
    lake.generate(spark.plainSession(), List.of("events", "days", "orders"));
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    Map<Reader, ReaderSession> sessions = new EnumMap<>(Reader.class);
    for (ReaderSession session : spark.sessions(readers)) {
      List.of("days", "orders").forEach(table -> session.load(table, lake.table(table).toString()));
      sessions.put(session.reader(), session);
    }
    List<Speeds> rows = new ArrayList<>();
    for (Query query : new Queries(lake).cold()) {
      if (chosenRows.test(query.name())) {
        rows.add(
            turns.measure(
                "cold",
                query,
                readers,
                (reader, sql) ->
                    loadAndRun(
                        Objects.requireNonNull(sessions.get(reader)),
                        "events",
                        lake.table("events"),
                        "cold " + query.name(),
                        sql)));
      }
    }
    String note = "`load` and one query on a table never seen before, median of %d.";
    return SpeedTable.findings("Cold", note.formatted(turns.repeats()), readers, rows);
  }
}
