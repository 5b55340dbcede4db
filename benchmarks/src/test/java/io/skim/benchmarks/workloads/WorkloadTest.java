package io.skim.benchmarks.workloads;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.measure.Outcome;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Speeds;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class WorkloadTest {
  private static final Query A = query("a");
  private static final Query B = query("b");
  private static final Query EXTRA = query("extra");
  private static final Workload WORKLOAD =
      new Workload("W", "", List.of(A, B), List.of(new Workload.Mean("mean", 5)), List.of(EXTRA));

  @Test
  void judgesTheGeometricMeanWithoutTheExtras() {
    List<Speeds> rows =
        WORKLOAD.rows(
            Map.of(A, speeds(A, 200, 100), B, speeds(B, 80, 10), EXTRA, speeds(EXTRA, 1000, 1)));

    assertThat(rows).extracting(Speeds::title).containsExactly("a", "b", "mean", "extra");
    assertThat(rows.get(2).of(Reader.SKIM).orElseThrow()).isBetween(3.999, 4.001);
    assertThat(rows.get(2).outcome()).isEqualTo(Outcome.MISSED);
  }

  @Test
  void givesNoMeanOfOnlySomeQueries() {
    List<Speeds> rows = WORKLOAD.rows(Map.of(A, speeds(A, 2, 1), EXTRA, speeds(EXTRA, 2, 1)));

    assertThat(rows).extracting(Speeds::title).containsExactly("a", "extra");
  }

  private static Query query(String name) {
    return new Query(name, name, 1, r -> "SELECT 1");
  }

  private static Speeds speeds(Query query, double spark, double skim) {
    return new Speeds(query.title(), 1, Map.of(Reader.SPARK, spark, Reader.SKIM, skim));
  }
}
