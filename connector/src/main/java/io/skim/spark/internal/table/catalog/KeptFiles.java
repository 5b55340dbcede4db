package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.bridge.ForwardingFileIndex;
import io.skim.spark.internal.table.SkimTable;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.jspecify.annotations.Nullable;

/** The files of a skim table in Spark's catalog, as the analyzed plan of a statement holds them. */
public final class KeptFiles extends ForwardingFileIndex {
  private final KeptTable kept;
  private final SkimTable table;

  KeptFiles(KeptTable kept) {
    this.kept = kept;
    this.table = kept.current();
  }

  /** The table as the statement was analyzed. */
  public SkimTable table() {
    return table;
  }

  /** The table with the same columns, and with the files that it has now. */
  public SkimTable current() {
    SkimTable now = kept.current();
    if (now.schema().equals(table.schema())) {
      return now;
    }
    table.fileIndex().refresh();
    return table;
  }

  @Override
  protected FileIndex files() {
    return current().fileIndex();
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return table.fileIndex().rootPaths().toList();
  }

  /** Reaches every table at the location, since a cached frame may hold one of an earlier load. */
  @Override
  public void refresh() {
    kept.outdateAll();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof KeptFiles that && table.equals(that.table);
  }

  @Override
  public int hashCode() {
    return table.hashCode();
  }

  @Override
  public String toString() {
    return table.name();
  }
}
