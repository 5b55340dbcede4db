package io.skim.spark.internal.table.reports;

import java.util.Set;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.LocalScan;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.connector.read.SupportsPushDownRequiredColumns;
import org.apache.spark.sql.types.StructType;

/** Works out only the columns that a query needs, so that paths and sizes cost no footer. */
final class ReportScanBuilder implements SupportsPushDownRequiredColumns {
  private final String name;
  private Report report;

  ReportScanBuilder(Report report, String name) {
    this.report = report;
    this.name = name;
  }

  @Override
  public void pruneColumns(StructType needed) {
    report = report.only(Set.of(needed.fieldNames()));
  }

  @Override
  public Scan build() {
    return new ReportScan(report, name);
  }

  private record ReportScan(Report report, String description) implements LocalScan {
    @Override
    public StructType readSchema() {
      return report.schema();
    }

    @Override
    public InternalRow[] rows() {
      return report.rows();
    }
  }
}
