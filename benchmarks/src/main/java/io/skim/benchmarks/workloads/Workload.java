package io.skim.benchmarks.workloads;

import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Speeds;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Queries that are judged one by one and by their geometric mean.
 *
 * @param extras queries that are left out of the mean
 */
record Workload(
    String title, String note, List<Query> queries, List<Mean> means, List<Query> extras) {

  /** A target for the geometric mean. */
  record Mean(String title, double target) {}

  List<Query> all() {
    return Stream.concat(queries.stream(), extras.stream()).toList();
  }

  /** The rows of the report. A target for the mean says nothing of only some of its queries. */
  List<Speeds> rows(Map<Query, Speeds> measured) {
    List<Speeds> counted = queries.stream().map(measured::get).filter(Objects::nonNull).toList();
    List<Speeds> rows = new ArrayList<>(counted);
    if (counted.size() == queries.size()) {
      means.forEach(mean -> rows.add(Speeds.geometricMean(mean.title(), mean.target(), counted)));
    }
    extras.stream().map(measured::get).filter(Objects::nonNull).forEach(rows::add);
    return rows;
  }
}
