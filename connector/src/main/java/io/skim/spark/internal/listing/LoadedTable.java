package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.layout.Snapshot.Partition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** What a layout gave at one load or refresh, checked and fitted to the columns of the first. */
public final class LoadedTable {
  private final Location table;
  private final Listing.Origin origin;
  private final StructType partitionSchema;
  private final @Nullable StructType schema;
  private final StructType stored;
  private @Nullable Listing listing;
  private @Nullable UnaryOperator<FileStatus> inStore;
  private @Nullable List<Partition> partitions;
  private scala.collection.immutable.@Nullable Map<Path, FileStatus[]> filesByFirst;

  /** The table's first load, which settles its columns. */
  static LoadedTable first(Location table, Listing.Origin origin, StructType declaredPartitions) {
    StructType partitions = origin.snapshot().partitionSchema();
    if (partitions.isEmpty()
        && !declaredPartitions.isEmpty()
        && origin.snapshot().partitions().stream().allMatch(each -> each.files().isEmpty())) {
      partitions = declaredPartitions;
    }
    return new LoadedTable(
        table, origin, partitions, origin.snapshot().schema().orElse(null), new StructType());
  }

  private LoadedTable(
      Location table,
      Listing.Origin origin,
      StructType partitions,
      @Nullable StructType schema,
      StructType stored) {
    this.table = table;
    this.origin = origin;
    this.partitionSchema = partitions;
    this.schema = schema;
    this.stored = stored;
  }

  /** The same table with other files, from which queries expect to read some columns. */
  LoadedTable with(Listing.Origin later, StructType expected) {
    return new LoadedTable(table, later, partitionSchema, schema, expected);
  }

  /** Whether the files were found by listing Hive-style directories. */
  public boolean isHive() {
    return origin.layout() instanceof HiveLayout;
  }

  StructType partitionSchema() {
    return partitionSchema;
  }

  /** The table's columns, if its layout knows them. */
  public @Nullable StructType schema() {
    return schema;
  }

  /** The paths that were listed and gave no file, which are all that may not exist. */
  public List<Path> emptyRoots() {
    return origin.snapshot() instanceof FileIndexSnapshot own
            && own.fileIndex() instanceof DirectoryFileIndex listed
        ? listed.emptyRoots()
        : List.of();
  }

  /** The files to infer a schema from, with Parquet's summary files if a directory has any. */
  scala.collection.Iterable<FileStatus> allFiles() {
    if (origin.snapshot() instanceof FileIndexSnapshot own && isHive()) {
      return own.fileIndex().allFiles();
    }
    return Scala.seq(dataFiles().stream().map(inStore()).toList());
  }

  synchronized Listing listing() {
    if (listing == null) {
      listing = new Listing(partitions(), inStore(), origin);
    }
    return listing;
  }

  private synchronized UnaryOperator<FileStatus> inStore() {
    if (inStore == null) {
      inStore =
          isHive()
              ? UnaryOperator.identity()
              : LoggedFiles.inStore(dataFiles(), table.hadoopConf());
    }
    return inStore;
  }

  /** Each partition's files, by the path of the first. A partition need not be a directory. */
  synchronized scala.collection.immutable.Map<Path, FileStatus[]> filesByFirst() {
    if (filesByFirst == null) {
      Map<Path, FileStatus[]> files = new HashMap<>();
      for (Partition partition : partitions()) {
        partition.files().stream()
            .limit(1)
            .forEach(
                first -> files.put(first.getPath(), partition.files().toArray(FileStatus[]::new)));
      }
      filesByFirst = Scala.map(files);
    }
    return filesByFirst;
  }

  private List<FileStatus> dataFiles() {
    return partitions().stream().flatMap(partition -> partition.files().stream()).toList();
  }

  synchronized List<Partition> partitions() {
    if (partitions == null) {
      List<Partition> given = origin.snapshot().partitions();
      boolean builtIn = origin.snapshot() instanceof FileIndexSnapshot;
      if (!builtIn) {
        checkFiles(given);
      }
      checkColumns();
      checkNewPartitions();
      boolean fits = builtIn && origin.snapshot().partitionSchema().equals(partitionSchema);
      partitions = fits ? given : fit(given);
    }
    return partitions;
  }

  private void checkFiles(List<Partition> given) {
    Set<Path> seen = new HashSet<>();
    for (Partition partition : given) {
      for (FileStatus file : partition.files()) {
        String fault = null;
        if (file.getPath().toUri().getScheme() == null) {
          fault = "without a scheme";
        } else if (file.isDirectory() || file.getLen() <= 0) {
          fault = "as a directory or an empty file";
        } else if (!seen.add(file.getPath())) {
          fault = "twice";
        }
        if (fault != null) {
          throw misled("it lists " + Storage.display(file.getPath()) + " " + fault, null);
        }
      }
    }
  }

  /** Columns may be added. Any other change would have the files read as what they are not. */
  private void checkColumns() {
    StructType now = origin.snapshot().schema().orElse(null);
    if (schema == null || now == null) {
      return;
    }
    if (!origin.snapshot().partitionSchema().equals(partitionSchema)) {
      throw new ColumnsChangedException(table, "its partition columns have");
    }
    for (StructField field : schema.fields()) {
      if (positionOf(field, now) < 0) {
        throw new ColumnsChangedException(table, "its column " + field.name() + " has");
      }
    }
  }

  /** A column that has moved from the files to their directories would be read as NULL. */
  private void checkNewPartitions() {
    for (String name : origin.snapshot().partitionSchema().fieldNames()) {
      if (has(stored, name) && !has(partitionSchema, name)) {
        throw new ColumnsChangedException(table, "its column " + name + " has");
      }
    }
  }

  private boolean has(StructType columns, String name) {
    var resolver = table.session().sessionState().conf().resolver();
    return Arrays.stream(columns.fieldNames()).anyMatch(own -> (Boolean) resolver.apply(own, name));
  }

  /** Copies the values into rows that can be sent to tasks, in the order of the first load. */
  private List<Partition> fit(List<Partition> given) {
    StructType now = origin.snapshot().partitionSchema();
    StructField[] fields = partitionSchema.fields();
    int[] positions = Arrays.stream(fields).mapToInt(field -> positionOf(field, now)).toArray();
    List<Partition> fitted = new ArrayList<>();
    for (Partition partition : given) {
      if (partition.files().isEmpty()) {
        continue;
      }
      InternalRow row = partition.values();
      if (row.numFields() != now.size()) {
        throw misled(
            "it gives %d values for %d partition columns".formatted(row.numFields(), now.size()),
            null);
      }
      Object[] values = new Object[fields.length];
      for (int i = 0; i < fields.length; i++) {
        if (positions[i] < 0) {
          throw new ColumnsChangedException(
              table, "its partition column " + fields[i].name() + " has");
        }
        values[i] = value(row, positions[i], fields[i]);
      }
      fitted.add(new Partition(new GenericInternalRow(values), List.copyOf(partition.files())));
    }
    return fitted;
  }

  private @Nullable Object value(InternalRow row, int position, StructField field) {
    try {
      // A literal checks that its value is of its type.
      return InternalRow.copyValue(
          new Literal(row.get(position, field.dataType()), field.dataType()).value());
    } catch (IllegalArgumentException e) {
      throw misled("a value of partition column " + field.name() + " is of another type", e);
    }
  }

  private static int positionOf(StructField field, StructType among) {
    int position = Arrays.asList(among.fieldNames()).indexOf(field.name());
    return position >= 0 && among.fields()[position].dataType().sameType(field.dataType())
        ? position
        : -1;
  }

  private IllegalStateException misled(String how, @Nullable Throwable cause) {
    return new IllegalStateException(
        "Cannot read %s with layout %s: %s.".formatted(table, origin.layout().name(), how), cause);
  }
}
