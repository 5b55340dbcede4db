package io.skim.benchmarks.workloads;

import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.DuckDb;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.Timed;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.SpeedTable;
import io.skim.benchmarks.measure.Speeds;
import io.skim.benchmarks.measure.Turns;
import java.io.IOException;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.spark.sql.Row;

/** A workload's queries, on tables that every reader has loaded. */
record SpeedSection(Workload workload, Sessions sessions, Turns turns, boolean showPlans)
    implements QuerySection {

  @Override
  public List<Query> queries() {
    return workload.all();
  }

  @Override
  public List<Reader> readers() {
    return List.of(Reader.SPARK, Reader.COMET, Reader.DUCKDB, Reader.BOTH, Reader.SKIM);
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    Map<Reader, ReaderSession> inSpark = sessions.loaded(spark, readers);
    Map<Reader, Function<String, List<Row>>> engines = new EnumMap<>(Reader.class);
    inSpark.forEach((reader, session) -> engines.put(reader, session::rows));
    ReaderSession skim = inSpark.getOrDefault(Reader.SKIM, inSpark.get(Reader.BOTH));
    if (showPlans && skim == null) {
      throw new BenchmarkException("Cannot show skim's plans: add skim to --readers.");
    }
    Map<Query, Speeds> measured = new HashMap<>();
    try (DuckDb duckDb = readers.contains(Reader.DUCKDB) ? new DuckDb() : null) {
      if (duckDb != null) {
        sessions.tables().names().forEach(name -> duckDb.load(name, sessions.tables().table(name)));
        engines.put(Reader.DUCKDB, duckDb::rows);
      }
      for (Query query : queries(chosenRows)) {
        measured.put(query, measure(query, readers, engines));
        if (showPlans && skim != null) {
          String sql = query.sql(0);
          System.out.printf(
              "### %s%n%n```%n%s%n%n%s```%n%n", query.name(), sql.strip(), skim.executedPlan(sql));
        }
      }
    }
    String note =
        "%s Median of %s, warm-ups: %s."
            .formatted(workload.note(), turns.repeats(), turns.warmUps());
    return SpeedTable.findings(workload.title(), note, readers, workload.rows(measured));
  }

  private Speeds measure(
      Query query, List<Reader> readers, Map<Reader, Function<String, List<Row>>> engines)
      throws IOException {
    return turns.measure(
        workload.title(),
        query,
        readers,
        (reader, sql) -> {
          Function<String, List<Row>> engine = Objects.requireNonNull(engines.get(reader));
          return Timed.run(reader, query.name(), () -> engine.apply(sql));
        });
  }
}
