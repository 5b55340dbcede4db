package io.skim.benchmarks.tpcds;

import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.MarkdownTable;
import io.skim.benchmarks.tpcds.Comparison.Result;
import io.skim.benchmarks.tpcds.Comparison.Results;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The results on one layout, as Markdown. */
record Report(String title, Results results) {
  private static final double MEGABYTE = 1e6;

  /** The most that skim's total time may be of Spark's. */
  private static final double TARGET = 0.55;

  boolean meetsTargets() {
    return isFastEnough() && results.slower().isEmpty();
  }

  private boolean isFastEnough() {
    return total(result -> result.skim().millis())
        <= TARGET * total(result -> result.spark().millis());
  }

  String markdown() {
    MarkdownTable table =
        new MarkdownTable(
            List.of(
                "Query",
                "Rows",
                "Spark, ms",
                "skim, ms",
                "Time ratio",
                "Retried",
                "Spark, MB",
                "skim, MB",
                "Result"));
    for (Result result : results.queries()) {
      table.add(
          List.of(
              result.query(),
              Figures.whole(result.spark().timed().rows().size()),
              Figures.whole(result.spark().millis()),
              Figures.whole(result.skim().millis()),
              Figures.ratio(result.timeRatio()),
              result.retried().isPresent() ? Figures.ratio(result.retried().getAsDouble()) : "",
              Figures.tenths(result.spark().bytes() / MEGABYTE),
              Figures.tenths(result.skim().bytes() / MEGABYTE),
              verdict(result)));
    }
    double sparkMillis = total(result -> result.spark().millis());
    double skimMillis = total(result -> result.skim().millis());
    table.add(
        List.of(
            "Total",
            "",
            Figures.whole(sparkMillis),
            Figures.whole(skimMillis),
            Figures.ratio(skimMillis / sparkMillis),
            "",
            Figures.tenths(total(result -> result.spark().bytes() / MEGABYTE)),
            Figures.tenths(total(result -> result.skim().bytes() / MEGABYTE)),
            isFastEnough() ? "ok" : "MISSED " + TARGET));
    return """
        ## %s

        %s
        Ratios are skim's time over Spark's. Spark's reader differed from itself by %s%%.
        Answers that differ: %s.
        More than 10%% slower beyond that noise: %s.

        """
        .formatted(
            title,
            table,
            Figures.whole(100 * results.noise()),
            orNone(results.disagreements()),
            orNone(results.slower()));
  }

  private String verdict(Result result) {
    if (result.difference().isPresent()) {
      return "DIFFERS";
    }
    return result.slower(results.noise()) ? "SLOWER" : "ok";
  }

  private double total(ToDoubleFunction<Result> figure) {
    return results.queries().stream().mapToDouble(figure).sum();
  }

  private static String orNone(List<String> items) {
    return items.isEmpty() ? "none" : String.join("; ", items);
  }
}
