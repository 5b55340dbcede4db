package io.skim.internal.pages.decode;

/**
 * Where the NULLs are among some consecutive values. It moves values that were read side by side to
 * their positions, a stretch between two NULLs at a time. It works from the back, so in place.
 */
final class Spreading {
  /** The places of the NULLs, ascending, counted from the first of the values. */
  private int[] places = {};

  private int nulls;

  /** Starts on at most so many values, none of which is NULL yet. */
  Spreading clear(int count) {
    places = places.length < count ? new int[Math.max(count, 2 * places.length)] : places;
    nulls = 0;
    return this;
  }

  void addNull(int place) {
    places[nulls++] = place;
  }

  int nulls() {
    return nulls;
  }

  void ids(Values out, int at, int count, int nullId) {
    out.hasNulls = true;
    spread(out.ids, at, count, nullId);
  }

  void plain(Values out, int at, int count) {
    for (int i = 0; i < nulls; i++) {
      out.putNull(at + places[i]);
    }
    if (out.isBytes) {
      spread(out.starts, at, count, 0);
      spread(out.lengths, at, count, 0);
      return;
    }
    long[] numbers = out.numbers;
    for (int shift = nulls, end = at + count; shift > 0; shift--) {
      int gap = at + places[shift - 1];
      System.arraycopy(numbers, gap + 1 - shift, numbers, gap + 1, end - gap - 1);
      numbers[gap] = 0;
      end = gap;
    }
  }

  private void spread(int[] values, int at, int count, int forNull) {
    for (int shift = nulls, end = at + count; shift > 0; shift--) {
      int gap = at + places[shift - 1];
      System.arraycopy(values, gap + 1 - shift, values, gap + 1, end - gap - 1);
      values[gap] = forNull;
      end = gap;
    }
  }
}
