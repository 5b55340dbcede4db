package io.skim.internal.pages;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;

/** A file's schema and writer as parquet-java has them, with the numbers of its leaves. */
public final class StoredSchema {
  private final FileMetaData metadata;
  private final List<ColumnDescriptor> columns;
  private final Map<ColumnDescriptor, Integer> leaves = new HashMap<>();

  StoredSchema(FileMetaData metadata) {
    this.metadata = metadata;
    this.columns = metadata.getSchema().getColumns();
    for (int leaf = 0; leaf < columns.size(); leaf++) {
      leaves.put(columns.get(leaf), leaf);
    }
  }

  public FileMetaData metadata() {
    return metadata;
  }

  ColumnDescriptor column(int leaf) {
    return columns.get(leaf);
  }

  int leafOf(ColumnDescriptor column) {
    return Objects.requireNonNull(leaves.get(column), () -> "The file has no " + column);
  }

  /** Whether there are so many leaves, and no two have one path. */
  boolean hasDistinctLeaves(int count) {
    return columns.size() == count && leaves.size() == count;
  }

  /** The numbers of those of some columns that the file has. */
  int[] leavesOf(MessageType wanted) {
    return wanted.getColumns().stream()
        .map(leaves::get)
        .filter(Objects::nonNull)
        .mapToInt(Integer::intValue)
        .distinct()
        .toArray();
  }
}
