package io.skim.benchmarks.workloads;

import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.Timed;
import io.skim.benchmarks.measure.Findings;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Turns;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.Predicate;

/** The memory that a query needs with skim, beside what it needs with Spark's reader. */
record MemorySection(Sessions sessions, Turns turns) implements QuerySection {
  private static final double MEGABYTE = 1 << 20;

  /** The bytes of one run. */
  private record Peaks(long ofATask, long liveHeap, long heapAtStart) {}

  @Override
  public List<Query> queries() {
    return EverydayQueries.named("group", "top-urls", "lookup", "join-email", "hash");
  }

  @Override
  public Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException {
    Map<Reader, ReaderSession> loaded = sessions.loaded(spark, readers);
    List<String> header = new ArrayList<>(List.of("Query"));
    readers.forEach(reader -> header.add(reader.label() + ", MB"));
    if (readers.size() > 1) {
      header.add("Ratio");
    }
    MarkdownTable table = new MarkdownTable(header);
    for (Query query : queries(chosenRows)) {
      Collection<List<Peaks>> runs = measure(query, loaded);
      table.add(row(query.title() + ": execution memory", runs, Peaks::ofATask));
      table.add(row(query.title() + ": live heap", runs, Peaks::liveHeap));
      table.add(row(query.title() + ": its rise", runs, run -> run.liveHeap - run.heapAtStart));
    }
    boolean offHeap =
        spark
            .plainSession()
            .sparkContext()
            .conf()
            .getBoolean("spark.memory.offHeap.enabled", false);
    String note =
        "The peak execution memory of any task, the peak heap left by full collections during the"
            + " query, and how far that rose from the start. Median of %s."
                .formatted(turns.repeats())
            + " A ratio is skim's bytes over Spark's."
            + (offHeap ? " Execution memory is off the heap in this run, as Comet needs." : "");
    return new Findings("Memory", note, table, List.of(), List.of());
  }

  /** The runs of each reader, Spark's first. The collections make their times worthless. */
  private Collection<List<Peaks>> measure(Query query, Map<Reader, ReaderSession> loaded)
      throws IOException {
    for (ReaderSession session : loaded.values()) {
      turns.warmUp(round -> run(session, query, query.sql(round)));
    }
    Map<Reader, List<Peaks>> runs = new EnumMap<>(Reader.class);
    turns
        .withoutWarmUp()
        .measure(
            "memory",
            query,
            List.copyOf(loaded.keySet()),
            (reader, sql) -> {
              ReaderSession session = Objects.requireNonNull(loaded.get(reader));
              try (TaskMemory tasks = TaskMemory.watch(session.spark().sparkContext());
                  LiveHeap heap = new LiveHeap()) {
                Timed run = run(session, query, sql);
                runs.computeIfAbsent(reader, key -> new ArrayList<>())
                    .add(new Peaks(tasks.peakBytes(), heap.peakBytes(), heap.bytesAtStart()));
                return run;
              }
            });
    return runs.values();
  }

  private static Timed run(ReaderSession session, Query query, String sql) {
    return Timed.run(session.reader(), "memory " + query.name(), () -> session.rows(sql));
  }

  private static List<String> row(
      String title, Collection<List<Peaks>> runs, Function<Peaks, Long> bytes) {
    List<Double> medians =
        runs.stream()
            .map(
                each ->
                    Figures.median(each.stream().map(run -> bytes.apply(run) / MEGABYTE).toList()))
            .toList();
    List<String> cells = new ArrayList<>(List.of(title));
    medians.forEach(median -> cells.add(Figures.tenths(median)));
    if (medians.size() > 1) {
      cells.add(medians.get(0) == 0 ? "" : Figures.ratio(medians.get(1) / medians.get(0)));
    }
    return cells;
  }
}
