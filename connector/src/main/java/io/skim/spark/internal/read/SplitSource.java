package io.skim.spark.internal.read;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.RowSelection;
import io.skim.internal.filters.Verdict;
import io.skim.internal.pages.ParquetFile;
import io.skim.internal.pages.RowGroup;
import io.skim.internal.pages.RowSelector;
import io.skim.spark.internal.storage.FileChangedException;
import io.skim.spark.internal.storage.OpenFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Goes through a split's row groups, and selects the rows that may pass. */
final class SplitSource implements Closeable {
  /** Readies a decoder for files of a dialect, and says which of their columns it needs. */
  @FunctionalInterface
  interface Decoder {
    MessageType prepare(FileDialect dialect) throws IOException;
  }

  private final ReadContext context;
  private final FileSplit split;
  private final Predicate predicate;
  private @Nullable Iterator<ParquetFile.Group> groups;
  private @Nullable OpenFile bytes;
  private @Nullable ParquetFile file;
  private @Nullable FileDialect dialect;
  private @Nullable RowSelector selector;

  SplitSource(ReadContext context, FileSplit split) {
    this.context = context;
    this.split = split;
    Predicate whole = context.plan.filter().predicate();
    this.predicate =
        split.fileVerdicts().isEmpty()
            ? whole
            : whole.map(
                leaf ->
                    leaf.settledBy(split.fileVerdicts().getOrDefault(leaf.column(), Verdict.SOME)));
  }

  /** The next rows to fetch, or null at the end of the split. */
  @Nullable SelectedGroup next(Decoder decoder) throws IOException {
    if (groups == null) {
      groups = open().iterator();
    }
    while (groups.hasNext()) {
      SelectedGroup part = read(groups.next(), decoder);
      if (part != null) {
        return part;
      }
      context.count(Metric.ROW_GROUPS_SKIPPED, 1);
    }
    return null;
  }

  private List<ParquetFile.Group> open() throws IOException {
    FileSplit.Planned planned = split.planned();
    if (planned != null && context.plan.needsOnlyRowCounts()) {
      return List.of(new ParquetFile.Group(0, 0, planned.rows()));
    }
    bytes =
        OpenFile.open(context.conf(), split.file(), planned == null ? 0 : planned.footerLength());
    file = context.parse(bytes);
    if (planned != null && !file.hasFingerprint(planned.fingerprint())) {
      throw new FileChangedException();
    }
    selector = context.selector(file.footer());
    List<ParquetFile.Group> own = file.groups(split.start(), split.start() + split.length());
    return planned == null
        ? own
        : own.stream()
            .filter(group -> Collections.binarySearch(planned.rowGroups(), group.number()) >= 0)
            .toList();
  }

  /** The rows of a row group that may pass, or null if there are none. */
  private @Nullable SelectedGroup read(ParquetFile.Group place, Decoder decoder)
      throws IOException {
    RowSelection all = RowSelection.all(place.rows());
    Predicate undecided =
        undecided(Predicate.and(List.of(predicate, context.filter.cutoff())), place);
    if (undecided.equals(Constant.NEVER)) {
      return null;
    } else if (file == null || context.plan.schema().data().isEmpty()) {
      return new SelectedGroup(place, null, all, test -> test, column -> false);
    }
    dialect =
        dialect != null
            ? dialect
            : FileDialect.of(file.schema().metadata(), context.plan.decoding(), context.conf());
    MessageType scanned = decoder.prepare(dialect);
    if (file.needsDecrypting()) {
      file.decrypt(scanned);
      selector = context.selector(file.footer());
      return read(place, decoder);
    }
    context.arena.reset();
    RowGroup group = file.rowGroup(place);
    RowSelection selected =
        selector == null || !undecided.canSkip() ? all : selector.select(place, group, undecided);
    context.count(Metric.ROWS_SKIPPED_BY_INDEX, place.rows() - selected.count());
    return selected.isEmpty()
        ? null
        : new SelectedGroup(
            place,
            group,
            selected,
            test -> undecided(test, place),
            column -> selector != null && selector.believesDictionary(column, place, group));
  }

  private Predicate undecided(Predicate test, ParquetFile.Group place) {
    return selector == null ? test : selector.undecided(test, place.number());
  }

  long bytesRead() {
    return bytes == null ? 0 : bytes.bytesRead();
  }

  @Override
  public void close() throws IOException {
    try (OpenFile open = bytes) {
      if (file != null && open != null) {
        file.close();
      }
    }
  }
}
