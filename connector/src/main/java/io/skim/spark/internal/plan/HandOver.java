package io.skim.spark.internal.plan;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.layout.SupportsScans;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The files of a scan that a native reader should take: those whose footers prove that every row
 * passes, so that skim has nothing to save, and that each value is stored as it is read.
 *
 * @param files by their numbers in the listing
 * @param obstacle why the first of the other files stays, or null if none does
 */
public record HandOver(BitSet files, @Nullable String obstacle) {
  private static final String FILTERS = "it drops rows as it reads";

  /** Chooses files for a scan with no aggregate and no limit. It may fetch their footers. */
  public static HandOver of(
      Listing listing, ScanOptions options, Supplier<Facts> facts, ScanSpec spec) {
    String obstacle = obstacle(listing, options, spec);
    if (obstacle != null) {
      return none(obstacle);
    }
    Settings settings = options.settings();
    int[] files = PartitionPruner.files(listing, spec.schema(), spec.filters(true));
    if (areFew(Arrays.stream(files), listing, settings)) {
      return none("the files are small");
    }
    ScanColumns columns = options.columns(spec.schema());
    Predicate predicate =
        new Translator(columns, settings.count(Setting.MAX_RANGES)).translate(spec.filters(false));
    StoredAsRead stored = new StoredAsRead(spec.schema().data(), options.matching());
    Shortcut wanted =
        new Shortcut() {
          @Override
          public Outcome take(Candidates candidates) {
            return Outcome.NOTHING;
          }

          @Override
          public boolean gainsFrom(Candidates sample) {
            return !choose(sample, listing, stored).files.isEmpty();
          }
        };
    Candidates candidates =
        new GroupJudge(listing, columns, predicate, false)
            .loader(facts.get(), files)
            .load(wanted, false, settings.count(Setting.MAX_PLAN_FOOTERS), new ArrayList<>());
    HandOver chosen = choose(candidates, listing, stored);
    return !chosen.files.isEmpty() && areFew(chosen.files.stream(), listing, settings)
        ? none(chosen.obstacle == null ? "the files are small" : chosen.obstacle)
        : chosen;
  }

  private static HandOver none(String obstacle) {
    return new HandOver(new BitSet(), obstacle);
  }

  private static boolean areFew(IntStream files, Listing listing, Settings settings) {
    long bytes = files.mapToLong(file -> listing.file(file).length()).sum();
    return bytes == 0 || bytes < settings.number(Setting.MIN_HAND_OVER_BYTES);
  }

  private static @Nullable String obstacle(Listing listing, ScanOptions options, ScanSpec spec) {
    Listing.Origin origin = listing.origin();
    if (!options.settings().isOn(Setting.HAND_OVER)) {
      return Setting.HAND_OVER.key() + " is false";
    } else if (!options.settings().isOn(Setting.STATISTICS)) {
      return Setting.STATISTICS.key() + " is false";
    } else if (origin != null && origin.snapshot() instanceof SupportsScans) {
      return "the table's layout has a part in reading";
    } else if (options.ignoresBadFiles()) {
      return "bad files are to be ignored";
    } else if (options.matching().byFieldId()) {
      return "columns are found by their ids";
    } else if (spec.schema().metadata() != null) {
      return "the query reads _metadata";
    } else if (spec.schema().data().isEmpty()) {
      return "footers have the row counts";
    } else if (!spec.work().functions().isEmpty()) {
      return "it computes functions on dictionaries";
    }
    // A stage is created before its subqueries run.
    return spec.filters().stream().anyMatch(Expressions::hasSubquery) ? FILTERS : null;
  }

  private static HandOver choose(Candidates candidates, Listing listing, StoredAsRead stored) {
    RowGroups groups = candidates.groups();
    BitSet files = new BitSet();
    String first = null;
    for (int slot : candidates.kept().map(groups::slotOf).distinct().toArray()) {
      Footer footer = groups.footer(slot);
      String name = listing.status(groups.file(slot)).getPath().getName();
      String obstacle;
      if (footer == null) {
        obstacle = "a footer is not at hand";
      } else if (IntStream.range(groups.firstGroup(slot), groups.firstGroup(slot + 1))
          .anyMatch(group -> candidates.verdict(group) != Verdict.ALL)) {
        obstacle = FILTERS;
      } else if (!footer.totalAgrees()) {
        // Comet reads no row of a file whose total is 0, whatever its row groups hold.
        obstacle = "a file's total of rows is wrong, or its footer is known only from the index";
      } else if (name.startsWith("_") || name.startsWith(".")) {
        obstacle = "Spark would take a file's name for a hidden one";
      } else {
        obstacle = stored.obstacle(footer);
      }
      files.set(groups.file(slot), obstacle == null);
      first = first == null ? obstacle : first;
    }
    return new HandOver(files, first == null && files.isEmpty() ? "no file is left" : first);
  }
}
