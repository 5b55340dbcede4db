package io.skim.benchmarks.measure;

/** How skim's figure stands against its target. */
public enum Outcome {
  MET("met"),
  /** Within noise of a target that asks only to keep up with Spark's reader. */
  LEVEL("level"),
  MISSED("MISSED"),
  NOT_MEASURED("");

  private final String label;

  Outcome(String label) {
    this.label = label;
  }

  public static Outcome of(boolean met) {
    return met ? MET : MISSED;
  }

  public String label() {
    return label;
  }
}
