package io.skim.spark.internal.table.reports;

import io.skim.internal.filters.Key;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.plan.FileStatistics;
import io.skim.spark.internal.plan.FileStatistics.Bounds;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.table.reports.Report.Column;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.util.QuotingUtils;
import org.apache.spark.sql.types.BooleanType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The metadata table {@code columns}: whether each column can prune files, and what would help. */
final class ColumnReport {
  /** A column prunes if a lookup by it is left with at most this share of the other files. */
  private static final double PRUNES = 0.5;

  private record Leaf(List<String> path, DataType type, boolean partition) {
    boolean hasOrder() {
      return !partition && Keys.isOrdered(type);
    }

    String name() {
      return path.stream().map(QuotingUtils::quoteIfNeeded).collect(Collectors.joining("."));
    }
  }

  private record Finding(
      double coverage,
      @Nullable Double overlap,
      boolean bloom,
      boolean prunes,
      @Nullable String advice) {}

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
                row -> UTF8String.fromString(findings.get().get(row).advice()))));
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
    if (leaf.partition()) {
      return new Finding(1, null, false, true, null);
    }
    if (!leaf.hasOrder()) {
      return new Finding(
          0,
          null,
          false,
          false,
          "Files have no bounds for this type. Filter on another column too.");
    }
    List<Bounds> files = statistics.bounds(leaf.path());
    double coverage =
        files.isEmpty()
            ? 1
            : files.stream().filter(Bounds::bounded).count() / (double) files.size();
    Double overlap = overlap(files);
    boolean bloom = statistics.hasBloomFilters(leaf.path());
    boolean scattered = overlap != null && overlap > PRUNES;
    String advice = null;
    if (coverage < 1 && statistics.isInt96(leaf.path())) {
      advice =
          "INT96 has no bounds in footers. Run ANALYZE TABLE ... COMPUTE STATISTICS FOR ALL COLUMNS, or write with"
              + " spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS.";
    } else if (coverage < 1) {
      advice = "Some files have no bounds that can be trusted. Rewrite them with a current writer.";
    } else if (scattered) {
      advice =
          "The files' ranges overlap. Sort by this column when writing"
              + (bloom || leaf.type() instanceof BooleanType
                  ? "."
                  : ", or for = and IN run ANALYZE TABLE ... COMPUTE STATISTICS FOR COLUMNS "
                      + leaf.name()
                      + ".");
    }
    double left = 1 - coverage + coverage * (overlap == null ? 0 : overlap);
    return new Finding(coverage, overlap, bloom, bloom || left <= PRUNES, advice);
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
