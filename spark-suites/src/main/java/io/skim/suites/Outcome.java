package io.skim.suites;

import org.jspecify.annotations.Nullable;

/** What became of one test. */
record Outcome(String test, Kind kind, boolean scanned, String note, @Nullable Throwable cause) {
  enum Kind {
    PASSED,
    EXCUSED,
    /** Also a test that passes in spite of its excuse, or is listed and does not exist. */
    FAILED,
    /** By suites.yaml, or by Spark itself. */
    LEFT_OUT
  }

  static Outcome leftOut(String test) {
    return new Outcome(test, Kind.LEFT_OUT, false, "", null);
  }

  static Outcome fault(String test, String note) {
    return new Outcome(test, Kind.FAILED, false, note, null);
  }

  /** Judges a test that ran, and threw the failure if there is one. */
  static Outcome of(
      String test, boolean scanned, @Nullable Throwable failure, Listed.@Nullable Excuse excuse) {
    if (failure == null) {
      return excuse == null
          ? new Outcome(test, Kind.PASSED, scanned, "", null)
          : new Outcome(test, Kind.FAILED, scanned, "It passes, so remove its excuse.", null);
    }
    String text = failure.toString();
    boolean excused = excuse != null && text.contains(excuse.failure());
    return new Outcome(test, excused ? Kind.EXCUSED : Kind.FAILED, scanned, text, failure);
  }
}
