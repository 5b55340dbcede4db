package io.skim.spark.internal.scan;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark42;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.facts.StoredFacts;
import io.skim.spark.internal.listing.ColumnsChangedException;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.listing.StorageSource;
import io.skim.spark.internal.plan.Buckets;
import io.skim.spark.internal.plan.FileStatistics;
import io.skim.spark.internal.plan.ScanOptions;
import io.skim.spark.internal.plan.ScanPlan;
import io.skim.spark.internal.plan.ScanPlanner;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.plan.SplitPacker;
import io.skim.spark.internal.plan.ValueSample;
import io.skim.spark.internal.plan.explain.Account;
import io.skim.spark.internal.plan.explain.Advice;
import io.skim.spark.internal.plan.explain.Adviser;
import io.skim.spark.internal.plan.explain.ScanDescription;
import io.skim.spark.internal.read.ReadPlan;
import io.skim.spark.internal.read.ReducingReaderFactory;
import io.skim.spark.internal.read.SkimPartition;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Shipped;
import io.skim.spark.internal.storage.Storage;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.spark.SparkContext;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.WholeStageCodegenExec;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.execution.datasources.parquet.ParquetUtils;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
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
  private final @Nullable ColumnsChangedException outdated;
  private final ScanOptions options;
  private final List<String> name;
  private final @Nullable Buckets buckets;
  private final boolean bucketTasks;
  private @Nullable Storage storage;

  public ScannedTable(HadoopFsRelation relation, StorageSource storageSource) {
    this.relation = relation;
    this.storageSource = storageSource;
    this.given = new CaseInsensitiveStringMap(Scala.javaMap(relation.options()));
    Listing files;
    ColumnsChangedException failure = null;
    try {
      files = Listing.of(relation.location());
    } catch (ColumnsChangedException e) {
      // A write plans each cached frame of its path again, and must not fail after its commit.
      files = Listing.empty();
      failure = e;
    }
    this.listing = files;
    this.outdated = failure;
    this.options = options(new Settings(SQLConf.get(), given));
    this.name = List.of();
    Buckets declared = Buckets.of(relation, SQLConf.get());
    this.buckets = declared != null && declared.fit(listing) ? declared : null;
    this.bucketTasks = buckets != null;
  }

  private ScannedTable(ScannedTable other, List<String> name, boolean bucketTasks) {
    this.relation = other.relation;
    this.storageSource = other.storageSource;
    this.given = other.given;
    this.listing = other.listing;
    this.outdated = other.outdated;
    this.options = other.options;
    this.name = name;
    this.buckets = other.buckets;
    this.bucketTasks = bucketTasks;
  }

  /** This table, which advice is to call by the parts of a name. */
  public ScannedTable named(List<String> parts) {
    return new ScannedTable(this, parts, bucketTasks);
  }

  /** Fails if the files no longer have the table's columns. Its listing is then empty. */
  public void checkColumns() {
    if (outdated != null) {
      throw outdated;
    }
  }

  /** The buckets that a scan may make its tasks of, or null. */
  @Nullable Buckets taskBuckets() {
    return bucketTasks ? buckets : null;
  }

  ScannedTable withoutBucketTasks() {
    return new ScannedTable(this, name, false);
  }

  /** What words the advice for this table. */
  public Adviser adviser() {
    return new Adviser(relation, name, given, conf());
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
    return plan(spec, false);
  }

  ScanPlan plan(ScanSpec spec, boolean byBucket) {
    ScanPlan plan = planner().plan(spec, byBucket);
    if (plan.sampleSchema() != null) {
      listing.noteSchema(plan.sampleSchema());
    }
    return plan;
  }

  private ScanPlanner planner() {
    checkColumns();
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
    return new ScanPlanner(
        listing, options(options.settings()), facts(), limits, buckets, this::run);
  }

  /** Reads some columns of a few files, for a report. Null stands for one with too few values. */
  public List<@Nullable ValueSample> sample(List<List<String>> paths) {
    List<StructField> needed =
        paths.stream()
            .map(path -> path.get(0))
            .distinct()
            .map(relation.dataSchema()::apply)
            .toList();
    return planner().sample(ReadSchema.of(relation, needed), paths);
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
    ScanDescription description = new ScanDescription(listing, options, spec, adviser(), plan);
    Map<String, String> entries =
        description.entries(description.account(location(), withOwn(remarks)));
    entries.replaceAll((entry, text) -> redacted(text));
    entries.computeIfPresent(
        "Location",
        (entry, text) -> StringUtils.abbreviate(text, conf().maxMetadataStringLength()));
    return entries;
  }

  /** The part of that which tells what a scan did, and why. */
  Account account(ScanSpec spec, ScanPlan.@Nullable Report plan, List<String> remarks) {
    Account whole =
        new ScanDescription(listing, options, spec, adviser(), plan)
            .account(location(), withOwn(remarks));
    Advice advice = whole.advice();
    return new Account(
        redacted(whole.location()),
        whole.counts(),
        whole.index() == null ? null : redacted(whole.index()),
        whole.notes().stream().map(this::redacted).toList(),
        advice == null
            ? null
            : new Advice(
                redacted(advice.words()),
                advice.statements().stream().map(this::redacted).toList()));
  }

  private List<String> withOwn(List<String> remarks) {
    if (buckets != null || Buckets.of(relation, conf()) == null) {
      return remarks;
    }
    String note = "its buckets are not used: a file is not named as one of them";
    return Stream.concat(remarks.stream(), Stream.of(note)).toList();
  }

  private String location() {
    return Storage.describe(Scala.list(relation.location().rootPaths()));
  }

  private String redacted(String text) {
    return Utils.redact(conf().stringRedactionPattern(), text);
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
            && Objects.equals(buckets, that.buckets)
            && bucketTasks == that.bucketTasks
            && relation.dataSchema().equals(that.relation.dataSchema())
            && relation.partitionSchema().equals(that.relation.partitionSchema()));
  }

  @Override
  public int hashCode() {
    return Objects.hash(listing, given);
  }
}
