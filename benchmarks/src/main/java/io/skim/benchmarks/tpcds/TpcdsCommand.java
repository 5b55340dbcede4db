package io.skim.benchmarks.tpcds;

import io.skim.benchmarks.data.TpcdsTables;
import io.skim.benchmarks.data.TpcdsTables.Layout;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.CountingFileSystem;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Progress;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.RunOptions;
import io.skim.benchmarks.harness.Timed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs the chosen TPC-DS queries on the chosen layouts, and writes the report. */
@Command(
    name = "tpcds",
    sortOptions = false,
    description = "The TPC-DS queries through Spark's reader and skim: answers, time and bytes.")
public final class TpcdsCommand implements Callable<Integer> {
  private static final List<Reader> READERS = List.of(Reader.SPARK, Reader.SKIM);
  private static final List<String> WARM_UP = List.of("q3", "q7", "q19", "q98");

  @Option(
      names = "--queries",
      split = ",",
      paramLabel = "NAME",
      description = "Such as q3,q14a. Default: all.")
  private List<String> names = new ArrayList<>();

  @Option(
      names = "--layouts",
      split = ",",
      paramLabel = "NAME",
      description = "Of ${COMPLETION-CANDIDATES}. Default: both.")
  private List<Layout> layouts = new ArrayList<>(List.of(Layout.values()));

  @Option(
      names = "--scale",
      paramLabel = "FACTOR",
      description = "The scale factor, about 1 for each GB of text. Default: ${DEFAULT-VALUE}.")
  private double scale = 0.25;

  @Option(
      names = "--retries",
      paramLabel = "N",
      description =
          "Further runs, at most, of a query that looks slower. Default: ${DEFAULT-VALUE}.")
  private int retries = 4;

  @Mixin private RunOptions options = new RunOptions();

  @Override
  public Integer call() throws Exception {
    if (!(scale >= 0.01 && scale <= 100_000) || retries < 0) {
      throw new BenchmarkException(
          "Cannot run: --scale goes from 0.01 to 100000, and --retries starts at 0.");
    }
    List<TpcdsQuery> queries = TpcdsQuery.read(names);
    options.prepare();
    TpcdsTables tables = new TpcdsTables(options.data().resolve("tpcds-" + scale), scale);
    Map<String, String> settings = new HashMap<>();
    // Spark's 200 would bury the scans of so small a database under empty shuffle blocks.
    settings.put("spark.sql.shuffle.partitions", "4");
    // Some queries divide by a count that is 0 at a small scale.
    settings.put("spark.sql.ansi.enabled", "false");
    settings.putAll(options.settings());
    try (EmbeddedSpark spark = new EmbeddedSpark(READERS, settings)) {
      tables.generate(spark.plainSession(), layouts);
      if (options.generateOnly()) {
        return 0;
      }
      List<Report> reports = options.profiled(() -> measure(spark, tables, queries));
      String machine = "Scale factor %s. %s.\n".formatted(scale, spark.describe());
      System.out.print(machine);
      options.write(
          "tpcds.md",
          reports.stream().map(Report::markdown).collect(Collectors.joining()) + machine);
      if (reports.stream().anyMatch(report -> !report.results().disagreements().isEmpty())) {
        throw new BenchmarkException("Spark and skim disagree on the queries marked DIFFERS.");
      }
      return options.exitStatus(reports.stream().allMatch(Report::meetsTargets));
    }
  }

  private List<Report> measure(EmbeddedSpark spark, TpcdsTables tables, List<TpcdsQuery> queries)
      throws IOException {
    CountingFileSystem disk = CountingFileSystem.of(spark.plainSession());
    List<Report> reports = new ArrayList<>();
    for (Layout layout : layouts) {
      ReaderSession ofSpark = warmedUp(spark.session(Reader.SPARK), tables, layout);
      ReaderSession ofSkim = warmedUp(spark.session(Reader.SKIM), tables, layout);
      Comparison.Runner runner =
          (reader, query) -> {
            ReaderSession session = reader == Reader.SKIM ? ofSkim : ofSpark;
            disk.drain();
            Timed timed =
                Timed.run(reader, layout + " " + query.name(), () -> session.rows(query.sql()));
            return new Comparison.Run(timed, disk.drain().bytes());
          };
      Report report =
          new Report(
              layout == Layout.PARTITIONED ? "Partitioned by date" : "Unpartitioned, in date order",
              new Comparison(layout.toString(), runner, retries).measure(queries));
      System.out.print(report.markdown());
      reports.add(report);
    }
    return reports;
  }

  private static ReaderSession warmedUp(ReaderSession session, TpcdsTables tables, Layout layout)
      throws IOException {
    Progress.say("%s: loading and warming up %s".formatted(layout, session.reader().label()));
    for (String name : TpcdsTables.names()) {
      session.load(name, CountingFileSystem.location(tables.table(name, layout)));
    }
    TpcdsQuery.read(WARM_UP).forEach(query -> session.rows(query.sql()));
    return session;
  }
}
