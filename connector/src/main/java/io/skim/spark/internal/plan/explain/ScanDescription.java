package io.skim.spark.internal.plan.explain;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileSchema;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.StoredType;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.compute.aggregate.PartialAggregate;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.facts.index.IndexPlaces;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.plan.Aggregation;
import io.skim.spark.internal.plan.Counts;
import io.skim.spark.internal.plan.RowLimit;
import io.skim.spark.internal.plan.ScanOptions;
import io.skim.spark.internal.plan.ScanPlan;
import io.skim.spark.internal.plan.ScanSpec;
import io.skim.spark.internal.plan.ScanWork;
import io.skim.spark.internal.plan.Texts;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.TimestampType;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;

/** What EXPLAIN and the Spark UI say of a scan. Saying it opens no file. */
public final class ScanDescription {
  /** A table of one file that is no larger than this gets no advice to read less. */
  private static final long SMALL_TABLE_BYTES = 32 << 20;

  /** The rules give a scan their remarks as one text. */
  private static final Pattern BEFORE_JOIN = Pattern.compile(", (?=the join on )");

  private final Listing listing;
  private final ScanOptions options;
  private final ScanSpec spec;
  private final ReadSchema schema;
  private final Adviser adviser;
  private final FilterKinds filters;
  private final ScanPlan.@Nullable Report plan;

  // Before a run, what filters on partition columns leave. Null if there are none, or they fail.
  private final @Nullable Map<Metric, Long> counts;

  /**
   * Describes a scan.
   *
   * @param plan the report of its plan, once it has run
   */
  public ScanDescription(
      Listing listing,
      ScanOptions options,
      ScanSpec spec,
      Adviser adviser,
      ScanPlan.@Nullable Report plan) {
    this.listing = listing;
    this.options = options;
    this.spec = spec;
    this.schema = spec.schema();
    this.adviser = adviser;
    this.filters = FilterKinds.of(spec, options.columns(schema));
    this.plan = plan;
    this.counts = plan != null ? plan.counts() : atMost(listing, schema, filters.partition());
  }

  private static @Nullable Map<Metric, Long> atMost(
      Listing listing, ReadSchema schema, List<Expression> partitionFilters) {
    try {
      return partitionFilters.isEmpty() ? null : Counts.of(listing, schema, partitionFilters);
    } catch (Exception raisedWhenTheScanRuns) {
      return null;
    }
  }

  /**
   * What the scan did, and why it did not save more.
   *
   * @param remarks the notes of the rules that planned it
   */
  public Account account(String location, List<String> remarks) {
    Map<Boolean, List<String>> ofJoins =
        remarks.stream()
            .flatMap(BEFORE_JOIN::splitAsStream)
            .collect(Collectors.partitioningBy(note -> note.startsWith("the join on ")));
    long kept = counts == null ? listing.bytes() : counts.getOrDefault(Metric.BYTES_KEPT, 0L);
    boolean divisible = listing.files() > 1 || listing.bytes() > SMALL_TABLE_BYTES;
    boolean usesRows = !schema.data().isEmpty();
    Diagnosis diagnosis = new Diagnosis(spec, options.settings(), filters, adviser, plan);
    diagnosis.examine(
        divisible && usesRows && 2 * kept > listing.bytes(),
        int96Columns(),
        ofJoins.getOrDefault(true, List.of()));
    List<String> notes = new ArrayList<>(diagnosis.notes());
    notes.addAll(plan == null ? List.of() : plan.notes());
    notes.addAll(ofJoins.getOrDefault(false, List.of()));
    return new Account(
        location, plan == null ? Map.of() : plan.counts(), index(), notes, diagnosis.advice());
  }

  /** The entries, by name. */
  public Map<String, String> entries(Account account) {
    Map<String, String> entries = new LinkedHashMap<>();
    entries.put("Location", account.location());
    entries.put("PartitionFilters", expressions(filters.partition()));
    entries.put("PushedFilters", expressions(filters.pushed()));
    if (!filters.runtime().isEmpty()) {
      entries.put("RuntimeFilters", expressions(filters.runtime()));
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
    entries.put("Kept", kept());
    if (account.counts().getOrDefault(Metric.SPLITS_READ, 0L) > 0) {
      entries.put(
          "Read", Utils.bytesToString(account.counts().getOrDefault(Metric.BYTES_READ, 0L)));
    }
    if (plan != null && aggregation != null) {
      entries.put(
          "AnsweredFromFooters", plan.counts().get(Metric.ROW_GROUPS_ANSWERED) + " row groups");
    }
    if (account.index() != null) {
      entries.put("Index", account.index());
    }
    if (!account.notes().isEmpty()) {
      entries.put("Notes", Texts.list(account.notes(), note -> note));
    }
    if (account.advice() != null) {
      entries.put("Advice", account.advice().toString());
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

  private String kept() {
    if (counts == null) {
      return "decided at run time, of %d partitions, %d files, %s"
          .formatted(listing.partitions(), listing.files(), Utils.bytesToString(listing.bytes()));
    }
    long groups = counts.getOrDefault(Metric.ROW_GROUPS_KEPT, 0L);
    long judged = counts.getOrDefault(Metric.ROW_GROUPS_TOTAL, 0L);
    String rowGroups =
        switch (plan == null || judged == 0 ? ScanPlan.Judged.FEWER : plan.judged()) {
          case ALL_FILES -> groups + " of " + judged + " row groups, ";
          case KEPT_FILES -> groups + " row groups, ";
          case FEWER -> "";
        };
    return "%s%d of %d partitions, %d of %d files, %s%s of %s in all columns"
        .formatted(
            plan == null ? "at most " : "",
            counts.get(Metric.PARTITIONS_KEPT),
            counts.get(Metric.PARTITIONS_TOTAL),
            counts.get(Metric.FILES_KEPT),
            counts.get(Metric.FILES_TOTAL),
            rowGroups,
            Utils.bytesToString(counts.getOrDefault(Metric.BYTES_KEPT, 0L)),
            Utils.bytesToString(counts.getOrDefault(Metric.BYTES_TOTAL, 0L)));
  }

  /** Before a run this is what the load, or the latest query or ANALYZE, saw. */
  private @Nullable String index() {
    Facts.Coverage used = plan == null ? null : plan.index();
    if (used != null) {
      return (used.lacking() == 0 ? "used for " : "out of date, used for ")
          + (used.files() - used.lacking())
          + " of "
          + used.files()
          + " files";
    }
    boolean asksFooters =
        plan != null
            ? plan.counts().containsKey(Metric.FOOTERS_FETCHED)
            : spec.aggregation() != null || !filters.selective().isEmpty();
    if (!asksFooters) {
      return null;
    } else if (!options.settings().isOn(Setting.INDEX)) {
      return "not used, as " + Setting.INDEX.key() + " is false";
    }
    IndexPlaces places = adviser.places();
    if (places.isEmpty()) {
      return "none in sight, as the session has no "
          + Setting.INDEX_LOCATION.key()
          + " and no SkimCatalog";
    }
    Boolean seen = places.lastSeen();
    return seen == null ? null : seen ? "found" : "none in " + places;
  }

  /** The INT96 columns whose bounds the scan could use, unless an index has them. */
  private List<List<String>> int96Columns() {
    FileSchema stored = listing.sampleSchema();
    if (stored == null) {
      return List.of();
    }
    ScanColumns columns = options.columns(schema);
    List<Expression> bounded = new ArrayList<>(filters.selective());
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
    List<List<String>> paths = new ArrayList<>();
    for (ScanColumn column : columns.list()) {
      if (column instanceof ScanColumn.Data data) {
        int leaf = stored.find(data.request());
        if (leaf >= 0 && stored.leaves().get(leaf).type().physical() == StoredType.Physical.INT96) {
          paths.add(data.request().path().stream().map(ColumnRequest.Step::name).toList());
        }
      }
    }
    boolean measured =
        !paths.isEmpty()
            && options.settings().isOn(Setting.INDEX)
            && Boolean.TRUE.equals(adviser.places().lastSeen());
    return measured ? List.of() : paths;
  }
}
