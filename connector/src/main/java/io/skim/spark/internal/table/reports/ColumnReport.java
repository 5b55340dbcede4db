package io.skim.spark.internal.table.reports;

import io.skim.internal.filters.Key;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.plan.FileStatistics;
import io.skim.spark.internal.plan.FileStatistics.Bounds;
import io.skim.spark.internal.plan.ValueSample;
import io.skim.spark.internal.plan.explain.Adviser;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.reports.Report.Column;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The metadata table {@code columns}: whether each column can prune files, and what would help. */
final class ColumnReport {
  /** A column prunes if a lookup by it is left with at most this share of the other files. */
  private static final double PRUNES = 0.5;

  private static final Logger LOG = LoggerFactory.getLogger(ColumnReport.class);

  private record Leaf(List<String> path, DataType type, boolean partition) {
    boolean hasOrder() {
      return !partition && Keys.isOrdered(type);
    }

    String name() {
      return path.stream().map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining("."));
    }
  }

  private record Finding(double coverage, @Nullable Double overlap, boolean bloom, boolean int96) {
    /** The share of the other files that their bounds leave to a lookup. */
    double left() {
      return 1 - coverage + coverage * (overlap == null ? 0 : overlap);
    }

    boolean prunes() {
      return bloom || left() <= PRUNES;
    }

    boolean isScattered() {
      return coverage == 1 && overlap != null && overlap > PRUNES;
    }
  }

  private ColumnReport() {}

  static Report of(ScannedTable table) {
    List<Leaf> leaves = new ArrayList<>();
    for (StructField field : table.relation().schema().fields()) {
      boolean partition =
          table.relation().partitionSchema().getFieldIndex(field.name()).isDefined();
      collect(new Leaf(List.of(field.name()), field.dataType(), partition), leaves);
    }
    Supplier<List<Finding>> findings =
        Report.lazily(
            () -> {
              FileStatistics statistics =
                  table.statistics(leaves.stream().filter(Leaf::hasOrder).map(Leaf::path).toList());
              return leaves.stream().map(leaf -> examine(leaf, statistics)).toList();
            });
    Supplier<List<Optional<ColumnAdvice>>> advice =
        Report.lazily(() -> advise(table, leaves, findings.get()));
    IntToDoubleFunction gain = row -> advice.get().get(row).map(ColumnAdvice::gain).orElse(0.0);
    Comparator<Integer> byGain = Comparator.comparingDouble(row -> -gain.applyAsDouble(row));
    return new Report(
        leaves.size(),
        List.of(
            new Column(
                "name", DataTypes.StringType, row -> UTF8String.fromString(leaves.get(row).name())),
            new Column(
                "type",
                DataTypes.StringType,
                row -> UTF8String.fromString(leaves.get(row).type().catalogString())),
            new Column("is_partition", DataTypes.BooleanType, row -> leaves.get(row).partition()),
            new Column("can_prune", DataTypes.BooleanType, row -> findings.get().get(row).prunes()),
            new Column(
                "with_statistics", DataTypes.DoubleType, row -> findings.get().get(row).coverage()),
            new Column("overlap", DataTypes.DoubleType, row -> findings.get().get(row).overlap()),
            new Column(
                "has_bloom_filter", DataTypes.BooleanType, row -> findings.get().get(row).bloom()),
            new Column(
                    "advice",
                    DataTypes.StringType,
                    row ->
                        advice
                            .get()
                            .get(row)
                            .map(own -> UTF8String.fromString(own.toString()))
                            .orElse(null))
                .inOrder(byGain),
            new Column("gain", DataTypes.DoubleType, gain::applyAsDouble).inOrder(byGain),
            Column.ofStatements(row -> advice.get().get(row).map(ColumnAdvice::advice).orElse(null))
                .inOrder(byGain)));
  }

  private static void collect(Leaf node, List<Leaf> leaves) {
    if (!(node.type() instanceof StructType struct)) {
      leaves.add(node);
      return;
    }
    for (StructField field : struct.fields()) {
      List<String> path = new ArrayList<>(node.path());
      path.add(field.name());
      collect(new Leaf(path, field.dataType(), false), leaves);
    }
  }

  private static Finding examine(Leaf leaf, FileStatistics statistics) {
    if (!leaf.hasOrder()) {
      return new Finding(leaf.partition() ? 1 : 0, null, false, false);
    }
    List<Bounds> files = statistics.bounds(leaf.path());
    double coverage =
        files.isEmpty()
            ? 1
            : files.stream().filter(Bounds::bounded).count() / (double) files.size();
    return new Finding(
        coverage,
        overlap(files),
        statistics.hasBloomFilters(leaf.path()),
        coverage < 1 && statistics.isInt96(leaf.path()));
  }

  private static List<Optional<ColumnAdvice>> advise(
      ScannedTable table, List<Leaf> leaves, List<Finding> findings) {
    List<List<String>> scattered =
        IntStream.range(0, leaves.size())
            .filter(row -> findings.get(row).isScattered())
            .mapToObj(row -> leaves.get(row).path())
            .toList();
    Iterator<@Nullable ValueSample> samples = sample(table, scattered).iterator();
    Adviser adviser = table.adviser();
    List<Optional<ColumnAdvice>> all = new ArrayList<>();
    for (int row = 0; row < leaves.size(); row++) {
      Leaf leaf = leaves.get(row);
      Finding found = findings.get(row);
      ColumnAdvice advice = null;
      if (!leaf.hasOrder()) {
        advice = leaf.partition() ? null : ColumnAdvice.NO_ORDER;
      } else if (found.coverage() < 1) {
        advice = ColumnAdvice.unbounded(adviser, found.int96(), 1 - found.coverage());
      } else if (found.isScattered()) {
        advice =
            ColumnAdvice.scattered(
                adviser, leaf.path(), leaf.type(), found.left(), found.bloom(), samples.next());
      }
      all.add(Optional.ofNullable(advice));
    }
    return all;
  }

  /** Footers alone still give advice where a file's rows cannot be read. */
  private static List<@Nullable ValueSample> sample(ScannedTable table, List<List<String>> paths) {
    try {
      return paths.isEmpty() ? List.of() : table.sample(paths);
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        throw Scala.raise(e);
      }
      LOG.warn("Advice rests on footers alone, as rows cannot be read: {}", Storage.display(e));
      return Collections.nCopies(paths.size(), null);
    }
  }

  /** The share of pairs of files whose ranges meet, or null if fewer than two have a range. */
  private static @Nullable Double overlap(List<Bounds> files) {
    List<Bounds> ranged =
        files.stream().filter(file -> file.min() != null && file.max() != null).toList();
    if (ranged.size() < 2) {
      return null;
    }
    List<Key> mins =
        ranged.stream().map(file -> Objects.requireNonNull(file.min())).sorted().toList();
    List<Key> maxes =
        ranged.stream().map(file -> Objects.requireNonNull(file.max())).sorted().toList();
    long apart = 0;
    int below = 0;
    for (Key min : mins) {
      while (maxes.get(below).compareTo(min) < 0) {
        below++;
      }
      apart += below;
    }
    return 1 - apart / (ranged.size() * (ranged.size() - 1.0) / 2);
  }
}
