package io.skim.spark.internal.read;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.BadFooterException;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.expression.FileMetadata;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.facts.FooterStore;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.storage.FileChangedException;
import io.skim.spark.internal.storage.OpenFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Goes through a split's row groups, and fetches the pages of the rows that may pass. */
final class SplitSource implements Closeable {
  /** Readies a decoder for files of a dialect, and says which of their columns it needs. */
  @FunctionalInterface
  interface Decoder {
    MessageType prepare(FileDialect dialect) throws IOException;
  }

  private record Candidate(int number, long firstRow, long rows) {}

  private final ReadContext context;
  private final FileSplit split;
  private final Predicate predicate;
  private final Deque<Candidate> candidates = new ArrayDeque<>();
  private final Map<Integer, Summaries> summaries = new HashMap<>();
  private boolean started;
  private @Nullable OpenFile file;
  private @Nullable Footer footer;
  private @Nullable ParquetFileReader parquet;

  SplitSource(ReadContext context, FileSplit split) {
    this.context = context;
    this.split = split;
    Predicate whole = context.plan.filter().predicate();
    this.predicate =
        split.fileVerdicts().isEmpty()
            ? whole
            : whole.map(leaf -> settle(leaf, split.fileVerdicts().get(leaf.column())));
  }

  private static Predicate settle(Predicate.Leaf leaf, @Nullable Verdict verdict) {
    return verdict == Verdict.NONE
        ? Constant.NEVER
        : verdict == Verdict.ALL ? Constant.ALWAYS : leaf;
  }

  /** The next rows to decode, or null at the end of the split. */
  @Nullable RowGroupPart next(Decoder decoder) throws IOException {
    if (!started) {
      started = true;
      start();
    }
    while (!candidates.isEmpty()) {
      Candidate candidate = candidates.remove();
      Predicate undecided = undecided(candidate.number());
      RowGroupPart part =
          undecided.equals(Constant.NEVER) ? null : read(candidate, undecided, decoder);
      if (part != null) {
        return part;
      }
      context.count(Metric.ROW_GROUPS_SKIPPED, 1);
    }
    return null;
  }

  private void start() throws IOException {
    FileSplit.Planned planned = split.planned();
    ReadPlan plan = context.plan;
    if (planned != null
        && plan.schema().data().isEmpty()
        && plan.schema().metadataFields().getFieldIndex(FileMetadata.ROW_INDEX).isEmpty()
        && !plan.ignoreCorruptFiles()
        && !plan.ignoreMissingFiles()) {
      candidates.add(new Candidate(0, 0, planned.rows()));
      return;
    }
    file =
        OpenFile.open(context.conf(), split.file(), planned == null ? 0 : planned.footerLength());
    try {
      footer = context.parser.parse(file.tail(), context.selection);
    } catch (BadFooterException e) {
      // parquet-java, which Spark's reader goes by, has the last word on what is readable.
      try {
        parquet();
      } catch (IOException | RuntimeException alike) {
        e.addSuppressed(alike);
        throw e;
      }
    }
    if (planned != null && (footer == null || footer.fingerprint() != planned.fingerprint())) {
      FooterStore.cache().evict(split.file().uri());
      throw new FileChangedException();
    }
    findCandidates(planned);
  }

  private void findCandidates(FileSplit.@Nullable Planned planned) throws IOException {
    Footer own = footer;
    List<BlockMetaData> blocks = own == null ? parquet().getRowGroups() : List.of();
    long firstRow = 0;
    for (int group = 0; group < (own == null ? blocks.size() : own.rowGroups()); group++) {
      long rows = own == null ? blocks.get(group).getRowCount() : own.rows(group);
      boolean mine;
      if (planned != null) {
        mine = planned.rowGroups().contains(group);
      } else {
        long midpoint =
            own == null ? midpoint(blocks, group) : own.midpoint(group, split.file().length());
        mine = midpoint >= split.start() && midpoint < split.start() + split.length();
      }
      if (mine && rows > 0) {
        candidates.add(new Candidate(group, firstRow, rows));
      }
      firstRow += rows;
    }
  }

  /** Encrypted columns hide their offsets, so row groups are taken to be of one size. */
  private long midpoint(List<BlockMetaData> blocks, int group) {
    return (long) ((group + 0.5) / blocks.size() * split.file().length());
  }

  /** The predicate, less the tests that the footer settles for a row group. */
  private Predicate undecided(int group) {
    Footer own = footer;
    if (own == null || !context.isOn(Setting.STATISTICS)) {
      return predicate;
    }
    return predicate.map(
        leaf ->
            settle(
                leaf,
                Verdicts.judge(leaf, group + 1, number -> summaries(own, number)).get(group)));
  }

  private Summaries summaries(Footer own, int number) {
    return summaries.computeIfAbsent(
        number,
        absent -> {
          ScanColumn column = context.plan.filter().columns().get(number);
          Summaries out = new Summaries(column.type().kind(), own.rowGroups());
          context.summaries.of(column).rowGroups(own, out, 0);
          return out;
        });
  }

  private @Nullable RowGroupPart read(Candidate candidate, Predicate undecided, Decoder decoder)
      throws IOException {
    KeySet all = Rows.all(candidate.rows());
    if (context.plan.schema().data().isEmpty()) {
      return new RowGroupPart(all, candidate.firstRow(), null);
    }
    FileDialect dialect = FileDialect.of(parquet().getFileMetaData(), context);
    RowGroup group = new RowGroup(parquet(), dialect, candidate.number(), decoder.prepare(dialect));
    KeySet rows = undecided.canSkip() ? narrow(group, undecided, all) : all;
    return rows.isEmpty()
        ? null
        : new RowGroupPart(rows, candidate.firstRow(), group.read(group.scanned(), rows));
  }

  private KeySet narrow(RowGroup group, Predicate undecided, KeySet all) throws IOException {
    // parquet-java's record reader can lose step between columns when it skips pages.
    boolean vectorized = context.plan.decoding().vectorized();
    KeySet indexed = footer == null ? all : new IndexPruner(context, footer, group).rows(undecided);
    indexed = vectorized || indexed.isEmpty() ? group.readable(indexed) : all;
    KeySet probed = indexed;
    if (vectorized && !indexed.isEmpty() && context.isOn(Setting.LATE_MATERIALIZATION)) {
      probed = group.readable(context.probe.narrow(group, undecided, indexed));
    }
    context.count(Metric.ROWS_SKIPPED_BY_INDEX, group.rows() - Rows.count(indexed));
    context.count(Metric.ROWS_SKIPPED_LATE, Rows.count(indexed) - Rows.count(probed));
    return probed;
  }

  /** parquet-java's view of the file, which costs a parse of the whole footer. */
  private ParquetFileReader parquet() throws IOException {
    if (parquet == null) {
      OpenFile open = Objects.requireNonNull(file);
      parquet = new ParquetFileReader(open, context.options(open.path()));
    }
    return parquet;
  }

  @Override
  public void close() throws IOException {
    try (OpenFile open = file) {
      if (parquet != null && open != null) {
        parquet.close();
      }
    }
  }
}
