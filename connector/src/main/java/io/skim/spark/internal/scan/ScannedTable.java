package io.skim.spark.internal.scan;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark42;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.facts.StoredFacts;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.listing.StorageSource;
import io.skim.spark.internal.plan.FileStatistics;
import io.skim.spark.internal.plan.ScanDescription;
import io.skim.spark.internal.plan.ScanOptions;
import io.skim.spark.internal.plan.ScanPlan;
import io.skim.spark.internal.plan.ScanPlanner;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.plan.SplitPacker;
import io.skim.spark.internal.read.ReadPlan;
import io.skim.spark.internal.read.ReducingReaderFactory;
import io.skim.spark.internal.read.SkimPartition;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Shipped;
import io.skim.spark.internal.storage.Storage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A table as one query scans it: one listing, and one value of each setting. This is where the
 * planner gets its parts from Spark's session, and where its plans become Spark's partitions.
 */
public final class ScannedTable {
  private final HadoopFsRelation relation;
  private final StorageSource storageSource;
  private final CaseInsensitiveStringMap given;
  private final Listing listing;
  private final ScanOptions options;
  private final List<String> name;
  private @Nullable Storage storage;

  public ScannedTable(HadoopFsRelation relation, StorageSource storageSource) {
    this.relation = relation;
    this.storageSource = storageSource;
    this.given = new CaseInsensitiveStringMap(Scala.javaMap(relation.options()));
    this.listing = Listing.of(relation.location());
    this.options = options(new Settings(SQLConf.get(), given));
    this.name = List.of();
  }

  private ScannedTable(ScannedTable other, List<String> name) {
    this.relation = other.relation;
    this.storageSource = other.storageSource;
    this.given = other.given;
    this.listing = other.listing;
    this.options = other.options;
    this.name = name;
  }

  /** This table, which advice is to call by the parts of a name. */
  public ScannedTable named(List<String> parts) {
    return new ScannedTable(this, parts);
  }

  /** Spark's own reader takes its settings when a scan runs, which may be after it was made. */
  private ScanOptions options(Settings settings) {
    SQLConf conf = conf();
    ParquetOptions parquet = new ParquetOptions(relation.options(), conf);
    return new ScanOptions(
        settings,
        new ScanColumns.Matching(
            conf.caseSensitiveAnalysis(),
            conf.parquetFieldIdReadEnabled(),
            parquet.datetimeRebaseModeInRead().equals("CORRECTED")),
        parquet.ignoreCorruptFiles() || parquet.ignoreMissingFiles());
  }

  /** The table's schemas and size, in the form that Spark has for them. */
  public HadoopFsRelation relation() {
    return relation;
  }

  public Listing listing() {
    return listing;
  }

  public ScanOptions options() {
    return options;
  }

  ScanPlan plan(ScanSpec spec) {
    SQLConf conf = conf();
    Object minTasks = Scala.orNull(conf.filesMinPartitionNum());
    minTasks =
        minTasks != null
            ? minTasks
            : Scala.orNull(conf.getConf(SQLConf.LEAF_NODE_DEFAULT_PARALLELISM()));
    Object maxTasks = Scala.orNull(conf.filesMaxPartitionNum());
    SplitPacker.Limits limits =
        new SplitPacker.Limits(
            conf.filesMaxPartitionBytes(),
            conf.filesOpenCostInBytes(),
            minTasks == null ? context().defaultParallelism() : (Integer) minTasks,
            maxTasks == null ? Integer.MAX_VALUE : (Integer) maxTasks);
    ScanPlan plan =
        new ScanPlanner(listing, options(options.settings()), facts(), limits, this::run)
            .plan(spec);
    if (plan.sampleSchema() != null) {
      listing.noteSchema(plan.sampleSchema());
    }
    return plan;
  }

  /** Fetches every file's footer, for a report on some columns. */
  public FileStatistics statistics(List<List<String>> paths) {
    return new FileStatistics(listing, options.columns(ReadSchema.of(relation)), facts(), paths);
  }

  /** What is known of the files without reading their rows. */
  public Facts facts() {
    return new StoredFacts(relation, listing, options.settings(), this::storage);
  }

  private List<InternalRow> run(ScanPlan.Reading reading, ReducingReaderFactory.Reducer reducer) {
    return Spark42.scan(
            context(), partitions(reading), new ReducingReaderFactory(reducer), false, Map.of())
        .toJavaRDD()
        .collect();
  }

  /** Spark's partitions for some tasks. What they share is shipped once. */
  List<SkimPartition> partitions(ScanPlan.Reading reading) {
    if (reading.tasks().isEmpty()) {
      return List.of();
    }
    ParquetOptions parquet = new ParquetOptions(relation.options(), conf());
    ReadPlan plan =
        new ReadPlan(
            reading.schema(),
            reading.filter(),
            reading.work(),
            options.settings(),
            storage().broadcast(context()),
            ReadPlan.Decoding.of(
                conf(), parquet, reading.work().isRequired() || decodesBatches(reading.schema())),
            parquet.ignoreCorruptFiles(),
            parquet.ignoreMissingFiles(),
            reading.layout());
    Shipped<ReadPlan> shipped = new Shipped<>(context(), plan);
    return reading.tasks().stream()
        .map(task -> new SkimPartition(task.splits(), shipped, task.hosts()))
        .toList();
  }

  /** Whether a scan decodes batches rather than records, by the rule of Spark's own reader. */
  public boolean decodesBatches(ReadSchema schema) {
    return ParquetUtils.isBatchReadSupportedForSchema(conf(), schema.all());
  }

  /** Whether a scan hands its batches on as they are, by the rule of Spark's own reader. */
  boolean isColumnar(ReadSchema schema) {
    return conf().wholeStageEnabled()
        && !WholeStageCodegenExec.isTooManyFields(conf(), schema.all())
        && decodesBatches(schema);
  }

  /** What EXPLAIN says of a scan, by name, without what the user has asked Spark to redact. */
  Map<String, String> describe(
      ScanSpec spec, ScanPlan.@Nullable Report plan, List<String> remarks) {
    Map<String, String> entries = new LinkedHashMap<>();
    entries.put("Location", Storage.describe(Scala.list(relation.location().rootPaths())));
    entries.putAll(
        new ScanDescription(listing, options.columns(spec.schema()), spec).entries(plan, remarks));
    entries.replaceAll((name, text) -> Utils.redact(conf().stringRedactionPattern(), text));
    entries.computeIfPresent(
        "Location", (name, text) -> StringUtils.abbreviate(text, conf().maxMetadataStringLength()));
    return entries;
  }

  private synchronized Storage storage() {
    if (storage == null) {
      storage = storageSource.current();
    }
    return storage;
  }

  SQLConf conf() {
    return relation.sparkSession().sessionState().conf();
  }

  private SparkContext context() {
    return relation.sparkSession().sparkContext();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return this == other
        || (other instanceof ScannedTable that
            && listing.equals(that.listing)
            && given.equals(that.given)
            && relation.dataSchema().equals(that.relation.dataSchema())
            && relation.partitionSchema().equals(that.relation.partitionSchema()));
  }

  @Override
  public int hashCode() {
    return Objects.hash(listing, given);
  }
}
