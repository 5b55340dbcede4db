package io.skim.spark.internal.table;

import io.skim.spark.internal.listing.LayoutFileIndex;
import io.skim.spark.internal.listing.Location;
import org.apache.spark.sql.types.StructType;

/** A table's file index. To insert into a file table, Spark keeps nothing of it but this. */
public final class TableFiles extends LayoutFileIndex {
  private final SkimTable table;

  TableFiles(SkimTable table, Location location, StructType declaredPartitions) {
    super(location, declaredPartitions);
    this.table = table;
  }

  public SkimTable table() {
    return table;
  }
}
