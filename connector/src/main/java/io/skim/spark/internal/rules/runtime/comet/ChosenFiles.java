package io.skim.spark.internal.rules.runtime.comet;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.listing.Listing;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.NoopCache$;
import org.apache.spark.sql.execution.datasources.PartitionPath;
import org.apache.spark.sql.execution.datasources.PartitionSpec;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import scala.Option;

/** Some files of a listing, as a file index of Spark's. */
final class ChosenFiles extends PartitioningAwareFileIndex {
  private final FileIndex table;
  private final List<PartitionPath> partitions = new ArrayList<>();
  // A partition goes by the path of its first file, as a layout need not give it a directory.
  private final Map<Path, FileStatus[]> filesByFirst = new LinkedHashMap<>();

  ChosenFiles(SparkSession session, FileIndex table, Listing listing, BitSet files) {
    super(session, Scala.<String, String>map(Map.of()), Option.empty(), NoopCache$.MODULE$);
    this.table = table;
    files.stream()
        .boxed()
        .collect(Collectors.groupingBy(listing::partitionOf))
        .forEach(
            (partition, own) -> {
              FileStatus[] statuses = own.stream().map(listing::status).toArray(FileStatus[]::new);
              Path first = statuses[0].getPath();
              partitions.add(new PartitionPath(listing.partitionValues(partition), first));
              filesByFirst.put(first, statuses);
            });
  }

  @Override
  public PartitionSpec partitionSpec() {
    return new PartitionSpec(table.partitionSchema(), Scala.seq(partitions));
  }

  @Override
  public scala.collection.immutable.List<Path> rootPaths() {
    return table.rootPaths().toList();
  }

  @Override
  public scala.collection.immutable.List<FileStatus> allFiles() {
    return Scala.seq(filesByFirst.values().stream().flatMap(Arrays::stream).toList());
  }

  @Override
  public scala.collection.immutable.Map<Path, FileStatus[]> leafDirToChildrenFiles() {
    return Scala.map(filesByFirst);
  }

  @Override
  public scala.collection.mutable.LinkedHashMap<Path, FileStatus> leafFiles() {
    var files = new scala.collection.mutable.LinkedHashMap<Path, FileStatus>();
    Scala.<FileStatus>list(allFiles()).forEach(file -> files.update(file.getPath(), file));
    return files;
  }

  @Override
  public void refresh() {
    // It lasts for one run of one scan.
  }
}
