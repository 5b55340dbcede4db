package io.skim.spark.internal.table.reports;

import java.util.Set;
import org.apache.spark.sql.connector.catalog.SupportsRead;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/** A table whose columns and rows are those of a {@link Report}. */
public abstract class ReportTable implements SupportsRead {
  abstract Report report();

  @Override
  @SuppressWarnings("deprecation") // abstract on Spark 3.5
  public final StructType schema() {
    return report().schema();
  }

  @Override
  public final Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public final ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new ReportScanBuilder(report(), name());
  }
}
