package io.skim.benchmarks.workloads;

import io.skim.benchmarks.data.TpchTables;
import io.skim.benchmarks.measure.Section;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** Runs the chosen TPC-H queries, and writes the report. */
@Command(
    name = "tpch",
    sortOptions = false,
    description = "The TPC-H queries at scale 1, beside Spark, Comet and DuckDB.")
public final class TpchCommand implements Callable<Integer> {
  @Mixin private WorkloadOptions options = new WorkloadOptions(1);

  @Override
  public Integer call() throws Exception {
    Section section = options.speeds(TpchQueries.workload(), TpchTables.in(options.data()));
    return options.run("tpch", Map.of("tpch", section));
  }
}
