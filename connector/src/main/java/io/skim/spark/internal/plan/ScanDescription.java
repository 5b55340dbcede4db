package io.skim.spark.internal.plan;

import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.StoredType;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.Metric;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** What EXPLAIN and the Spark UI say of a scan. Saying it opens no file. */
public final class ScanDescription {
  private final Listing listing;
  private final ScanColumns columns;
  private final ScanSpec spec;
  private final ReadSchema schema;
  private final List<Expression> partitionFilters = new ArrayList<>();
  private final List<Expression> dataFilters = new ArrayList<>();
  private final List<Expression> runtimeFilters = new ArrayList<>();

  public ScanDescription(Listing listing, ScanColumns columns, ScanSpec spec) {
    this.listing = listing;
    this.columns = columns;
    this.spec = spec;
    this.schema = spec.schema();
    for (Expression filter : spec.filters()) {
      if (filter instanceof DynamicPruningExpression || Expressions.hasSubquery(filter)) {
        runtimeFilters.add(filter);
      } else if (Trees.any(
          filter, node -> node.children().isEmpty() && !(node instanceof Literal))) {
        (Pushdown.isExact(filter, schema) ? partitionFilters : dataFilters).add(filter);
      }
    }
  }

  /**
   * The entries, by name.
   *
   * @param plan the report of the scan's plan, once it has run
   * @param remarks further notes
   */
  public Map<String, String> entries(ScanPlan.@Nullable Report plan, List<String> remarks) {
    Map<String, String> entries = new LinkedHashMap<>();

    entries.put("PartitionFilters", expressions(partitionFilters));
    entries.put("PushedFilters", expressions(dataFilters));
    if (!runtimeFilters.isEmpty()) {
      entries.put("RuntimeFilters", expressions(runtimeFilters));
    }
    ScanWork work = spec.work();
    if (!work.exact().isEmpty()) {
      entries.put("RowFilters", expressions(work.exact()));
    }
    if (!work.functions().isEmpty()) {
      entries.put("DictionaryFunctions", expressions(work.functions()));
    }
    PartialAggregate partial = work.partial();
    if (partial != null) {
      entries.put("PagePartials", expressions(List.copyOf(partial.functions())));
      entries.put("PageGroupBy", expressions(partial.groups()));
    }
    Aggregation aggregation = spec.aggregation();
    if (aggregation != null) {
      entries.put(
          "PushedAggregation", Texts.list(aggregation.measures(), each -> Texts.of(each, schema)));
      entries.put("PushedGroupBy", expressions(aggregation.groups()));
    }
    if (spec.limit() != null) {
      entries.put("PushedLimit", spec.limit().toString());
    }
    entries.put("ReadSchema", schema.data().catalogString());
    entries.put("Kept", plan == null ? keptAtMost() : kept(plan.counts()));
    if (plan != null && aggregation != null) {
      entries.put(
          "AnsweredFromFooters", plan.counts().get(Metric.ROW_GROUPS_ANSWERED) + " row groups");
    }
    List<String> notes = new ArrayList<>(remarks);
    notes.addAll(plan == null ? List.of() : plan.notes());
    notes.addAll(int96Advice());
    if (!notes.isEmpty()) {
      entries.put("Notes", Texts.list(notes, note -> note));
    }

    return entries;
  }

  /** Some entries on one line. */
  public static String line(Map<String, String> entries) {
    return entries.entrySet().stream()
        .map(entry -> entry.getKey() + ": " + entry.getValue())
        .collect(Collectors.joining(", "));
  }

  private String expressions(List<Expression> expressions) {
    return Texts.list(expressions, expression -> Texts.of(expression, schema));
  }

  private String keptAtMost() {

    Map<Metric, Long> counts;
    try {
      counts =
          partitionFilters.isEmpty()
              ? null
              : Counts.of(listing, PartitionPruner.files(listing, schema, partitionFilters));
    } catch (Exception raisedWhenTheScanRuns) {
      counts = null;
    }
    return counts != null
        ? "at most " + kept(counts)
        : "decided at run time, of %d partitions, %d files, %s"
            .formatted(listing.partitions(), listing.files(), Utils.bytesToString(listing.bytes()));
  }

  private static String kept(Map<Metric, Long> counts) {
    long judged = counts.getOrDefault(Metric.ROW_GROUPS_TOTAL, 0L);
    return "%d of %d partitions, %d of %d files, %s%s of %s"
        .formatted(
            counts.get(Metric.PARTITIONS_KEPT),
            counts.get(Metric.PARTITIONS_TOTAL),
            counts.get(Metric.FILES_KEPT),
            counts.get(Metric.FILES_TOTAL),
            judged == 0
                ? ""
                : counts.get(Metric.ROW_GROUPS_KEPT) + " of " + judged + " row groups, ",
            Utils.bytesToString(counts.getOrDefault(Metric.BYTES_KEPT, 0L)),
            Utils.bytesToString(counts.getOrDefault(Metric.BYTES_TOTAL, 0L)));
  }

  private List<String> int96Advice() {
    FileSchema stored = listing.sampleSchema();
    if (stored == null) {
      return List.of();
    }
    List<Expression> bounded = new ArrayList<>();
    Stream.concat(dataFilters.stream(), runtimeFilters.stream())
        .filter(filter -> !(filter instanceof IsNotNull))
        .forEach(bounded::add);
    if (spec.aggregation() != null) {
      spec.aggregation().measures().stream()
          .filter(measure -> measure.function() != Aggregation.Function.COUNT)
          .forEach(measure -> bounded.add(measure.input()));
    }
    RowLimit.Order order = spec.limit() == null ? null : spec.limit().order();
    Expression sortKey = order == null ? null : schema.reference(order.path());
    if (sortKey != null) {
      bounded.add(sortKey);
    }

    for (Expression expression : bounded) {
      Trees.topmost(
          expression,
          node ->
              node.dataType() instanceof TimestampType && columns.number(node) != ScanColumns.NONE);
    }
    List<String> advice = new ArrayList<>();
    for (ScanColumn column : columns.list()) {
      int leaf = column instanceof ScanColumn.Data data ? stored.find(data.request()) : -1;
      if (leaf >= 0 && stored.leaves().get(leaf).type().physical() == StoredType.Physical.INT96) {
        advice.add(
            String.join(".", stored.leaves().get(leaf).path())
                + " is stored as INT96, for which footers have no bounds: write it with"
                + " spark.sql.parquet.outputTimestampType=TIMESTAMP_MICROS");
      }
    }
    return advice;
  }
}
