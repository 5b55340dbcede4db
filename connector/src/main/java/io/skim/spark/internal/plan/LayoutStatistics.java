package io.skim.spark.internal.plan;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.layout.ColumnStatistics;
import io.skim.spark.layout.SupportsStatistics;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataType;
import org.jspecify.annotations.Nullable;

/** What a layout plug-in says of the columns in some files. It is not held to be exact. */
record LayoutStatistics(SupportsStatistics layout, List<FileStatus> files, ScanColumns columns)
    implements StatisticsSource {
  @Override
  public void summarize(int column, Summaries out) {
    if (!(columns.get(column) instanceof ScanColumn.Data data)) {
      return;
    }
    List<String> path = data.request().path().stream().map(ColumnRequest.Step::name).toList();
    DataType type = columns.expression(column).dataType();
    for (int file = 0; file < files.size(); file++) {
      ColumnStatistics given = layout.statistics(files.get(file), path, type);
      if (given.nulls() >= 0) {
        out.setNulls(file, given.nulls(), given.rows());
      }
      if (Keys.isOrdered(type)) {
        ValueType keyed = data.type();
        setBounds(out, file, key(given.min(), type, keyed), key(given.max(), type, keyed), keyed);
      }
    }
  }

  private static @Nullable Key key(@Nullable Object bound, DataType type, ValueType keyed) {
    // A literal checks that its value is of its type.
    return bound == null ? null : Keys.key(keyed, new Literal(bound, type).value());
  }

  private static void setBounds(
      Summaries out, int file, @Nullable Key min, @Nullable Key max, ValueType type) {
    if (min != null && max != null && min.compareTo(max) > 0) {
      return;
    }
    if (type.isFloating()) {
      // A writer that let NaN into one bound compared wrongly for the other too.
      if (Key.of(Key.NAN).equals(min) || Key.of(Key.NAN).equals(max)) {
        return;
      }
      out.setMaybeNaN(file);
    }
    out.setBounds(file, min, max, false);
  }
}
