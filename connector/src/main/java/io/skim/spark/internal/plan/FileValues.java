package io.skim.spark.internal.plan;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.expression.FileMetadata;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.Listing;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;

/** Evaluates expressions of partition values and of a file's name, size and time. */
final class FileValues {
  private final Listing listing;
  private final ReadSchema schema;
  private final InternalRow noData;

  FileValues(Listing listing, ReadSchema schema) {
    this.listing = listing;
    this.schema = schema;
    this.noData = new GenericInternalRow(schema.data().size());
  }

  /** A row of the scan with a partition's values, and NULL in every stored column. */
  InternalRow ofPartition(int partition) {
    return new JoinedRow(noData, listing.partitionValues(partition));
  }

  private InternalRow ofFile(int file) {
    FileVersion version = listing.file(file);
    Object[] metadata = {FileMetadata.row(schema.metadataFields(), version, 0, version.length())};
    return new JoinedRow(ofPartition(listing.partitionOf(file)), new GenericInternalRow(metadata));
  }

  /** What the listing says of some row groups. */
  StatisticsSource of(RowGroups groups, ScanColumns columns) {
    return new StatisticsSource() {
      @Override
      public void summarize(int column, Summaries out) {
        if (columns.get(column) instanceof ScanColumn.FileValue value) {
          evaluate(columns.expression(column), value.type(), groups, out);
        }
      }
    };
  }

  private void evaluate(Expression expression, ValueType type, RowGroups groups, Summaries out) {
    boolean perFile = Reach.of(expression, schema) == Reach.FILE;
    int evaluated = -1;
    boolean known = false;
    Key key = null;
    for (int group = 0; group < groups.size(); group++) {
      int unit = perFile ? groups.fileOf(group) : listing.partitionOf(groups.fileOf(group));
      if (unit != evaluated) {
        evaluated = unit;
        try {
          Object value = expression.eval(perFile ? ofFile(unit) : ofPartition(unit));
          key = value == null ? null : Keys.key(type, value);
          known = true;
        } catch (Exception raisedIfSparkGetsThere) {
          known = false;
        }
      }
      if (known) {
        out.setConstant(group, key, Math.max(groups.rows(group), 1));
      }
    }
  }
}
