package io.skim.spark.internal.read;

/** Has a bet that keeps losing made less and less often. */
final class Pause {
  /** After each loss, this many times more turns go without the bet. */
  private static final int GROWTH = 4;

  private static final int LONGEST = 256;

  private int length = 1;
  private int turnsToPass;

  /** Takes a turn, and tells whether to bet in it. */
  boolean isOver() {
    turnsToPass = Math.max(turnsToPass - 1, -1);
    return turnsToPass < 0;
  }

  void note(boolean paid) {
    turnsToPass = paid ? 0 : length;
    length = paid ? 1 : Math.min(GROWTH * length, LONGEST);
  }
}
