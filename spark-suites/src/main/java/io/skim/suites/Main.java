package io.skim.suites;

import io.skim.suites.Outcome.Kind;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The command line, and the report. */
@Command(
    name = "spark-suites/run",
    description = "Runs Spark's own test suites with spark.skim.replaceParquet=true.")
public final class Main implements Callable<Integer> {
  private static final String ROW = "%-42s %7s %8s %7s %9s %10s %8s%n";

  @Parameters(paramLabel = "SUITE", description = "Only suites with this in their names.")
  private List<String> suites = new ArrayList<>();

  @Option(
      names = "--test",
      paramLabel = "TEXT",
      description = "Only tests with this in their names.")
  private String test = "";

  @Option(names = "--except", paramLabel = "TEXT", description = "No test with this in its name.")
  private List<String> except = new ArrayList<>();

  @Option(names = "--failed", description = "Only tests that failed when they last ran.")
  private boolean failed;

  @Option(names = "--help", usageHelp = true, description = "Shows this help.")
  boolean help;

  public static void main(String[] args) {
    System.setProperty("spark.skim.replaceParquet", "true");
    System.exit(new CommandLine(new Main()).execute(args));
  }

  @Override
  public Integer call() throws IOException, ReflectiveOperationException {
    Failures failures = new Failures(Path.of("failed.txt"));
    List<Outcome> all = new ArrayList<>();
    Instant start = Instant.now();
    System.out.printf(ROW, "", "passed", "excused", "failed", "left out", "skim ran", "seconds");
    try (PrintStream log = new PrintStream("failures.log", StandardCharsets.UTF_8)) {
      for (Listed suite : Listed.all()) {
        if (suites.isEmpty() || suites.stream().anyMatch(suite.name()::contains)) {
          all.addAll(run(suite, failures, log));
        }
      }
    }
    if (all.isEmpty()) {
      System.out.println(failed ? "No such test failed last time." : "No test has such a name.");
      return failed ? 0 : 2;
    }
    printRow("All", all, start);
    System.out.println("Stack traces: " + Path.of("failures.log").toAbsolutePath());
    return count(all, Kind.FAILED) == 0 ? 0 : 1;
  }

  private List<Outcome> run(Listed suite, Failures failures, PrintStream log)
      throws ReflectiveOperationException {
    Instant start = Instant.now();
    List<Outcome> outcomes = new ArrayList<>();
    new SuiteRun(
            suite,
            outcome -> {
              outcomes.add(outcome);
              failures.record(suite.name(), outcome);
              if (outcome.cause() != null) {
                log.printf("== %s %s: %s%n", outcome.kind(), suite.name(), outcome.test());
                outcome.cause().printStackTrace(log);
              }
            })
        .run(
            name ->
                name.contains(test)
                    && except.stream().noneMatch(name::contains)
                    && (!failed || failures.has(suite.name(), name)));
    if (test.isEmpty() && !failed && outcomes.stream().noneMatch(Outcome::scanned)) {
      outcomes.add(Outcome.fault("The whole suite", "skim's scan ran in none of its tests."));
    }
    if (!outcomes.isEmpty()) {
      printRow(suite.name(), outcomes, start);
    }
    for (Outcome outcome : outcomes) {
      if (outcome.kind() == Kind.FAILED) {
        String firstLine = outcome.note().strip().lines().findFirst().orElse("");
        System.out.printf("  FAILED %s%n    %.200s%n", outcome.test(), firstLine);
      }
    }
    return outcomes;
  }

  private static void printRow(String name, List<Outcome> outcomes, Instant start) {
    System.out.printf(
        ROW,
        name,
        count(outcomes, Kind.PASSED),
        count(outcomes, Kind.EXCUSED),
        count(outcomes, Kind.FAILED),
        count(outcomes, Kind.LEFT_OUT),
        outcomes.stream().filter(Outcome::scanned).count(),
        Duration.between(start, Instant.now()).toSeconds());
  }

  private static long count(List<Outcome> outcomes, Kind kind) {
    return outcomes.stream().filter(outcome -> outcome.kind() == kind).count();
  }
}
