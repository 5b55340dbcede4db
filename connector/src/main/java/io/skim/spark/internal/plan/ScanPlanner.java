package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.ScanColumn;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.read.Metric;
import io.skim.spark.internal.read.ReducingReaderFactory;
import io.skim.spark.internal.read.RowWork;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * Plans one run of a scan: translate, prune, answer, pack. It keeps nothing between runs, and
 * reaches files and Spark only through what it is given.
 *
 * @param buckets null if the table has none
 * @param jobs runs a job that reads some row groups, and gives what a reducer makes of each task
 */
public record ScanPlanner(
    Listing listing,
    ScanOptions options,
    Facts facts,
    SplitPacker.Limits limits,
    @Nullable Buckets buckets,
    BiFunction<ScanPlan.Reading, ReducingReaderFactory.Reducer, List<InternalRow>> jobs) {
  private static final int SAMPLE_FILES = 4;

  /**
   * Plans a scan whose filters' subqueries have run.
   *
   * @param byBucket whether to make one task of each bucket, in their order
   */
  public ScanPlan plan(ScanSpec spec, boolean byBucket) {
    Settings settings = options.settings();
    ScanColumns columns = options.columns(spec.schema());
    Predicate known =
        new Translator(columns, settings.count(Setting.MAX_RANGES)).translate(spec.filters(false));
    Predicate predicate =
        spec.hasOtherFilters() ? Predicate.and(List.of(known, Constant.OPAQUE)) : known;
    LayoutPruner layout = new LayoutPruner(listing, options, spec);
    SplitPacker packer = new SplitPacker(listing, limits, columns, layout);
    RowPlanner rows = new RowPlanner(spec, options, columns);
    Shortcut shortcut = shortcut(spec, columns, predicate, packer, rows.filtering());

    List<String> notes = new ArrayList<>();
    Map<Metric, Long> counts = new EnumMap<>(Metric.class);
    GroupJudge judge = new GroupJudge(listing, columns, predicate, options.ignoresBadFiles());
    int[] inPartitions = PartitionPruner.files(listing, spec.schema(), spec.filters(true));
    int[] inBuckets = buckets == null ? inPartitions : buckets.prune(listing, inPartitions, spec);
    int[] files = layout.prune(inBuckets, predicate, columns, notes);
    Candidates candidates = judge.byListing(files);
    boolean countsRows = spec.schema().data().isEmpty();
    Facts.View view = null;
    if (canUseFooters(predicate, columns, countsRows || !shortcut.equals(Shortcut.NONE))) {
      FooterLoader loader =
          judge.loader(facts, candidates.kept().map(slot -> files[slot]).toArray());
      Candidates few =
          shortcut instanceof FirstRows first
              ? loader.fewestFor(first, listing, !predicate.equals(Constant.ALWAYS))
              : null;
      candidates =
          few != null
              ? few
              : loader.load(shortcut, countsRows, settings.count(Setting.MAX_PLAN_FOOTERS), notes);
      view = loader.facts();
      counts.put(Metric.FOOTERS_FETCHED, (long) loader.fetched());
    }

    Shortcut.Outcome outcome = shortcut.take(candidates);
    notes.addAll(outcome.notes());
    if (spec.aggregation() != null) {
      counts.put(Metric.ROW_GROUPS_ANSWERED, outcome.answered());
    }

    counts.putAll(Counts.of(listing, candidates));
    candidates.dropFiles(spec.work().handedOver());
    Predicate forTasks = Predicate.and(List.of(predicate, outcome.cutoff()));
    Footer any = candidates.groups().slots() == 0 ? null : candidates.groups().footer(0);
    ScanPlan.Reading reading =
        (byBucket ? packer.byBucket(Objects.requireNonNull(buckets)) : packer)
            .pack(candidates, candidates::isKept, forTasks, rows.whole());
    long offered = Arrays.stream(inPartitions).mapToLong(file -> listing.file(file).length()).sum();
    boolean keepsMost = 2 * counts.getOrDefault(Metric.BYTES_KEPT, 0L) > offered;
    return new ScanPlan(
        reading,
        outcome.partials(),
        new ScanPlan.Report(
            counts,
            Counts.judged(listing, candidates),
            reading.tasks().stream().mapToInt(task -> task.splits().size()).sum(),
            view == null ? null : view.coverage(),
            view != null && keepsMost
                ? Obstacle.of(predicate, candidates, columns, view)
                : List.of(),
            notes),
        any == null ? null : any.schema());
  }

  /** Reads some columns of a few files, and gives each one's sample, or null if there is none. */
  public List<@Nullable ValueSample> sample(ReadSchema schema, List<List<String>> paths) {
    ScanColumns columns = options.columns(schema);
    LayoutPruner layout = new LayoutPruner(listing, options, ScanSpec.of(schema));
    int size = Math.min(listing.files(), SAMPLE_FILES);
    int[] spread =
        IntStream.range(0, size).map(i -> (int) ((long) i * listing.files() / size)).toArray();
    Candidates files =
        new GroupJudge(listing, columns, Constant.ALWAYS, false)
            .byListing(layout.prune(spread, Constant.ALWAYS, columns, new ArrayList<>()));
    List<InternalRow> hashes =
        jobs.apply(
            new SplitPacker(listing, SplitPacker.WHOLE_FILES, columns, layout)
                .pack(files, files::isKept, Constant.ALWAYS, RowWork.of(List.of())),
            new ValueSample.Hashing(
                paths.stream()
                    .map(path -> Objects.requireNonNull(schema.reference(path)))
                    .toList()));
    List<@Nullable ValueSample> samples = new ArrayList<>();
    paths.forEach(path -> samples.add(ValueSample.of(hashes, samples.size())));
    return samples;
  }

  private Shortcut shortcut(
      ScanSpec spec,
      ScanColumns columns,
      Predicate predicate,
      SplitPacker packer,
      RowWork filtering) {
    RowLimit limit = spec.limit();
    if (spec.aggregation() != null) {
      return new FooterAggregator(listing, spec.aggregation(), columns);
    } else if (limit == null || limit.order() == null) {
      return limit == null ? Shortcut.NONE : new FirstRows(limit);
    }
    Expression key = spec.schema().reference(limit.order().path());
    int column =
        key != null && Keys.isOrdered(key.dataType()) ? columns.number(key) : ScanColumns.NONE;
    if (key == null || column == ScanColumns.NONE) {
      return Shortcut.NONE;
    }
    // Rows that a first look finds prove nothing if the scan itself may pass over their file.
    TopKeysReducer reducer =
        options.ignoresBadFiles()
            ? null
            : TopKeysReducer.of(spec, key, limit.rows(), limit.order());
    return new TopRows(
        limit.rows(),
        limit.order(),
        column,
        reducer == null
            ? null
            : (candidates, chosen) ->
                jobs.apply(packer.pack(candidates, chosen::get, predicate, filtering), reducer));
  }

  /** Footers skip by their bounds, and answer only if the rows that they count will be there. */
  private boolean canUseFooters(Predicate predicate, ScanColumns columns, boolean canAnswer) {
    Predicate bounded =
        predicate.map(
            leaf ->
                columns.get(leaf.column()) instanceof ScanColumn.TextTest ? Constant.OPAQUE : leaf);
    boolean onStoredColumns =
        bounded.leaves().stream()
            .anyMatch(leaf -> !(columns.get(leaf.column()) instanceof ScanColumn.FileValue));
    return options.settings().isOn(Setting.STATISTICS)
        && ((onStoredColumns && bounded.canSkip()) || (canAnswer && !options.ignoresBadFiles()));
  }
}
