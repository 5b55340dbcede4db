package io.skim.spark.internal.scan;

import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.V2Expressions;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Partials;
import io.skim.spark.internal.plan.ScanPlan;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.plan.explain.Account;
import io.skim.spark.internal.plan.explain.ScanDescription;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.read.ReducingReaderFactory;
import io.skim.spark.internal.read.SkimReaderFactory;
import io.skim.spark.internal.settings.Setting;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.connector.metric.CustomMetric;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.connector.read.SupportsRuntimeV2Filtering;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A scan as DataSourceV2 drives it. Two are equal if they give the same rows. */
public class SkimScan implements Batch, SupportsReportStatistics, SupportsRuntimeV2Filtering {
  /** What Spark adds to the size of each row in its estimates. */
  private static final int ROW_OVERHEAD = 8;

  private final ScannedTable table;
  private final ScanSpec spec;

  // Spark puts one scan in several plan nodes. Each calls filter() and then plans on one thread,
  // so run-time filters are handed over on that thread, and used once.
  @SuppressWarnings("ThreadLocalUsage")
  private final ThreadLocal<List<Expression>> runtimeFilters =
      ThreadLocal.withInitial(ArrayList::new);

  private volatile ScanPlan.@Nullable Report latest;

  public SkimScan(ScannedTable table, ScanSpec spec) {
    this.table = table;
    this.spec = spec;
  }

  public final ScannedTable table() {
    return table;
  }

  public final ScanSpec spec() {
    return spec;
  }

  @Override
  public StructType readSchema() {
    StructType columns = spec.schema().all();
    Aggregation aggregation = spec.aggregation();
    if (aggregation == null) {
      return columns;
    }
    StructType partials = new StructType();
    for (DataType type : aggregation.types()) {
      int at = partials.size();
      String name =
          at < aggregation.groups().size()
              ? columns.fields()[((BoundReference) aggregation.groups().get(at)).ordinal()].name()
              : "aggregate " + at;
      partials = partials.add(name, type);
    }
    return partials;
  }

  @Override
  public NamedReference[] filterAttributes() {
    StructType partitions = spec.schema().partitions();
    boolean offersData = spec.aggregation() == null && offersDataColumns();
    return Arrays.stream(readSchema().fields())
        .filter(
            field ->
                partitions.getFieldIndex(field.name()).isDefined()
                    || (offersData && Keys.isOrdered(field.dataType())))
        .map(field -> FieldReference.column(field.name()))
        .toArray(NamedReference[]::new);
  }

  /**
   * Spark prunes one side of a join, and adds no bloom filter to a side that it prunes. So a table
   * that could be the broadcast side, or could get a bloom filter, must not ask for more.
   */
  protected boolean offersDataColumns() {
    SQLConf conf = table.conf();
    long size = estimateStatistics().sizeInBytes().orElseThrow();
    boolean getsBloomFilter =
        conf.runtimeFilterBloomFilterEnabled()
            && size
                >= (Long)
                    conf.getConf(
                        SQLConf.RUNTIME_BLOOM_FILTER_APPLICATION_SIDE_SCAN_SIZE_THRESHOLD());
    return table.options().settings().isOn(Setting.JOIN_KEYS)
        && size > conf.autoBroadcastJoinThreshold()
        && !getsBloomFilter;
  }

  @Override
  public void filter(Predicate[] predicates) {
    // Which rows a limit keeps must not depend on what is above it.
    for (Predicate predicate : spec.limit() == null ? predicates : new Predicate[0]) {
      Expression filter = V2Expressions.bind(predicate, spec.schema());
      if (filter != null) {
        runtimeFilters.get().add(new DynamicPruningExpression(filter));
      }
    }
  }

  /** The size that Spark would estimate for the same columns from its own reader. */
  @Override
  public Statistics estimateStatistics() {

    StructType read = spec.schema().all();
    long wholeRow = (long) ROW_OVERHEAD + spec.schema().metadataFields().defaultSize();
    for (StructField field : table.relation().schema().fields()) {
      boolean isRead = read.getFieldIndex(field.name()).isDefined();
      wholeRow += (isRead ? read.apply(field.name()) : field).dataType().defaultSize();
    }
    double share = (double) (ROW_OVERHEAD + read.defaultSize()) / wholeRow;
    return new Size(
        OptionalLong.of((long) (table.relation().sizeInBytes() * share)), OptionalLong.empty());
  }

  /** An estimate of a scan's size. */
  record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

  @Override
  public Batch toBatch() {
    return this;
  }

  /** A fixed answer keeps Spark from planning partitions before run-time filters are known. */
  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return isColumnar() ? ColumnarSupportMode.SUPPORTED : ColumnarSupportMode.UNSUPPORTED;
  }

  private boolean isColumnar() {
    return spec.aggregation() == null && table.isColumnar(spec.schema());
  }

  @Override
  public InputPartition[] planInputPartitions() {
    ScanSpec whole = spec.where(runtimeFilters.get());
    runtimeFilters.remove();
    ScanPlan plan = table.plan(whole);
    latest = plan.report();
    List<InputPartition> partitions = new ArrayList<>(table.partitions(plan.reading()));
    if (!plan.partials().isEmpty()) {
      partitions.add(new ReducingReaderFactory.KnownRows(plan.partials()));
    }
    return partitions.toArray(InputPartition[]::new);
  }

  @Override
  public PartitionReaderFactory createReaderFactory() {
    Aggregation aggregation = spec.aggregation();
    return aggregation == null
        ? new SkimReaderFactory(isColumnar())
        : new ReducingReaderFactory(new Aggregating(aggregation));
  }

  /** Aggregates the row groups that footers left. */
  private record Aggregating(Aggregation aggregation) implements ReducingReaderFactory.Reducer {
    @Override
    public List<InternalRow> reduce(PartitionReader<InternalRow> rows) throws IOException {
      Partials partials = new Partials(aggregation);
      while (rows.next()) {
        partials.accumulate(rows.get());
      }
      return partials.rows();
    }
  }

  @Override
  public CustomMetric[] supportedCustomMetrics() {
    return Metric.declared();
  }

  @Override
  public CustomTaskMetric[] reportDriverMetrics() {
    ScanPlan.Report report = latest;
    return Metric.report(report == null ? Map.of() : report.counts());
  }

  @Override
  public String description() {
    return "SkimScan " + ScanDescription.line(table.describe(spec, latest, List.of()));
  }

  /** What the scan's latest run did, given the metrics of its plan node. */
  public Account account(Map<String, SQLMetric> metrics) {
    ScanPlan.Report report = latest;
    return table.account(spec, report == null ? null : report.with(metrics), List.of());
  }

  /** Whatever else a subclass is told apart by. */
  protected List<Object> identity() {
    return List.of(table, spec);
  }

  @Override
  public final boolean equals(@Nullable Object other) {
    return other instanceof SkimScan that && identity().equals(that.identity());
  }

  @Override
  public final int hashCode() {
    return Objects.hashCode(identity());
  }
}
