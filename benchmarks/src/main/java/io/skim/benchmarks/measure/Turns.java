package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.Figures;
import io.skim.benchmarks.harness.Progress;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.Timed;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * Times readers by turns, so that a slow spell of the machine falls on all of them alike.
 *
 * @param warmUps the least number of untimed runs
 * @param warmUpTime the least time that those take together
 */
public record Turns(int repeats, int warmUps, Duration warmUpTime) {

  public Turns withoutWarmUp() {
    return new Turns(repeats, 0, Duration.ZERO);
  }

  /** One timed run. Rounds count up from 0, and those of the warm-up down from -1. */
  public interface Trial {
    Timed run(int round) throws IOException;
  }

  /** One timed run of some SQL by a reader. */
  public interface ReaderTrial {
    Timed run(Reader reader, String sql) throws IOException;
  }

  /** Runs a quick trial more often than a slow one, as the JIT compiler needs. */
  public void warmUp(Trial trial) throws IOException {
    long end = System.nanoTime() + warmUpTime.toNanos();
    for (int done = 0; done < warmUps || System.nanoTime() - end < 0; done++) {
      trial.run(-1 - done);
    }
  }

  /** The median time of each reader. Every answer must agree with the first reader's. */
  public Speeds measure(String section, Query query, List<Reader> readers, ReaderTrial trial)
      throws IOException {
    if (warmUps > 0) {
      Progress.say("%s %s: warming up".formatted(section, query.name()));
    }
    for (Reader reader : readers) {
      warmUp(round -> trial.run(reader, query.sql(round)));
    }
    Map<Reader, List<Double>> millis = new EnumMap<>(Reader.class);
    // Who goes first may compile code that the rest reuse. skim, the last, does so most often.
    List<Reader> order = new ArrayList<>(readers);
    for (int round = 0; round < repeats; round++) {
      Collections.rotate(order, 1);
      String sql = query.sql(round);
      Map<Reader, Timed> runs = new EnumMap<>(Reader.class);
      for (Reader reader : order) {
        runs.put(reader, trial.run(reader, sql));
      }
      Map.Entry<Reader, Timed> first = runs.entrySet().iterator().next();
      runs.forEach(
          (reader, run) -> {
            query
                .agreement()
                .require(sql, first.getKey(), first.getValue().rows(), reader, run.rows());
            millis.computeIfAbsent(reader, key -> new ArrayList<>()).add(run.millis());
          });
      Progress.say(
          "%s %s %d/%d: %s".formatted(section, query.name(), round + 1, repeats, describe(runs)));
    }
    Map<Reader, Double> medians = new EnumMap<>(Reader.class);
    millis.forEach((reader, times) -> medians.put(reader, Figures.median(times)));
    return new Speeds(query.title(), query.target(), medians);
  }

  private static String describe(Map<Reader, Timed> runs) {
    return runs.entrySet().stream()
        .map(run -> run.getKey().label() + " " + Figures.whole(run.getValue().millis()) + " ms")
        .collect(Collectors.joining(", "));
  }
}
