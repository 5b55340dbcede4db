package io.skim.benchmarks.workloads;

import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.SpeedTable;
import io.skim.benchmarks.measure.Speeds;
import io.skim.benchmarks.measure.Turns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** {@code load} and one query in a new JVM, where no class is loaded or compiled yet. */
record FirstSection(Sessions sessions, Map<String, String> settings, Turns turns)
    implements QuerySection {

  @Override
  public List<Query> queries() {
    return EverydayQueries.named("sums", "rare-kind", "join-brand").stream()
        .map(query -> query.withTarget(1))
        .toList();
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    List<Speeds> rows = new ArrayList<>();
    for (Query query : queries(chosenRows)) {
      rows.add(
          turns
              .withoutWarmUp()
              .measure(
                  "first",
                  query,
                  readers,
                  (reader, sql) -> FirstQuery.inNewJvm(reader, sql, sessions, settings)));
    }
    String note = "`load` and the first query in a new JVM, once Spark has started, median of %s.";
    return SpeedTable.findings("First query", note.formatted(turns.repeats()), readers, rows);
  }
}
