package io.skim.spark.internal.plan;

import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.Metric;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;

/** Counts what a plan keeps of a table, for EXPLAIN and the Spark UI. */
public final class Counts {
  private Counts() {}

  /** The counts for the files that some filters on partition columns leave. */
  public static Map<Metric, Long> of(Listing listing, ReadSchema schema, List<Expression> filters) {
    return of(listing, PartitionPruner.files(listing, schema, filters));
  }

  /** The counts for some whole files. */
  static Map<Metric, Long> of(Listing listing, int[] files) {
    Map<Metric, Long> counts = new EnumMap<>(Metric.class);
    counts.put(
        Metric.PARTITIONS_KEPT, Arrays.stream(files).map(listing::partitionOf).distinct().count());
    counts.put(Metric.PARTITIONS_TOTAL, (long) listing.partitions());
    counts.put(Metric.FILES_KEPT, (long) files.length);
    counts.put(Metric.FILES_TOTAL, (long) listing.files());
    counts.put(
        Metric.BYTES_KEPT,
        Arrays.stream(files).mapToLong(file -> listing.file(file).length()).sum());
    counts.put(Metric.BYTES_TOTAL, listing.bytes());
    return counts;
  }

  /** The counts for the row groups that are kept. Only those with a footer at hand are counted. */
  static Map<Metric, Long> of(Listing listing, Candidates candidates) {
    RowGroups groups = candidates.groups();
    int[] slots = candidates.kept().map(groups::slotOf).distinct().toArray();
    Map<Metric, Long> counts = of(listing, Arrays.stream(slots).map(groups::file).toArray());
    IntPredicate judged = group -> groups.rows(group) >= 0;
    counts.put(
        Metric.BYTES_KEPT,
        Arrays.stream(slots)
            .mapToLong(slot -> bytes(listing, groups, slot, candidates::isKept))
            .sum());
    counts.put(Metric.ROW_GROUPS_KEPT, candidates.kept().filter(judged).count());
    counts.put(Metric.ROW_GROUPS_TOTAL, IntStream.range(0, groups.size()).filter(judged).count());
    return counts;
  }

  /** Which files' row groups could be counted. */
  static ScanPlan.Judged judged(Listing listing, Candidates candidates) {
    RowGroups groups = candidates.groups();
    if (groups.slots() == listing.files()
        && IntStream.range(0, groups.slots()).allMatch(slot -> groups.footer(slot) != null)) {
      return ScanPlan.Judged.ALL_FILES;
    }
    return candidates.kept().allMatch(group -> groups.rows(group) >= 0)
        ? ScanPlan.Judged.KEPT_FILES
        : ScanPlan.Judged.FEWER;
  }

  /** The bytes of a file's chosen row groups, or -1 if none is chosen. */
  static long bytes(Listing listing, RowGroups groups, int slot, IntPredicate chosen) {
    Footer footer = groups.footer(slot);
    int first = groups.firstGroup(slot);
    int all = groups.firstGroup(slot + 1) - first;
    int count = 0;
    long bytes = 0;
    for (int group = 0; group < all; group++) {
      if (chosen.test(first + group)) {
        count++;
        bytes += footer == null ? 0 : footer.bytes(group);
      }
    }
    long length = listing.file(groups.file(slot)).length();
    return count == 0 ? -1 : count == all ? length : Math.min(bytes, length);
  }
}
