package io.skim.spark.internal.listing;

import io.skim.spark.layout.Snapshot;
import java.util.List;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;

/** The files and partitions that one of Spark's own indexes found. */
record FileIndexSnapshot(PartitioningAwareFileIndex index) implements Snapshot {
  @Override
  public StructType partitionSchema() {
    return index.partitionSchema();
  }

  @Override
  public List<Partition> partitions() {
    return Listing.partitionsOf(index);
  }
}
