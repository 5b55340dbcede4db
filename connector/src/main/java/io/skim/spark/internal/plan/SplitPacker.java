package io.skim.spark.internal.plan;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ScanFilter;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.FileSplit;
import io.skim.spark.internal.read.RowWork;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.jspecify.annotations.Nullable;

/**
 * Packs row groups into tasks. It follows the rules and settings of Spark's own reader, so a scan
 * that skips nothing has the same tasks, but it counts only the bytes that are to be read.
 */
public final class SplitPacker {
  private static final int PREFERRED_HOSTS = 3;

  /**
   * Spark's settings for the tasks of a file scan.
   *
   * @param openCost what opening a file counts as, in bytes
   */
  public record Limits(long maxBytes, long openCost, int minTasks, int maxTasks) {}

  /** Limits under which no file is cut, and no two share a task. */
  static final Limits WHOLE_FILES = new Limits(1L << 40, 1L << 40, 1, Integer.MAX_VALUE);

  private record Piece(FileSplit split, long bytes, FileStatus status) {}

  private record Range(long start, long length, FileSplit.@Nullable Planned planned, long bytes) {}

  private final Listing listing;
  private final Limits limits;
  private final ScanColumns columns;
  private final LayoutPruner layout;
  private final @Nullable Buckets buckets;

  SplitPacker(Listing listing, Limits limits, ScanColumns columns, LayoutPruner layout) {
    this(listing, limits, columns, layout, null);
  }

  private SplitPacker(
      Listing listing,
      Limits limits,
      ScanColumns columns,
      LayoutPruner layout,
      @Nullable Buckets buckets) {
    this.buckets = buckets;
    this.listing = listing;
    this.limits = limits;
    this.columns = columns;
    this.layout = layout;
  }

  /** A packer that makes one task of each bucket, also of one with nothing to read. */
  SplitPacker byBucket(Buckets of) {
    return new SplitPacker(listing, WHOLE_FILES, columns, layout, of);
  }

  /** The tasks that read the chosen row groups, and may leave out rows that fail a predicate. */
  ScanPlan.Reading pack(
      Candidates candidates, IntPredicate chosen, Predicate predicate, RowWork work) {
    List<ScanPlan.Task> tasks = tasks(candidates, chosen, predicate);
    ScanFilter filter = new ScanFilter(predicate, columns.list(), columns.longestList());
    return new ScanPlan.Reading(
        columns.schema(), tasks, filter, work, tasks.isEmpty() ? null : layout.handoff());
  }

  private List<ScanPlan.Task> tasks(
      Candidates candidates, IntPredicate chosen, Predicate predicate) {
    RowGroups groups = candidates.groups();
    long[] bytes = new long[groups.slots()];
    Arrays.setAll(bytes, slot -> Counts.bytes(listing, groups, slot, chosen));
    long total =
        Arrays.stream(bytes).filter(own -> own >= 0).map(own -> own + limits.openCost()).sum();
    long maxBytes =
        Math.min(limits.maxBytes(), Math.max(limits.openCost(), total / limits.minTasks()));

    // Only the driver can evaluate a file value, so each split is told how its tests came out.
    Map<Integer, Verdicts> fileValues = new HashMap<>();
    for (Predicate.Leaf leaf : predicate.leaves()) {
      if (columns.get(leaf.column()) instanceof ScanColumn.FileValue) {
        fileValues.put(leaf.column(), candidates.judge(leaf));
      }
    }
    List<Piece> pieces = new ArrayList<>();
    for (int slot : IntStream.range(0, bytes.length).filter(each -> bytes[each] >= 0).toArray()) {
      int file = groups.file(slot);
      Map<Integer, Verdict> verdicts = new HashMap<>();
      fileValues.forEach((column, all) -> verdicts.put(column, all.get(groups.firstGroup(slot))));
      for (Range range : cut(groups, slot, chosen, bytes[slot], Math.max(maxBytes, 1))) {
        FileSplit split =
            new FileSplit(
                listing.file(file),
                range.start(),
                range.length(),
                listing.partitionValues(listing.partitionOf(file)),
                range.planned(),
                Map.copyOf(verdicts),
                layout.splitData(file, range.start(), range.length()));
        pieces.add(new Piece(split, range.bytes(), listing.status(file)));
      }
    }
    return (buckets == null ? bySize(pieces, maxBytes) : inBuckets(pieces, buckets))
        .stream()
            .map(task -> new ScanPlan.Task(task.stream().map(Piece::split).toList(), hosts(task)))
            .toList();
  }

  private List<List<Piece>> bySize(List<Piece> pieces, long maxBytes) {
    pieces.sort(Comparator.comparingLong(Piece::bytes).reversed());
    List<List<Piece>> tasks = fill(pieces, maxBytes);
    if (tasks.size() > limits.maxTasks()) {
      long all = pieces.stream().mapToLong(piece -> piece.bytes() + limits.openCost()).sum();
      tasks = fill(pieces, (all + limits.maxTasks() - 1) / limits.maxTasks());
    }
    return tasks;
  }

  private static List<List<Piece>> inBuckets(List<Piece> pieces, Buckets buckets) {
    List<List<Piece>> tasks = new ArrayList<>();
    IntStream.range(0, buckets.count()).forEach(bucket -> tasks.add(new ArrayList<>()));
    pieces.forEach(piece -> tasks.get(Buckets.of(piece.status())).add(piece));
    return tasks;
  }

  /** Cuts a file into ranges of bytes, and leaves out those known to hold nothing to read. */
  private List<Range> cut(
      RowGroups groups, int slot, IntPredicate chosen, long chosenBytes, long maxBytes) {
    long size = listing.file(groups.file(slot)).length();
    Footer footer = groups.footer(slot);
    List<Range> ranges = new ArrayList<>();
    if (footer == null) {
      for (long start = 0; start < size; start += maxBytes) {
        long length = Math.min(maxBytes, size - start);
        ranges.add(new Range(start, length, null, length));
      }
      return ranges;
    }
    Map<Long, List<Integer>> byStart = new TreeMap<>();
    for (int group = 0; group < footer.rowGroups(); group++) {
      if (chosen.test(groups.firstGroup(slot) + group)) {
        long start = footer.midpoint(group, size) / maxBytes * maxBytes;
        byStart.computeIfAbsent(start, absent -> new ArrayList<>()).add(group);
      }
    }
    byStart.forEach(
        (start, own) -> {
          long length = Math.min(maxBytes, size - start);
          long rows = own.stream().mapToLong(footer::rows).sum();
          long bytes = chosenBytes == size ? length : own.stream().mapToLong(footer::bytes).sum();
          ranges.add(
              new Range(
                  start,
                  length,
                  new FileSplit.Planned(own, footer.fingerprint(), footer.length(), rows),
                  bytes));
        });
    return ranges;
  }

  private List<List<Piece>> fill(List<Piece> pieces, long maxBytes) {
    List<List<Piece>> tasks = new ArrayList<>();
    long size = 0;
    for (Piece piece : pieces) {
      if (tasks.isEmpty() || size + piece.bytes() > maxBytes) {
        tasks.add(new ArrayList<>());
        size = 0;
      }
      tasks.get(tasks.size() - 1).add(piece);
      size += piece.bytes() + limits.openCost();
    }
    return tasks;
  }

  /** The hosts that hold the most of a task's bytes. */
  private static List<String> hosts(List<Piece> task) {
    Map<String, Long> bytes = new HashMap<>();
    for (Piece piece : task) {
      if (!(piece.status() instanceof LocatedFileStatus located)
          || located.getBlockLocations() == null) {
        continue;
      }
      long start = piece.split().start();
      for (BlockLocation block : located.getBlockLocations()) {
        long end = Math.min(start + piece.split().length(), block.getOffset() + block.getLength());
        long shared = end - Math.max(start, block.getOffset());
        try {
          for (String host : shared > 0 ? block.getHosts() : new String[0]) {
            bytes.merge(host, shared, Long::sum);
          }
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    bytes.remove("localhost");
    return bytes.entrySet().stream()
        .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
        .limit(PREFERRED_HOSTS)
        .map(Map.Entry::getKey)
        .toList();
  }
}
