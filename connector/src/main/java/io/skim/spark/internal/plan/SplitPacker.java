package io.skim.spark.internal.plan;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.expression.ScanFilter;
import io.skim.spark.internal.listing.FileSource;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.FileSplit;
import io.skim.spark.internal.read.ReadPlan;
import io.skim.spark.internal.read.SkimPartition;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.storage.Shipped;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntPredicate;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.spark.sql.internal.SQLConf;
import org.jspecify.annotations.Nullable;

/**
 * Packs row groups into tasks. It follows the rules and settings of Spark's own reader, so a scan
 * that skips nothing has the same tasks, but it counts only the bytes that are to be read.
 */
final class SplitPacker {
  private static final int PREFERRED_HOSTS = 3;

  private record Piece(FileSplit split, long bytes, FileStatus status) {}

  private final ScanRequest request;
  private final Listing listing;
  private final SQLConf conf;
  private final RowGroups groups;
  private final IntPredicate chosen;
  private final ScanFilter filter;
  private final LayoutPruner layout;
  private final Map<Integer, Verdicts> fileValueVerdicts = new HashMap<>();

  SplitPacker(
      ScanRequest request,
      RowGroups groups,
      IntPredicate chosen,
      ScanFilter filter,
      LayoutPruner layout) {
    this.layout = layout;
    this.request = request;
    this.listing = request.source().listing();
    this.conf = request.source().conf();
    this.groups = groups;
    this.chosen = chosen;
    int maxRanges = request.source().settings().count(Setting.MAX_RANGES);
    Predicate bounded =
        filter
            .predicate()
            .map(leaf -> Predicate.leaf(leaf.column(), leaf.match().coarsen(maxRanges)));
    this.filter = new ScanFilter(bounded, filter.columns());
    for (Predicate.Leaf leaf : filter.predicate().leaves()) {
      if (filter.columns().get(leaf.column()) instanceof ScanColumn.FileValue) {
        fileValueVerdicts.put(leaf.column(), groups.judge(leaf));
      }
    }
  }

  /** The bytes of a file's chosen row groups, or -1 if none is chosen. */
  long bytes(int slot) {
    Footer footer = groups.footer(slot);
    int first = groups.firstGroup(slot);
    int count = 0;
    long bytes = 0;
    for (int group = first; group < groups.firstGroup(slot + 1); group++) {
      if (chosen.test(group)) {
        count++;
        bytes += footer == null ? 0 : footer.bytes(group - first);
      }
    }
    if (count == 0) {
      return -1;
    }
    long length = listing.file(groups.file(slot)).length();
    return count == groups.firstGroup(slot + 1) - first ? length : Math.min(bytes, length);
  }

  List<SkimPartition> pack() {
    FileSource source = request.source();
    long openCost = conf.filesOpenCostInBytes();
    long total = 0;
    List<Integer> slots = new ArrayList<>();
    for (int slot = 0; slot < groups.slots(); slot++) {
      long bytes = bytes(slot);
      if (bytes >= 0) {
        slots.add(slot);
        total += bytes + openCost;
      }
    }
    if (slots.isEmpty()) {
      return List.of();
    }
    long maxBytes = Math.min(conf.filesMaxPartitionBytes(), Math.max(openCost, total / minTasks()));
    List<Piece> pieces = new ArrayList<>();
    slots.forEach(slot -> cut(slot, Math.max(maxBytes, 1), pieces));
    pieces.sort(Comparator.comparingLong(Piece::bytes).reversed());

    List<List<Piece>> tasks = fill(pieces, maxBytes);
    Integer maxTasks = (Integer) Scala.orNull(conf.filesMaxPartitionNum());
    if (maxTasks != null && tasks.size() > maxTasks) {
      long all = pieces.stream().mapToLong(piece -> piece.bytes() + openCost).sum();
      tasks = fill(pieces, (all + maxTasks - 1) / maxTasks);
    }
    Shipped<ReadPlan> plan =
        new Shipped<>(
            source.session().sparkContext(),
            ReadPlan.of(source, request.schema(), filter, layout.handoff()));
    return tasks.stream()
        .map(task -> new SkimPartition(task.stream().map(Piece::split).toList(), plan, hosts(task)))
        .toList();
  }

  private int minTasks() {
    Object tasks = Scala.orNull(conf.filesMinPartitionNum());
    tasks =
        tasks != null ? tasks : Scala.orNull(conf.getConf(SQLConf.LEAF_NODE_DEFAULT_PARALLELISM()));
    return tasks != null
        ? (Integer) tasks
        : request.source().session().sparkContext().defaultParallelism();
  }

  /** Cuts a file into ranges of bytes, and leaves out those known to hold nothing to read. */
  private void cut(int slot, long maxBytes, List<Piece> pieces) {
    FileVersion file = listing.file(groups.file(slot));
    Footer footer = groups.footer(slot);
    if (footer == null) {
      for (long start = 0; start < file.length(); start += maxBytes) {
        long length = Math.min(maxBytes, file.length() - start);
        pieces.add(piece(slot, start, length, null, length));
      }
      return;
    }
    Map<Long, List<Integer>> byStart = new TreeMap<>();
    for (int group = 0; group < footer.rowGroups(); group++) {
      if (chosen.test(groups.firstGroup(slot) + group)) {
        long start = footer.midpoint(group, file.length()) / maxBytes * maxBytes;
        byStart.computeIfAbsent(start, absent -> new ArrayList<>()).add(group);
      }
    }
    boolean whole = bytes(slot) == file.length();
    byStart.forEach(
        (start, own) -> {
          long length = Math.min(maxBytes, file.length() - start);
          long rows = own.stream().mapToLong(footer::rows).sum();
          FileSplit.Planned planned =
              new FileSplit.Planned(own, footer.fingerprint(), footer.length(), rows);
          long bytes = whole ? length : own.stream().mapToLong(footer::bytes).sum();
          pieces.add(piece(slot, start, length, planned, bytes));
        });
  }

  private Piece piece(
      int slot, long start, long length, FileSplit.@Nullable Planned planned, long bytes) {
    int file = groups.file(slot);
    Map<Integer, Verdict> verdicts = new HashMap<>();
    fileValueVerdicts.forEach(
        (column, all) -> verdicts.put(column, all.get(groups.firstGroup(slot))));
    FileSplit split =
        new FileSplit(
            listing.file(file),
            start,
            length,
            listing.partitionValues(listing.partitionOf(file)),
            planned,
            Map.copyOf(verdicts),
            layout.splitData(file, start, length));
    return new Piece(split, bytes, listing.status(file));
  }

  private List<List<Piece>> fill(List<Piece> pieces, long maxBytes) {
    long openCost = conf.filesOpenCostInBytes();
    List<List<Piece>> tasks = new ArrayList<>();
    long size = 0;
    for (Piece piece : pieces) {
      if (tasks.isEmpty() || size + piece.bytes() > maxBytes) {
        tasks.add(new ArrayList<>());
        size = 0;
      }
      tasks.get(tasks.size() - 1).add(piece);
      size += piece.bytes() + openCost;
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
