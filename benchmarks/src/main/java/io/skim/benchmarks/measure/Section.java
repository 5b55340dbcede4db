package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;

/** A part of a benchmark, which gives one table of its report. */
public interface Section {
  List<String> rowNames();

  /** The readers that can take part. */
  List<Reader> readers();

  void generate(EmbeddedSpark spark) throws IOException;

  Findings measure(EmbeddedSpark spark, List<Reader> readers, Predicate<String> chosenRows)
      throws IOException;
}
