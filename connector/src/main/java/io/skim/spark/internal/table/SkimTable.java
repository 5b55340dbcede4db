package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.CaseClasses;
import io.skim.spark.internal.bridge.PathWatch;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.listing.StorageSource;
import io.skim.spark.internal.listing.WriteTarget;
import io.skim.spark.internal.scan.ScannedTable;
import io.skim.spark.internal.scan.SkimScanBuilder;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.write.ClusterColumns;
import io.skim.spark.internal.write.SkimFileFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.TableIdentifier;
import org.apache.spark.sql.catalyst.catalog.CatalogTable;
import org.apache.spark.sql.catalyst.catalog.CatalogTableType;
import org.apache.spark.sql.connector.catalog.CatalogV2Implicits;
import org.apache.spark.sql.connector.catalog.MetadataColumn;
import org.apache.spark.sql.connector.catalog.SupportsMetadataColumns;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.V2TableWithV1Fallback;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.LogicalExpressions;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.connector.read.ScanBuilder;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.WriteBuilder;
import org.apache.spark.sql.execution.datasources.DataSource;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.PartitioningAwareFileIndex;
import org.apache.spark.sql.execution.datasources.v2.FileTable;
import org.apache.spark.sql.internal.SQLConf;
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
public final class SkimTable extends FileTable
    implements SupportsMetadataColumns, V2TableWithV1Fallback {
  /**
   * The name by which a stream knows any table, in the namespace {@code skim}. Spark refreshes that
   * name after each batch, when the sink has already told the real table.
   */
  public static final String STREAMED = "<streamed>";

  private final SparkSession session;
  private final TableDefinition definition;
  private final @Nullable Label label;
  private final StorageSource storage;
  private final Function<SkimTable, HadoopFsRelation> lister;
  private volatile @Nullable HadoopFsRelation relation;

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
      Function<SkimTable, HadoopFsRelation> lister) {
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

  /** The table as one of Spark's catalog, not yet listed. */
  public SkimTable declaring(Declaration declared) {
    return TableResolver.unlisted(session, definition.with(declared), label);
  }

  /** A watch on the location of a catalog's table. */
  public PathWatch watch() {
    return new PathWatch(session, location());
  }

  private String location() {
    if (definition.paths().size() != 1) {
      throw new IllegalArgumentException("Cannot use " + name() + " so: it must have one path.");
    }
    return definition.paths().get(0);
  }

  /** Ends an ANALYZE, which may have written the index again after DROP TABLE removed it. */
  public void afterAnalyze() {
    if (label != null) {
      label.afterAnalyze().run();
    }
  }

  /** The error for a write that skim's rules have not taken, and so not checked. */
  public static UnsupportedOperationException needsRules() {
    return new UnsupportedOperationException(
        "Cannot write with skim in this session: set spark.sql.extensions=io.skim.spark.SkimExtensions, which checks each write.");
  }

  /**
   * The table as Spark's writer takes it.
   *
   * @param options of the write, with the table's own
   */
  public HadoopFsRelation target(Map<String, String> options) {
    List<Path> roots = Scala.list(fileIndex().rootPaths());
    if (roots.size() != 1) {
      throw new IllegalArgumentException("Cannot write to " + name() + ": it has several paths.");
    }
    return target(roots.get(0), relation().partitionSchema(), dataSchema(), options);
  }

  /** The same for a new table, whose catalog alone says what it is. This lists nothing. */
  public HadoopFsRelation newTarget(Map<String, String> options) {
    SQLConf sql = session.sessionState().conf();
    StructType partitions = definition.declaredPartitions(sql);
    StructType all = Objects.requireNonNull(definition.schema()).asNullable();
    Path root = WriteTarget.of(session, new Path(location()), options).directory();
    return target(root, partitions, TableResolver.without(all, partitions, sql), options);
  }

  private HadoopFsRelation target(
      Path root, StructType partitions, StructType data, Map<String, String> options) {
    return new HadoopFsRelation(
        new WrittenFiles(session, root, options, null),
        partitions,
        data,
        definition.buckets(),
        new SkimFileFormat(),
        Scala.options(options),
        session);
  }

  /** The table's read and write options, without its paths. */
  public Map<String, String> options() {
    return definition.options().asCaseSensitiveMap();
  }

  /** The table's schemas, files and options, in the form that Spark has for them. */
  public synchronized HadoopFsRelation relation() {
    if (relation == null) {
      relation = lister.apply(this);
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
    // Without the second, Spark 4.3 would not hand a save to the file format.
    return Set.of(TableCapability.BATCH_READ, TableCapability.V1_BATCH_WRITE);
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
  public Transform[] partitioning() {
    List<Transform> all = new ArrayList<>();
    for (String column : relation().partitionSchema().fieldNames()) {
      all.add(LogicalExpressions.identity(FieldReference.column(column)));
    }
    if (definition.buckets().isDefined()) {
      all.add(new CatalogV2Implicits.BucketSpecHelper(definition.buckets().get()).asTransform());
    }
    all.addAll(
        Spark40.clusterBy(
            ClusterColumns.declared(
                label == null
                    ? definition.options()
                    : new CaseInsensitiveStringMap(label.properties()))));
    return all.toArray(Transform[]::new);
  }

  /** The rules turn every write to the table into one by Spark's file writer. */
  @Override
  public WriteBuilder newWriteBuilder(LogicalWriteInfo info) {
    throw needsRules();
  }

  @Override
  public Class<? extends FileFormat> fallbackFileFormat() {
    return SkimFileFormat.class;
  }

  /** What a stream reads or writes when it names the table: the table's directory. */
  @Override
  public CatalogTable v1Table() {
    Map<String, String> options = new HashMap<>(options());
    options.put("path", location());
    return CaseClasses.construct(
        CatalogTable.class,
        new TableIdentifier(STREAMED, Option.apply("skim")),
        CatalogTableType.EXTERNAL(),
        DataSource.buildStorageFormatFromOptions(Scala.map(options)),
        schema(),
        Option.apply("skim"));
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

  /**
   * As with Spark's reader, two loads with equal paths, options and columns are one table to the
   * cache, which by itself tells columns apart only by their types. A table that is not yet listed
   * has no columns but those of its definition.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    if (!(other instanceof SkimTable that && definition.equals(that.definition))) {
      return false;
    }
    HadoopFsRelation own = relation;
    HadoopFsRelation theirs = that.relation;
    return own == null
        || theirs == null
        || (own.dataSchema().equals(theirs.dataSchema())
            && own.partitionSchema().equals(theirs.partitionSchema()));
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
