package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.Agreement;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * A timed row of a report.
 *
 * @param name what selects it on the command line
 * @param target the speed that skim must reach, where Spark's reader is 1
 */
public record Query(
    String name,
    String title,
    double target,
    Agreement agreement,
    Function<RandomGenerator, String> template) {

  public Query(
      String name, String title, double target, Function<RandomGenerator, String> template) {
    this(name, title, target, Agreement.SAME_ROWS, template);
  }

  /** Literals change from round to round, and are the same for every reader and every run. */
  public String sql(int round) {
    return template.apply(new SplittableRandom(31L * name.hashCode() + round));
  }

  public Query withTarget(double speed) {
    return new Query(name, title, speed, agreement, template);
  }
}
