package io.skim.spark.internal.listing;

import io.skim.spark.layout.Snapshot;
import io.skim.spark.layout.Snapshot.Partition;
import java.util.List;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;

/** The files and partitions that one of Spark's own file indexes found. */
record FileIndexSnapshot(PartitioningAwareFileIndex fileIndex) implements Snapshot {
  @Override
  public StructType partitionSchema() {
    return fileIndex.partitionSchema();
  }

  @Override
  public List<Partition> partitions() {
    return Listing.partitionsOf(fileIndex);
  }
}
