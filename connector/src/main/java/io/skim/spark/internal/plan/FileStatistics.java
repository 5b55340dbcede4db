package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.RowGroups;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.StoredType;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.Facts;
import io.skim.spark.internal.listing.Listing;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What footers and the index say of each of a table's files as a whole. */
public final class FileStatistics {
  /**
   * A column in one file.
   *
   * @param min a lower bound, or null if none is known or there is no value
   * @param nulls how many values are NULL, or -1 if that is not known
   * @param bounded whether each row group has both bounds, or only NULLs
   */
  public record Bounds(@Nullable Key min, @Nullable Key max, long nulls, boolean bounded) {}

  private final ScanColumns columns;
  private final Facts.View facts;
  private final Candidates candidates;
  private final RowGroups groups;

  /** Fetches every file's footer, for some top-level or nested columns of {@link Keys#typeOf}. */
  public FileStatistics(Listing listing, ScanColumns columns, Facts all, List<List<String>> paths) {
    this.columns = columns;
    paths.forEach(this::number);
    int[] files = IntStream.range(0, listing.files()).toArray();
    this.facts = all.open(columns.list(), files, 0);
    this.candidates =
        new GroupJudge(listing, columns, Constant.ALWAYS, false).loader(facts, files).fetch(files);
    this.groups = candidates.groups();
  }

  private int number(List<String> path) {
    return columns.number(Objects.requireNonNull(columns.schema().reference(path)));
  }

  /** The file's rows, or null if its footer is encrypted or cannot be read. */
  public @Nullable Long rows(int file) {
    return groups.footer(file) == null ? null : groupsOf(file).mapToLong(groups::rows).sum();
  }

  public @Nullable Integer rowGroups(int file) {
    Footer footer = groups.footer(file);
    return footer == null ? null : footer.rowGroups();
  }

  /** Whether the index holds this version of the file. */
  public boolean isIndexed(int file) {
    return facts.isIndexed(file);
  }

  /** Whether the index has bloom filters for the column. */
  public boolean hasBloomFilters(List<String> path) {
    return facts.hasBloomFilters(number(path));
  }

  /** Whether any file stores the column as INT96. */
  public boolean isInt96(List<String> path) {
    if (!(columns.get(number(path)) instanceof ScanColumn.Data data)) {
      return false;
    }
    return IntStream.range(0, groups.slots())
        .mapToObj(groups::footer)
        .filter(Objects::nonNull)
        .map(Footer::schema)
        .distinct()
        .anyMatch(
            schema -> {
              int leaf = schema.find(data.request());
              return leaf >= 0
                  && schema.leaves().get(leaf).type().physical() == StoredType.Physical.INT96;
            });
  }

  /** A column's bounds in each file. */
  public List<Bounds> bounds(List<String> path) {
    Summaries summaries = candidates.summaries(number(path));
    return IntStream.range(0, groups.slots()).mapToObj(file -> merge(summaries, file)).toList();
  }

  private Bounds merge(Summaries summaries, int file) {
    List<Key> mins = new ArrayList<>();
    List<Key> maxes = new ArrayList<>();
    int withValues = 0;
    long nulls = 0;
    for (int group : groupsOf(file).filter(each -> groups.rows(each) != 0).toArray()) {
      nulls = nulls < 0 || summaries.nulls(group) < 0 ? -1 : nulls + summaries.nulls(group);
      if (!summaries.onlyNulls(group)) {
        withValues++;
        Optional.ofNullable(summaries.min(group)).ifPresent(mins::add);
        Optional.ofNullable(summaries.max(group)).ifPresent(maxes::add);
      }
    }
    return new Bounds(
        withValues > 0 && mins.size() == withValues ? Collections.min(mins) : null,
        withValues > 0 && maxes.size() == withValues ? Collections.max(maxes) : null,
        nulls,
        mins.size() == withValues && maxes.size() == withValues);
  }

  private IntStream groupsOf(int file) {
    return IntStream.range(groups.firstGroup(file), groups.firstGroup(file + 1));
  }
}
