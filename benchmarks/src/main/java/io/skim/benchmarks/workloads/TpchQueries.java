package io.skim.benchmarks.workloads;

import io.skim.benchmarks.harness.SparkTestQueries;
import io.skim.benchmarks.measure.Query;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** The TPC-H queries as Spark's own tests have them, with their targets. */
final class TpchQueries {
  private static final Map<String, Double> TARGETS = Map.of("q1", 5.0, "q6", 2.0);
  private static final double TARGET_OF_THE_REST = 0.9;

  private TpchQueries() {}

  static Workload workload() throws IOException {
    return new Workload(
        "TPC-H",
        "Scale 1. These are not official TPC results.",
        SparkTestQueries.read("tpch").entrySet().stream()
            .map(each -> query(each.getKey(), each.getValue()))
            .toList(),
        List.of(
            new Workload.Mean("Geometric mean", 1.4),
            new Workload.Mean("The same, once keys pass through every join", 2)),
        List.of());
  }

  private static Query query(String name, String sql) {
    return new Query(name, name, TARGETS.getOrDefault(name, TARGET_OF_THE_REST), r -> sql);
  }
}
