package io.skim.spark.internal.plan.explain;

import java.util.List;

/**
 * One thing to do.
 *
 * @param statements the SQL that does it, in order, or none if it takes more than SQL on this table
 */
public record Advice(String words, List<String> statements) {
  /** Advice that has no SQL. */
  public static Advice of(String words) {
    return new Advice(words, List.of());
  }

  /** Advice to turn a setting on. */
  public static Advice turnOn(String key) {
    return new Advice("Turn it on", List.of("SET " + key + "=true"));
  }

  /** The SQL comes last, with nothing after it that could be copied with it. */
  @Override
  public String toString() {
    return statements.isEmpty() ? words + "." : words + ": " + String.join("; ", statements);
  }
}
