package io.skim.spark.internal.plan;

import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.expression.FileMetadata;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.listing.Listing;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.JoinedRow;

/** Stands in for a scan's rows with what the listing knows of them, to evaluate expressions on. */
final class FileRows {
  private final Listing listing;
  private final ReadSchema schema;
  private final InternalRow noData;

  FileRows(ScanRequest request) {
    this.listing = request.source().listing();
    this.schema = request.schema();
    this.noData = new GenericInternalRow(schema.data().size());
  }

  InternalRow ofPartition(int partition) {
    return new JoinedRow(noData, listing.partitionValues(partition));
  }

  InternalRow ofFile(int file) {
    FileVersion version = listing.file(file);
    Object[] metadata = {FileMetadata.row(schema.metadataFields(), version, 0, version.length())};
    return new JoinedRow(ofPartition(listing.partitionOf(file)), new GenericInternalRow(metadata));
  }
}
