package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Values;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A number for each entry of the dictionary in use, which is 0 until it has been worked out. */
public final class EntryNotes {
  private @Nullable Values dictionary;
  private int[] notes = {};

  /** Whether the notes are of a dictionary, so that {@link #of} keeps them. */
  public boolean areOf(Values entries) {
    return entries.equals(dictionary);
  }

  /** The notes by id. Those of any other dictionary are dropped. */
  public int[] of(Values entries) {
    if (!areOf(entries)) {
      dictionary = entries;
      notes = new int[entries.size];
    } else if (notes.length < entries.size) {
      notes = Arrays.copyOf(notes, 2 * entries.size);
    }
    return notes;
  }

  /**
   * The first of some rows, from one on, whose entry has no note yet, or else their count. It
   * stands apart so that the loop over known entries is compiled with nothing else in it.
   */
  public int nextUnknown(ValuesVector ids, int from) {
    int[] known = notes;
    int[] index = ids.index();
    int count = ids.count();
    for (int i = from; i < count; i++) {
      if (known[index[i]] == 0) {
        return i;
      }
    }
    return count;
  }
}
