package io.skim.benchmarks.tpcds;

import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.SparkTestQueries;
import java.io.IOException;
import java.util.List;

/** A TPC-DS query, such as q3 or q14a, as Spark's own tests have it. */
record TpcdsQuery(String name, String sql) {

  /** The named queries, or all if none is named, in order. */
  static List<TpcdsQuery> read(List<String> names) throws IOException {
    List<TpcdsQuery> queries =
        SparkTestQueries.read("tpcds").entrySet().stream()
            .filter(query -> names.isEmpty() || names.contains(query.getKey()))
            .map(query -> new TpcdsQuery(query.getKey(), query.getValue()))
            .toList();
    for (String name : names) {
      if (queries.stream().noneMatch(query -> query.name().equals(name))) {
        throw new BenchmarkException(
            "Cannot find a query named '%s'. They are q1 to q99, where 14, 23, 24 and 39 have a and b."
                .formatted(name));
      }
    }
    return queries;
  }
}
