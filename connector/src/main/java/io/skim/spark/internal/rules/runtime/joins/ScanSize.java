package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.plan.Pushdown;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.scan.SkimScanExec;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;
import org.apache.spark.sql.catalyst.trees.TreeNodeTag;

/** The size of what a scan's filters on partition columns leave of its table. It opens no file. */
record ScanSize(long bytes, int files, double rows) {
  /** What opening a file costs, in bytes read. */
  private static final long FILE_BYTES = 256 << 10;

  /** The same in rows joined. */
  private static final int FILE_ROWS = 2_000;

  private static final TreeNodeTag<Known> KNOWN = new TreeNodeTag<>("skimScanSize");

  /** A tag stays on copies of a scan, which differ only in run-time filters. */
  private record Known(long bytes, int files) implements Serializable {}

  /** The size of a scan that has not started, which is kept on it for the next time. */
  static ScanSize of(SkimScanExec scan) {
    ScanSize size = ofAny(scan);
    scan.setTagValue(KNOWN, new Known(size.bytes, size.files));
    return size;
  }

  /** The size of a scan that other threads may be running, and so must not be changed. */
  static ScanSize ofAny(SkimScanExec scan) {
    Known known = Scala.orNull(scan.getTagValue(KNOWN));
    if (known == null) {
      known = measure(scan.table().listing(), scan.spec());
    }
    return new ScanSize(
        known.bytes,
        known.files,
        Volume.rows((double) known.bytes, scan.table().relation().dataSchema()));
  }

  private static Known measure(Listing listing, ScanSpec spec) {
    List<Expression> filters =
        spec.filters().stream()
            .filter(filter -> Pushdown.isExact(filter, spec.schema()))
            .filter(filter -> !(filter instanceof IsNotNull) && !Expressions.hasSubquery(filter))
            .toList();
    if (filters.isEmpty()) {
      return new Known(listing.bytes(), listing.files());
    }
    InternalRow noData = new GenericInternalRow(spec.schema().data().size());
    long bytes = 0;
    int files = 0;
    for (int partition = 0; partition < listing.partitions(); partition++) {
      if (mayPass(filters, new JoinedRow(noData, listing.partitionValues(partition)))) {
        int end = listing.firstFile(partition + 1);
        for (int file = listing.firstFile(partition); file < end; file++) {
          bytes += listing.file(file).length();
          files++;
        }
      }
    }
    return new Known(bytes, files);
  }

  private static boolean mayPass(List<Expression> filters, InternalRow row) {
    try {
      return filters.stream().allMatch(filter -> filter.eval(row) instanceof Boolean is && is);
    } catch (Exception raisedWhenTheScanRuns) {
      return true;
    }
  }

  /** The work of the scan in bytes, the opening of files included. */
  long workInBytes() {
    return bytes + FILE_BYTES * files;
  }

  /** The same in rows. */
  double workInRows() {
    return rows + (double) FILE_ROWS * files;
  }
}
