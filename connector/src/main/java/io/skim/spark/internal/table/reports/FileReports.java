package io.skim.spark.internal.table.reports;

import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.plan.FileStatistics;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.reports.Report.Column;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** The metadata tables {@code files} and {@code partitions}. */
final class FileReports {
  private FileReports() {}

  static Report files(ScannedTable table) {
    Listing listing = table.listing();
    StructType partitions = table.relation().partitionSchema();
    List<StructField> ordered =
        Arrays.stream(table.relation().dataSchema().fields())
            .filter(
                field ->
                    Keys.isOrdered(field.dataType())
                        && partitions.getFieldIndex(field.name()).isEmpty())
            .toList();
    List<List<String>> paths = ordered.stream().map(field -> List.of(field.name())).toList();
    Supplier<FileStatistics> statistics = Report.lazily(() -> table.statistics(paths));
    Supplier<List<List<FileStatistics.Bounds>>> bounds =
        Report.lazily(() -> paths.stream().map(statistics.get()::bounds).toList());
    return new Report(
        listing.files(),
        List.of(
            new Column(
                "path",
                DataTypes.StringType,
                file -> UTF8String.fromString(Storage.display(listing.status(file).getPath()))),
            new Column(
                "partition",
                partitions,
                file -> listing.partitionValues(listing.partitionOf(file))),
            new Column("row_count", DataTypes.LongType, file -> statistics.get().rows(file)),
            new Column(
                "row_groups", DataTypes.IntegerType, file -> statistics.get().rowGroups(file)),
            new Column("size", DataTypes.LongType, file -> listing.file(file).length()),
            new Column(
                "modified",
                DataTypes.TimestampType,
                file -> DateTimeUtils.millisToMicros(listing.file(file).modified())),
            new Column("indexed", DataTypes.BooleanType, file -> statistics.get().isIndexed(file)),
            new Column(
                "bounds", boundsType(ordered), file -> boundsRow(ordered, bounds.get(), file))));
  }

  private static StructType boundsType(List<StructField> fields) {
    StructType type = new StructType();
    for (StructField field : fields) {
      type =
          type.add(
              field.name(),
              new StructType()
                  .add("min", field.dataType())
                  .add("max", field.dataType())
                  .add("null_count", DataTypes.LongType));
    }
    return type;
  }

  private static InternalRow boundsRow(
      List<StructField> fields, List<List<FileStatistics.Bounds>> all, int file) {
    Object[] row = new Object[fields.size()];
    for (int i = 0; i < row.length; i++) {
      DataType type = fields.get(i).dataType();
      FileStatistics.Bounds bounds = all.get(i).get(file);
      row[i] =
          new GenericInternalRow(
              new Object[] {
                bounds.min() == null ? null : Keys.value(type, bounds.min()),
                bounds.max() == null ? null : Keys.value(type, bounds.max()),
                bounds.nulls() < 0 ? null : bounds.nulls()
              });
    }
    return new GenericInternalRow(row);
  }

  static Report partitions(ScannedTable table) {
    Listing listing = table.listing();
    Supplier<FileStatistics> statistics = Report.lazily(() -> table.statistics(List.of()));
    IntFunction<IntStream> files =
        partition ->
            IntStream.range(listing.firstFile(partition), listing.firstFile(partition + 1));
    return new Report(
        listing.partitions(),
        List.of(
            new Column("partition", table.relation().partitionSchema(), listing::partitionValues),
            new Column(
                "file_count", DataTypes.LongType, partition -> files.apply(partition).count()),
            new Column(
                "row_count",
                DataTypes.LongType,
                partition -> rows(statistics.get(), files.apply(partition))),
            new Column(
                "size",
                DataTypes.LongType,
                partition ->
                    files.apply(partition).mapToLong(file -> listing.file(file).length()).sum())));
  }

  private static @Nullable Long rows(FileStatistics statistics, IntStream files) {
    long sum = 0;
    for (int file : files.toArray()) {
      Long rows = statistics.rows(file);
      if (rows == null) {
        return null;
      }
      sum += rows;
    }
    return sum;
  }
}
