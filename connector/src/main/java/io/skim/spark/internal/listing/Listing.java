package io.skim.spark.internal.listing;

import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.layout.Layout;
import io.skim.spark.layout.Snapshot;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.jspecify.annotations.Nullable;

/** A table's files as of one load or refresh, numbered partition by partition. */
public final class Listing {
  private final FileStatus[] statuses;
  private final FileVersion[] files;
  private final InternalRow[] partitions;
  private final int[] firstFile;
  private final int[] partitionOf;
  private final long bytes;
  private final int hash;
  private final Object identity = new Object();
  private final @Nullable Origin origin;
  private volatile @Nullable FileSchema sampleSchema;

  /** A layout, what it gave, and the location that it was asked for as messages show it. */
  public record Origin(Layout layout, Snapshot snapshot, String location) {}

  /**
   * Numbers the files of some partitions.
   *
   * @param inStore gives the status that identifies a file's contents
   */
  public Listing(
      List<Snapshot.Partition> directories,
      UnaryOperator<FileStatus> inStore,
      @Nullable Origin origin) {
    this.origin = origin;
    List<FileStatus> all = new ArrayList<>();
    partitions = new InternalRow[directories.size()];
    firstFile = new int[directories.size() + 1];
    for (int partition = 0; partition < partitions.length; partition++) {
      partitions[partition] = directories.get(partition).values();
      all.addAll(directories.get(partition).files());
      firstFile[partition + 1] = all.size();
    }
    statuses = all.toArray(FileStatus[]::new);
    files = all.stream().map(inStore).map(OpenFile::version).toArray(FileVersion[]::new);
    partitionOf = new int[files.length];
    for (int partition = 0; partition < partitions.length; partition++) {
      Arrays.fill(partitionOf, firstFile[partition], firstFile[partition + 1], partition);
    }
    bytes = Arrays.stream(files).mapToLong(FileVersion::length).sum();
    hash = Arrays.hashCode(files);
  }

  /** A file index that keeps its listing until it is refreshed. */
  public interface Holder {
    Listing listing();
  }

  public static Listing empty() {
    return new Listing(List.of(), UnaryOperator.identity(), null);
  }

  /** The file index's files now. */
  public static Listing of(FileIndex index) {
    return index instanceof Holder holder ? holder.listing() : snapshot(index);
  }

  /** Copies the file index's files into a new listing. */
  public static Listing snapshot(FileIndex index) {
    return new Listing(partitionsOf(index), UnaryOperator.identity(), null);
  }

  /** A file index's files, in the form that layouts give theirs. */
  public static List<Snapshot.Partition> partitionsOf(FileIndex index) {
    List<Snapshot.Partition> partitions = new ArrayList<>();
    for (PartitionDirectory directory : Scala.list(index.listFiles(Scala.nil(), Scala.nil()))) {
      List<FileStatusWithMetadata> files = Scala.list(directory.files());
      partitions.add(
          new Snapshot.Partition(
              directory.values(), files.stream().map(FileStatusWithMetadata::fileStatus).toList()));
    }
    return partitions;
  }

  /** Null if the files are those of one of Spark's own file indexes. */
  public @Nullable Origin origin() {
    return origin;
  }

  public int files() {
    return files.length;
  }

  public FileVersion file(int file) {
    return files[file];
  }

  public FileStatus status(int file) {
    return statuses[file];
  }

  public long bytes() {
    return bytes;
  }

  public int partitions() {
    return partitions.length;
  }

  public InternalRow partitionValues(int partition) {
    return partitions[partition];
  }

  /** The first file of a partition, which is also one past the last of the partition before. */
  public int firstFile(int partition) {
    return firstFile[partition];
  }

  public int partitionOf(int file) {
    return partitionOf[file];
  }

  /** Stands for this very load in a cache, without keeping its files in memory. */
  public Object identity() {
    return identity;
  }

  /** The schema of some file whose footer has been read. It serves only for advice in EXPLAIN. */
  public @Nullable FileSchema sampleSchema() {
    return sampleSchema;
  }

  public void noteSchema(FileSchema schema) {
    sampleSchema = schema;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof Listing that
            && hash == that.hash
            && Arrays.equals(files, that.files)
            && Arrays.equals(firstFile, that.firstFile)
            && Arrays.equals(partitions, that.partitions));
  }

  @Override
  public int hashCode() {
    return hash;
  }
}
