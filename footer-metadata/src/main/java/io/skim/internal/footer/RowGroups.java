package io.skim.internal.footer;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The row groups of some files, numbered in one run. A file whose footer is not at hand counts as
 * one row group. A file's <em>slot</em> is its place among these files.
 */
public final class RowGroups {
  private final int[] files;
  private final @Nullable Footer[] footers;
  private final int[] firstGroup;
  private final int[] slotOf;

  /** Numbers the row groups of files, which are given by their numbers in the listing. */
  public RowGroups(int[] files, @Nullable Footer[] footers) {
    this.files = files;
    this.footers = footers;
    this.firstGroup = new int[files.length + 1];
    for (int slot = 0; slot < files.length; slot++) {
      Footer footer = footers[slot];
      firstGroup[slot + 1] = firstGroup[slot] + (footer == null ? 1 : footer.rowGroups());
    }
    this.slotOf = new int[firstGroup[files.length]];
    for (int slot = 0; slot < files.length; slot++) {
      Arrays.fill(slotOf, firstGroup[slot], firstGroup[slot + 1], slot);
    }
  }

  public int size() {
    return slotOf.length;
  }

  public int slots() {
    return files.length;
  }

  /** The number in the listing of a slot's file. */
  public int file(int slot) {
    return files[slot];
  }

  public @Nullable Footer footer(int slot) {
    return footers[slot];
  }

  /** The first row group of a slot, which is also one past the last of the slot before. */
  public int firstGroup(int slot) {
    return firstGroup[slot];
  }

  public int slotOf(int group) {
    return slotOf[group];
  }

  /** The number in the listing of a row group's file. */
  public int fileOf(int group) {
    return files[slotOf[group]];
  }

  /** A row group's rows, or -1 if its footer is not at hand. */
  public long rows(int group) {
    Footer footer = footers[slotOf[group]];
    return footer == null ? -1 : footer.rows(group - firstGroup[slotOf[group]]);
  }
}
