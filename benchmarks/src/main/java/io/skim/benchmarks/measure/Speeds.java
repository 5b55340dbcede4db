package io.skim.benchmarks.measure;

import io.skim.benchmarks.harness.Reader;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalDouble;

/** The time of each reader in one row of a report, and the speed that skim must reach there. */
public record Speeds(String title, double target, Map<Reader, Double> millis) {
  // Spark's reader, timed against itself, falls short of 1 by up to this much.
  private static final double NOISE = 0.05;

  /** skim and Comet together may take this many times the better of the two apart. */
  static final double TOGETHER_AT_MOST = 1.25;

  /** The ratio of two readers' geometric mean times is the geometric mean of their ratios. */
  public static Speeds geometricMean(String title, double target, List<Speeds> rows) {
    Map<Reader, Double> means = new EnumMap<>(Reader.class);
    for (Speeds row : rows) {
      row.millis.forEach(
          (reader, time) ->
              means.merge(reader, Math.pow(time, 1.0 / rows.size()), (a, b) -> a * b));
    }
    return new Speeds(title, target, means);
  }

  /** Spark's time over this reader's, if both ran. */
  public OptionalDouble of(Reader reader) {
    Double spark = millis.get(Reader.SPARK);
    Double other = millis.get(reader);
    return spark == null || other == null
        ? OptionalDouble.empty()
        : OptionalDouble.of(spark / other);
  }

  /** The time of skim and Comet together over that of the better one. All three must have run. */
  double together() {
    double apart = Math.min(millisOf(Reader.SKIM), millisOf(Reader.COMET));
    return millisOf(Reader.BOTH) / apart;
  }

  Outcome outcomeTogether() {
    return together() <= TOGETHER_AT_MOST ? Outcome.MET : Outcome.MISSED;
  }

  private double millisOf(Reader reader) {
    return Objects.requireNonNull(millis.get(reader));
  }

  public Outcome outcome() {
    OptionalDouble speed = of(Reader.SKIM);
    if (speed.isEmpty()) {
      return Outcome.NOT_MEASURED;
    }
    if (speed.getAsDouble() >= target) {
      return Outcome.MET;
    }
    return target == 1 && speed.getAsDouble() >= 1 - NOISE ? Outcome.LEVEL : Outcome.MISSED;
  }
}
