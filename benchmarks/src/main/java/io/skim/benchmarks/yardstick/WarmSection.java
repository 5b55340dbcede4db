package io.skim.benchmarks.yardstick;

import io.skim.benchmarks.data.Lake;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Progress;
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
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Queries on tables that every reader has loaded and read before. */
record WarmSection(Lake lake, Turns turns) implements Section {

  @Override
  public List<String> rowNames() {
    return new Queries(lake).warm().stream().map(Query::name).toList();
  }

  @Override
  public List<Reader> readers() {
    return List.of(Reader.SPARK, Reader.V2, Reader.ICEBERG, Reader.COMET, Reader.BOTH, Reader.SKIM);
  }

  @Override
  public void generate(EmbeddedSpark spark) throws IOException {
    lake.generate(spark.plainSession(), Lake.TABLES);
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    Map<Reader, ReaderSession> sessions = new EnumMap<>(Reader.class);
    for (ReaderSession session : spark.sessions(readers)) {
      Progress.say("warm: loading the tables for " + session.reader().label());
      Lake.TABLES.forEach(table -> session.load(table, lake.table(table).toString()));
      sessions.put(session.reader(), session);
    }
    List<Speeds> rows = new ArrayList<>();
    for (Query query : new Queries(lake).warm()) {
      if (chosenRows.test(query.name())) {
        if (query.name().equals(Queries.INDEXED)) {
          sessions
              .values()
              .forEach(each -> each.index("events", "user_id", spark.indexLocation().toString()));
        }
        rows.add(
            turns.measure(
                "warm",
                query,
                readers,
                (reader, sql) -> {
                  ReaderSession session = Objects.requireNonNull(sessions.get(reader));
                  return Timed.run(reader, "warm " + query.name(), () -> session.rows(sql));
                }));
      }
    }
    return SpeedTable.findings(
        "Warm", "Tables read before, median of " + turns.repeats() + ".", readers, rows);
  }
}
