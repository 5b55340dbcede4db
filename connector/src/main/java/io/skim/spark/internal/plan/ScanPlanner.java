package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Verdict;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Spark42;
import io.skim.spark.internal.bridge.Trees;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.ScanFilter;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.read.ReducingReaderFactory;
import io.skim.spark.internal.read.SkimPartition;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.execution.ScalarSubquery;
import org.jspecify.annotations.Nullable;

/**
 * Plans one run of a scan: prunes partitions, fetches the footers that can pay, judges row groups,
 * and packs what is left into tasks. It keeps nothing between runs.
 */
public final class ScanPlanner {
  /** How many footers show whether fetching the rest would pay. */
  private static final int SAMPLE = 16;

  /** A larger limit is left to Spark, as its keys would be held on the driver. */
  private static final int MAX_PROBED_LIMIT = 10_000;

  private final ScanRequest request;
  private final Listing listing;
  private final Settings settings;
  private final ScanColumns columns;
  private final List<Expression> partitionFilters = new ArrayList<>();
  private final List<Expression> rowFilters = new ArrayList<>();
  private final Predicate predicate;
  private final LayoutPruner layout;
  private final @Nullable FooterAggregator aggregator;
  private final @Nullable Expression sortKey;
  private final @Nullable TopRows top;
  private final Map<Metric, Long> counts = new EnumMap<>(Metric.class);
  private final List<String> notes = new ArrayList<>();

  private ScanPlanner(ScanRequest request, List<Expression> filters) {
    this.request = request;
    this.listing = request.source().listing();
    this.settings = request.source().settings();
    this.columns = new ScanColumns(request.source(), request.schema());
    this.layout = new LayoutPruner(request, filters);
    for (Expression filter : filters) {
      boolean exact = Reach.of(filter, request.schema()) == Reach.PARTITION;
      (exact ? partitionFilters : rowFilters).add(filter);
    }
    Predicate known =
        new Translator(columns, settings.count(Setting.MAX_RANGES)).translate(rowFilters);
    this.predicate =
        request.hasOtherFilters() ? Predicate.and(List.of(known, Constant.OPAQUE)) : known;

    Aggregation aggregation = request.aggregation();
    this.aggregator =
        aggregation == null ? null : new FooterAggregator(request, aggregation, columns);
    RowLimit limit = request.limit();
    RowLimit.Order order = limit == null ? null : limit.order();
    this.sortKey = order == null ? null : request.schema().reference(order.path());
    int sortColumn =
        sortKey != null && Keys.isOrdered(sortKey.dataType())
            ? columns.number(sortKey)
            : ScanColumns.NONE;
    this.top =
        limit == null || order == null || sortColumn == ScanColumns.NONE
            ? null
            : new TopRows(limit.rows(), order, sortColumn);
  }

  /**
   * Plans a scan.
   *
   * @param filters bound to the request's schema, with their subqueries run. Those on partition
   *     columns alone are applied exactly; rows that fail the others may still be read.
   */
  public static ScanPlan plan(ScanRequest request, List<Expression> filters) {
    return new ScanPlanner(request, filters).plan();
  }

  private ScanPlan plan() {
    int[] files =
        layout.prune(PartitionPruner.files(request, partitionFilters), predicate, columns, notes);
    RowGroups groups = new RowGroups(request, columns, files, new Footer[files.length], predicate);
    if (canUseFooters()) {
      groups = withFooters(groups.kept().map(slot -> files[slot]).toArray());
    }
    count(Metric.ROW_GROUPS_TOTAL, known(groups, IntStream.range(0, groups.size())));

    List<InternalRow> partials = List.of();
    Predicate forTasks = predicate;
    if (aggregator != null) {
      FooterAggregator.Outcome outcome = aggregator.answer(groups);
      partials = outcome.partials();
      count(Metric.ROW_GROUPS_ANSWERED, outcome.answered());
      outcome.reasons().forEach((why, many) -> notes.add(many + " scanned because " + why));
    } else if (top != null) {
      forTasks =
          Predicate.and(List.of(predicate, top.prune(groups, canProbe() ? this::probe : null)));
    } else {
      keepEnoughForLimit(groups);
    }
    SplitPacker packer =
        new SplitPacker(
            request, groups, groups::isKept, new ScanFilter(forTasks, columns.list()), layout);
    countKept(groups, packer);
    return new ScanPlan(packer.pack(), partials, counts, notes);
  }

  private boolean canUseFooters() {
    boolean onStoredColumns =
        predicate.leaves().stream()
            .anyMatch(leaf -> !(columns.get(leaf.column()) instanceof ScanColumn.FileValue));
    boolean byRowCounts = plainLimit() >= 0 || request.schema().data().isEmpty();
    return settings.isOn(Setting.STATISTICS)
        && ((onStoredColumns && predicate.canSkip())
            || ((aggregator != null || top != null || byRowCounts)
                && !request.source().ignoresBadFiles()));
  }

  /** Judges the files, with as many of their footers as are worth fetching. */
  private RowGroups withFooters(int[] files) {
    FooterLoader loader = new FooterLoader(request, columns, predicate, files);
    RowGroups groups = firstFilesIfEnough(loader, files);
    if (groups == null && loader.missing() > settings.count(Setting.MAX_PLAN_FOOTERS)) {
      notes.add("footers are left to tasks, being more than " + Setting.MAX_PLAN_FOOTERS.key());
      groups = loader.atHand();
    }
    if (groups == null && loader.missing() > SAMPLE && files.length > 2 * SAMPLE) {
      // Spread over all the files, so that the same query takes the same sample again.
      long last = files.length - 1L;
      RowGroups sample =
          loader.fetch(
              IntStream.range(0, SAMPLE).map(i -> (int) (i * last / (SAMPLE - 1))).toArray());
      if (isEnoughForLimit(sample)) {
        groups = onlyOrAmongAll(sample, loader);
      } else if (!savesWork(sample)) {
        notes.add("footers are left to tasks, as a sample of " + SAMPLE + " saved no work");
        groups = loader.atHand();
      }
    }
    groups = groups == null ? loader.fetchAll() : groups;
    count(Metric.FOOTERS_FETCHED, loader.fetched());
    Footer any = groups.slots() == 0 ? null : groups.footer(0);
    if (any != null) {
      listing.noteSchema(any.schema());
    }
    return groups;
  }

  /** For a plain limit, as few files as hold enough rows, in the order that Spark reads them. */
  private @Nullable RowGroups firstFilesIfEnough(FooterLoader loader, int[] files) {
    if (plainLimit() < 0) {
      return null;
    }
    int[] largestFirst =
        IntStream.range(0, files.length)
            .boxed()
            .sorted(Comparator.comparingLong(slot -> -listing.file(files[slot]).length()))
            .mapToInt(Integer::intValue)
            .toArray();
    long taken = 1;
    while (taken < files.length) {
      RowGroups first = loader.fetch(Arrays.copyOf(largestFirst, (int) taken));
      if (isEnoughForLimit(first)) {
        return onlyOrAmongAll(first, loader);
      }
      if (!predicate.equals(Constant.ALWAYS) && first.with(Verdict.ALL).count() < first.size()) {
        return null;
      }
      // As many files as would do if the next are like these, and no more than four times these.
      long rows = Math.max(first.with(Verdict.ALL).mapToLong(first::rows).sum(), 1);
      taken = Math.min(4 * taken, Math.max(taken + 1, (plainLimit() * taken + rows - 1) / rows));
    }
    return null;
  }

  /** The files that are enough for the limit. Unless it is certain, the others stay unfetched. */
  private RowGroups onlyOrAmongAll(RowGroups enough, FooterLoader loader) {
    return Objects.requireNonNull(request.limit()).certain() ? enough : loader.atHand();
  }

  private boolean savesWork(RowGroups sample) {
    if (aggregator != null) {
      aggregator.answer(sample);
    }
    return sample.kept().count() < sample.size()
        || (top != null && top.hasBounds(sample))
        || (request.schema().data().isEmpty() && known(sample, sample.kept()) > 0);
  }

  /** The limit if any rows will do, or else -1. */
  private int plainLimit() {
    RowLimit limit = request.limit();
    return limit == null || limit.order() != null ? -1 : limit.rows();
  }

  private boolean isEnoughForLimit(RowGroups groups) {
    return plainLimit() >= 0
        && groups.with(Verdict.ALL).mapToLong(groups::rows).sum() >= plainLimit();
  }

  private void keepEnoughForLimit(RowGroups groups) {
    if (!isEnoughForLimit(groups) || !Objects.requireNonNull(request.limit()).certain()) {
      return;
    }
    long rows = 0;
    for (int group = 0; group < groups.size(); group++) {
      if (rows < plainLimit() && groups.verdict(group) == Verdict.ALL) {
        rows += groups.rows(group);
      } else {
        groups.drop(group);
      }
    }
  }

  /** Rows that a probe finds prove nothing if a later read may pass over their file. */
  private boolean canProbe() {
    return !request.hasOtherFilters()
        && !request.source().ignoresBadFiles()
        && Objects.requireNonNull(request.limit()).rows() <= MAX_PROBED_LIMIT
        && !Expressions.hasSubquery(rowFilter());
  }

  /** All the filters on rows, with each scalar subquery replaced by its value. */
  private Expression rowFilter() {
    return Trees.up(
        rowFilters.isEmpty() ? Literal.TrueLiteral() : Expressions.and(rowFilters),
        node ->
            node instanceof ScalarSubquery
                ? new Literal(node.eval(InternalRow.empty()), node.dataType())
                : node);
  }

  private List<@Nullable Key> probe(RowGroups groups, BitSet chosen) {
    RowLimit limit = Objects.requireNonNull(request.limit());
    RowLimit.Order order = Objects.requireNonNull(limit.order());
    List<SkimPartition> tasks =
        new SplitPacker(
                request, groups, chosen::get, new ScanFilter(predicate, columns.list()), layout)
            .pack();
    TopKeysReducer reducer =
        new TopKeysReducer(
            rowFilter(),
            Objects.requireNonNull(sortKey),
            limit.rows(),
            order.ascending(),
            order.nullsFirst());
    List<@Nullable Key> keys = new ArrayList<>();
    Spark42.scan(
            request.source().session().sparkContext(),
            tasks,
            new ReducingReaderFactory(reducer),
            false,
            Map.of())
        .toJavaRDD()
        .collect()
        .forEach(row -> keys.add(TopKeysReducer.fromRow(row)));
    notes.add("read " + chosen.cardinality() + " of the most promising row groups first");
    return keys;
  }

  private void countKept(RowGroups groups, SplitPacker packer) {
    int[] slots = groups.kept().map(groups::slotOf).distinct().toArray();
    counts.putAll(
        ScanDescription.totals(listing, Arrays.stream(slots).map(groups::file).toArray()));
    count(Metric.BYTES_KEPT, Arrays.stream(slots).mapToLong(packer::bytes).sum());
    count(Metric.ROW_GROUPS_KEPT, known(groups, groups.kept()));
  }

  private static long known(RowGroups groups, IntStream among) {
    return among.filter(group -> groups.rows(group) >= 0).count();
  }

  private void count(Metric metric, long value) {
    counts.put(metric, value);
  }
}
