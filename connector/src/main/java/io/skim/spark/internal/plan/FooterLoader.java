package io.skim.spark.internal.plan;

import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Decides which footers one plan fetches. The driver fetches a footer only where that is likely to
 * save work, since a task has to read it anyway.
 */
final class FooterLoader {
  /** How many footers show whether fetching the rest would pay. */
  private static final int SAMPLE = 16;

  /** By at most this factor, a limit's next try takes more files than its last. */
  private static final int GROWTH = 4;

  private final Facts.View facts;
  private final int[] files;
  private final Function<RowGroups, Candidates> judge;
  private final @Nullable Footer[] footers;
  private final BitSet tried = new BitSet();
  private int fetched;

  FooterLoader(Facts.View facts, int[] files, Function<RowGroups, Candidates> judge) {
    this.facts = facts;
    this.files = files;
    this.judge = judge;
    this.footers = new Footer[files.length];
    for (int slot = 0; slot < files.length; slot++) {
      footers[slot] = facts.known(files[slot]);
      tried.set(slot, footers[slot] != null);
    }
  }

  Facts.View facts() {
    return facts;
  }

  /** How many footers were neither indexed nor cached, and have been fetched. */
  int fetched() {
    return fetched;
  }

  /**
   * Judges the files, with as many of their footers as are worth fetching.
   *
   * @param countsRows whether the scan reads no stored column, so that row counts replace reading
   * @param notes takes the reason if footers are left to tasks
   */
  Candidates load(Shortcut shortcut, boolean countsRows, int maxFooters, List<String> notes) {
    int missing = files.length - tried.cardinality();
    if (missing > maxFooters) {
      notes.add("footers are left to tasks, being more than " + Setting.MAX_PLAN_FOOTERS.key());
      return atHand();
    }
    if (missing > SAMPLE && files.length > 2 * SAMPLE) {
      // Spread over all the files, so that the same query takes the same sample again.
      long last = files.length - 1L;
      Candidates sample =
          fetch(IntStream.range(0, SAMPLE).map(i -> (int) (i * last / (SAMPLE - 1))).toArray());
      if (shortcut instanceof FirstRows first && first.isMetBy(sample)) {
        return enough(first, sample);
      }
      boolean saves =
          shortcut.gainsFrom(sample)
              || sample.with(Verdict.NONE).findAny().isPresent()
              || (countsRows && sample.kept().anyMatch(group -> sample.groups().rows(group) >= 0));
      if (!saves) {
        notes.add("footers are left to tasks, as a sample of " + SAMPLE + " saved no work");
        return atHand();
      }
    }
    return missing == 0 ? atHand() : fetch(IntStream.range(0, files.length).toArray());
  }

  /**
   * As few files as hold enough rows for a limit, the largest first as Spark reads them. Null if
   * that takes all the files, or if their footers leave in doubt which rows pass.
   */
  @Nullable Candidates fewestFor(FirstRows first, Listing listing, boolean filtered) {
    int[] largestFirst =
        IntStream.range(0, files.length)
            .boxed()
            .sorted(Comparator.comparingLong(slot -> -listing.file(files[slot]).length()))
            .mapToInt(Integer::intValue)
            .toArray();
    for (long taken = 1; taken < files.length; ) {
      Candidates some = fetch(Arrays.copyOf(largestFirst, (int) taken));
      if (first.isMetBy(some)) {
        return enough(first, some);
      }
      if (filtered && some.with(Verdict.ALL).count() < some.groups().size()) {
        return null;
      }
      // As many as would do if the next files are like these. Growing by a share keeps tries few.
      long rows = Math.max(some.passingRows(), 1);
      long likely = (first.limit().rows() * taken + rows - 1) / rows;
      taken = Math.min(GROWTH * taken, Math.max(taken + 1 + taken / GROWTH, likely));
    }
    return null;
  }

  /**
   * Where more rows may be wanted after all, the other files stay, with no more footers fetched.
   */
  private Candidates enough(FirstRows first, Candidates some) {
    return first.limit().certain() ? some : atHand();
  }

  /** Judges some of the files, after fetching those of their footers that are missing. */
  Candidates fetch(int[] slots) {
    int[] wanted = Arrays.stream(slots).filter(slot -> !tried.get(slot)).toArray();
    @Nullable Footer[] found = facts.fetch(filesOf(wanted));
    for (int i = 0; i < wanted.length; i++) {
      footers[wanted[i]] = found[i];
      tried.set(wanted[i]);
    }
    fetched += wanted.length;
    @Nullable Footer[] chosen = new Footer[slots.length];
    Arrays.setAll(chosen, i -> footers[slots[i]]);
    return judge.apply(new RowGroups(filesOf(slots), chosen));
  }

  private int[] filesOf(int[] slots) {
    return Arrays.stream(slots).map(slot -> files[slot]).toArray();
  }

  private Candidates atHand() {
    return judge.apply(new RowGroups(files, footers));
  }
}
