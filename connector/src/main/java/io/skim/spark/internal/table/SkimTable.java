package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.PathWatch;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.listing.StorageSource;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.scan.SkimScanBuilder;
import io.skim.spark.internal.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A table of Parquet files, listed when it is first needed. It is one of Spark's file tables so
 * that Spark refreshes a cached frame when it writes to the table's path, and knows its input
 * files.
 */
public final class SkimTable extends FileTable implements SupportsMetadataColumns {
  private final SparkSession session;
  private final TableDefinition definition;
  private final @Nullable Label label;
  private final StorageSource storage;
  private final Function<StorageSource, HadoopFsRelation> lister;
  private @Nullable HadoopFsRelation relation;

  /**
   * What a catalog knows of its table.
   *
   * @param afterAnalyze removes the index and fails, if the table has been dropped
   */
  public record Label(String name, Map<String, String> properties, Runnable afterAnalyze) {}

  SkimTable(
      SparkSession session,
      TableDefinition definition,
      @Nullable Label label,
      Function<StorageSource, HadoopFsRelation> lister) {
    super(
        session,
        definition.options(),
        Scala.seq(definition.paths()),
        Option.apply(definition.schema()));
    this.session = session;
    this.definition = definition;
    this.label = label;
    this.storage =
        new StorageSource(session, Scala.options(definition.options().asCaseSensitiveMap()));
    this.lister = lister;
  }

  /** An equal table, whose files and columns will be found anew. */
  public SkimTable reloaded() {
    return TableResolver.unlisted(session, definition, label);
  }

  /** A watch on the location of a catalog's table. */
  public PathWatch watch() {
    return new PathWatch(
        session, definition.paths().stream().findFirst().orElseThrow(SkimTable::needsLocation));
  }

  /** Ends an ANALYZE, which may have written the index again after DROP TABLE removed it. */
  public void afterAnalyze() {
    if (label != null) {
      label.afterAnalyze().run();
    }
  }

  /** The error for a table that would have data of its own. */
  public static IllegalArgumentException needsLocation() {
    return new IllegalArgumentException(
        "Cannot have a skim table without a LOCATION: skim only reads files that are already there.");
  }

  /** The error for any attempt to write. */
  public static UnsupportedOperationException onlyReads() {
    return new UnsupportedOperationException(
        "Cannot write with skim: it only reads. Write with format(\"parquet\"), and skim reads the result.");
  }

  /** The table's schemas, files and options, in the form that Spark has for them. */
  public synchronized HadoopFsRelation relation() {
    if (relation == null) {
      relation = lister.apply(storage);
    }
    return relation;
  }

  /** The table as one scan sees it: its own relation, or a copy with pruned columns. */
  public ScannedTable scanned(HadoopFsRelation view) {
    return new ScannedTable(view, storage);
  }

  /** The way to the table's files, with the session's settings as they are now. */
  public Storage storage() {
    return storage.current();
  }

  /** The table's paths as the user gave them, which may be globs. */
  public List<String> givenPaths() {
    return definition.paths();
  }

  /** The table's relation, with the options that one query gives to a table in a catalog. */
  public HadoopFsRelation relation(CaseInsensitiveStringMap queryOptions) {
    HadoopFsRelation own = relation();
    CaseInsensitiveStringMap added =
        TableDefinition.of(queryOptions.asCaseSensitiveMap(), null).options();
    return definition.options().entrySet().containsAll(added.entrySet())
        ? own
        : withOptions(own, own.location(), added.asCaseSensitiveMap());
  }

  /** A copy of a relation with another file index, and with more options. */
  public static HadoopFsRelation withOptions(
      HadoopFsRelation relation, FileIndex files, Map<String, String> added) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.putAll(Scala.asGiven(relation.options()));
    options.putAll(added);
    return new HadoopFsRelation(
        files,
        relation.partitionSchema(),
        relation.dataSchema(),
        relation.bucketSpec(),
        relation.fileFormat(),
        Scala.options(options),
        relation.sparkSession());
  }

  @Override
  public ScanBuilder newScanBuilder(CaseInsensitiveStringMap options) {
    return new SkimScanBuilder(scanned(relation(options)));
  }

  @Override
  public String name() {
    if (label != null) {
      return label.name();
    }
    return Utils.redact(
        session.sessionState().conf().stringRedactionPattern(), definition.toString());
  }

  @Override
  public StructType schema() {
    return relation().schema();
  }

  @Override
  public StructType dataSchema() {
    return relation().dataSchema();
  }

  @Override
  public PartitioningAwareFileIndex fileIndex() {
    return (PartitioningAwareFileIndex) relation().location();
  }

  /** Empty outside a catalog. Spark's class would give the options, which may hold credentials. */
  @Override
  public Map<String, String> properties() {
    return label == null ? Map.of() : label.properties();
  }

  @Override
  public Set<TableCapability> capabilities() {
    return Set.of(TableCapability.BATCH_READ);
  }

  @Override
  public MetadataColumn[] metadataColumns() {
    var column = relation().fileFormat().createFileMetadataCol();
    return new MetadataColumn[] {
      new FileColumn(column.name(), column.dataType(), column.nullable())
    };
  }

  private record FileColumn(String name, DataType dataType, boolean isNullable)
      implements MetadataColumn {}

  @Override
  public boolean canRenameConflictingMetadataColumns() {
    return true;
  }

  @Override
  public String formatName() {
    return "skim";
  }

  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    throw onlyReads();
  }

  /** Spark asks for this only to insert into the table. */
  @Override
  public Class<? extends FileFormat> fallbackFileFormat() {
    throw onlyReads();
  }

  /** What Spark's class declares on Scala 2.12. */
  @SuppressWarnings("MissingOverride")
  public Option<StructType> inferSchema(scala.collection.Seq<FileStatus> files) {
    return Option.apply(dataSchema());
  }

  /** What Spark's class declares on Scala 2.13. */
  @SuppressWarnings("MissingOverride")
  public Option<StructType> inferSchema(scala.collection.immutable.Seq<FileStatus> files) {
    return Option.apply(dataSchema());
  }

  /** As with Spark's reader, two loads with equal paths and options are one table to the cache. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SkimTable that && definition.equals(that.definition);
  }

  @Override
  public int hashCode() {
    return definition.hashCode();
  }

  @Override
  public String toString() {
    return name();
  }
}
