package io.skim.benchmarks.workloads;

import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.measure.Query;
import io.skim.benchmarks.measure.Section;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** A section with a row for each of some queries, all on one set of tables. */
interface QuerySection extends Section {
  Sessions sessions();

  List<Query> queries();

  default List<Query> queries(Predicate<String> chosenRows) {
    return queries().stream().filter(query -> chosenRows.test(query.name())).toList();
  }

  @Override
  default List<String> rowNames() {
    return queries().stream().map(Query::name).toList();
  }

  @Override
  default List<Reader> readers() {
    return List.of(Reader.SPARK, Reader.SKIM);
  }

  @Override
  default void generate(EmbeddedSpark spark) throws IOException {
    sessions().tables().generate(spark.plainSession());
  }
}
