package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.storage.Passwords;
import io.skim.spark.layout.Snapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.datasources.PartitionPath;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.mutable.LinkedHashMap;

/** A table's files by its layout, as a file index of Spark's. A refresh asks the layouts again. */
public class LayoutFileIndex extends PartitioningAwareFileIndex implements Listing.Holder {
  private final Location table;
  private final Layouts layouts = new Layouts();
  private LoadedTable latest;
  private StructType stored = new StructType();
  private boolean stale;

  /**
   * Lists the table.
   *
   * @param declaredPartitions its partition columns, if it has no files to tell them
   */
  protected LayoutFileIndex(Location table, StructType declaredPartitions) {
    // Options that filter files are the layout's to apply.
    super(table.session(), Scala.<String, String>map(Map.of()), Option.empty(), NoopCache$.MODULE$);
    this.table = table;
    this.latest = LoadedTable.first(table, layouts.load(table), declaredPartitions);
  }

  /** Notes the columns that are read from the files, which a refresh must leave there. */
  public synchronized void expect(StructType data) {
    stored = data;
  }

  /** What the layout gave at the last load or refresh. */
  public synchronized LoadedTable current() {
    // A refresh that failed is tried again, because the old files are known to be out of date.
    if (stale) {
      latest = latest.with(Passwords.hiddenIn(() -> layouts.load(table)), stored);
      stale = false;
    }
    return latest;
  }

  /** Has the files listed again when they are next needed. */
  public synchronized void outdate() {
    stale = true;
  }

  @Override
  public synchronized void refresh() {
    outdate();
    current();
  }

  @Override
  public Listing listing() {
    return current().listing();
  }

  @Override
  public synchronized StructType partitionSchema() {
    return latest.partitionSchema();
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return Scala.seq(table.paths());
  }

  @Override
  public scala.collection.immutable.List<FileStatus> allFiles() {
    return current().allFiles().toList();
  }

  @Override
  public long sizeInBytes() {
    try {
      return listing().bytes();
    } catch (ColumnsChangedException raisedWhenAScanRuns) {
      return 0;
    }
  }

  // skim's scans use the listing. The next three serve Spark's listFiles, for any other caller.

  @Override
  public PartitionSpec partitionSpec() {
    List<PartitionPath> paths = new ArrayList<>();
    for (Snapshot.Partition partition : current().partitions()) {
      partition.files().stream()
          .limit(1)
          .forEach(first -> paths.add(new PartitionPath(partition.values(), first.getPath())));
    }
    return new PartitionSpec(partitionSchema(), Scala.seq(paths));
  }

  @Override
  public scala.collection.immutable.Map<Path, FileStatus[]> leafDirToChildrenFiles() {
    return current().filesByFirst();
  }

  @Override
  public LinkedHashMap<Path, FileStatus> leafFiles() {
    LinkedHashMap<Path, FileStatus> files = new LinkedHashMap<>();
    Scala.list(current().allFiles()).forEach(file -> files.update(file.getPath(), file));
    return files;
  }
}
