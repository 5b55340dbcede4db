package io.skim.internal.pages.decode;

/**
 * Moves values that were read side by side to their positions among NULLs. It works from the back,
 * so in place, and has no branch on a level, as NULLs are often scattered.
 *
 * @param levels a definition level for each position, from place 0 on
 * @param defined the level of a value that is not NULL
 * @param present how many of the {@code count} positions from {@code at} on have a value
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
record Spreading(int[] levels, int defined, int at, int count, int present) {
  static int countDefined(int[] levels, int count, int defined) {
    int nulls = 0;
    for (int i = 0; i < count; i++) {
      nulls -= nullMask(levels[i], defined);
    }
    return count - nulls;
  }

  /** All ones for a NULL, and otherwise 0. */
  private static int nullMask(int level, int defined) {
    return -(level ^ defined) >> (Integer.SIZE - 1);
  }

  void ids(Values out, int nullId) {
    out.hasNulls = true;
    spread(out.ids, nullId);
  }

  void plain(Values out) {
    out.hasNulls = true;
    boolean[] nulls = out.nulls;
    for (int i = 0; i < count; i++) {
      nulls[at + i] = levels[i] != defined;
    }
    if (out.isBytes) {
      spread(out.starts, 0);
      spread(out.lengths, 0);
      return;
    }
    long[] numbers = out.numbers;
    for (int i = count - 1, from = at + present; i >= 0; i--) {
      int isNull = nullMask(levels[i], defined);
      from -= 1 + isNull;
      numbers[at + i] = numbers[from] & ~isNull;
    }
  }

  private void spread(int[] values, int forNull) {
    for (int i = count - 1, from = at + present; i >= 0; i--) {
      int isNull = nullMask(levels[i], defined);
      from -= 1 + isNull;
      values[at + i] = (values[from] & ~isNull) | (forNull & isNull);
    }
  }
}
