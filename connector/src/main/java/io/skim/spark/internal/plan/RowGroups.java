package io.skim.spark.internal.plan;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.ValueType;
import io.skim.spark.internal.expression.FooterSummaries;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.Reach;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.facts.index.IndexView;
import io.skim.spark.internal.listing.Listing;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.jspecify.annotations.Nullable;

/**
 * The row groups of some files, numbered in a row, each with a verdict. A file whose footer is not
 * at hand counts as one group, of which only the listing says anything.
 *
 * <p>A file is named by its <em>slot</em> here, and by its number in the listing.
 */
final class RowGroups {
  private final ScanRequest request;
  private final ScanColumns columns;
  private final int[] files;
  private final @Nullable Footer[] footers;
  private final @Nullable IndexView index;
  private final int[] firstGroup;
  private final int[] slotOf;
  private final Map<Integer, Summaries> summaries = new HashMap<>();
  private final Verdicts verdicts;

  RowGroups(
      ScanRequest request,
      ScanColumns columns,
      int[] files,
      @Nullable Footer[] footers,
      Predicate predicate) {
    this(request, columns, files, footers, predicate, null);
  }

  RowGroups(
      ScanRequest request,
      ScanColumns columns,
      int[] files,
      @Nullable Footer[] footers,
      Predicate predicate,
      @Nullable IndexView index) {
    this.request = request;
    this.index = index;
    this.columns = columns;
    this.files = files;
    this.footers = footers;
    this.firstGroup = new int[files.length + 1];
    for (int slot = 0; slot < files.length; slot++) {
      Footer footer = footers[slot];
      firstGroup[slot + 1] = firstGroup[slot] + (footer == null ? 1 : footer.rowGroups());
    }
    this.slotOf = new int[firstGroup[files.length]];
    for (int slot = 0; slot < files.length; slot++) {
      Arrays.fill(slotOf, firstGroup[slot], firstGroup[slot + 1], slot);
    }
    this.verdicts = judge(predicate);
    boolean rowsExist = !request.source().ignoresBadFiles();
    for (int group = 0; group < size(); group++) {
      // From here on, ALL also promises that the group's rows are there, and how many they are.
      if (verdicts.get(group) != Verdict.NONE && rows(group) == 0) {
        drop(group);
      } else if (verdicts.get(group) == Verdict.ALL && (rows(group) < 0 || !rowsExist)) {
        verdicts.set(group, Verdict.SOME);
      }
    }
    if (index != null
        && predicate.leaves().stream().anyMatch(leaf -> bloomColumn(index, leaf) != null)) {
      failing(index, predicate).stream().forEach(this::drop);
    }
  }

  private @Nullable ColumnRequest bloomColumn(IndexView blooms, Predicate.Leaf leaf) {
    return columns.get(leaf.column()) instanceof ScanColumn.Data data
            && blooms.hasBloomFilters(data.request())
        ? data.request()
        : null;
  }

  /** The undecided groups in which no row passes, by statistics and bloom filters together. */
  private BitSet failing(IndexView blooms, Predicate predicate) {
    if (predicate instanceof Predicate.Junction junction) {
      BitSet failing = failing(blooms, junction.children().get(0));
      for (Predicate child : junction.children().subList(1, junction.children().size())) {
        if (junction.and()) {
          failing.or(failing(blooms, child));
        } else if (!failing.isEmpty()) {
          failing.and(failing(blooms, child));
        }
      }
      return failing;
    }
    Verdicts own = judge(predicate);
    BitSet failing = new BitSet();
    with(Verdict.SOME).filter(group -> own.get(group) == Verdict.NONE).forEach(failing::set);
    if (predicate instanceof Predicate.Leaf leaf) {
      ColumnRequest column = bloomColumn(blooms, leaf);
      int[] open = with(Verdict.SOME).filter(group -> own.get(group) == Verdict.SOME).toArray();
      if (column != null && open.length > 0) {
        BitSet lacking =
            blooms.lacking(
                column,
                leaf.match().may(),
                Arrays.stream(open).map(group -> files[slotOf[group]]).distinct().toArray());
        Arrays.stream(open)
            .filter(group -> lacking.get(files[slotOf[group]]))
            .forEach(failing::set);
      }
    }
    return failing;
  }

  int size() {
    return slotOf.length;
  }

  int slots() {
    return files.length;
  }

  int file(int slot) {
    return files[slot];
  }

  @Nullable Footer footer(int slot) {
    return footers[slot];
  }

  /** The first group of a slot, which is also one past the last of the slot before. */
  int firstGroup(int slot) {
    return firstGroup[slot];
  }

  int slotOf(int group) {
    return slotOf[group];
  }

  /** The group's rows, or -1 if its footer is not at hand. */
  long rows(int group) {
    Footer footer = footers[slotOf[group]];
    return footer == null ? -1 : footer.rows(group - firstGroup[slotOf[group]]);
  }

  Verdict verdict(int group) {
    return verdicts.get(group);
  }

  /** The groups with a verdict. */
  IntStream with(Verdict verdict) {
    return IntStream.range(0, size()).filter(group -> verdicts.get(group) == verdict);
  }

  /** The groups that are still to be read. */
  IntStream kept() {
    return IntStream.range(0, size()).filter(this::isKept);
  }

  boolean isKept(int group) {
    return verdicts.get(group) != Verdict.NONE;
  }

  void drop(int group) {
    verdicts.set(group, Verdict.NONE);
  }

  /** Drops the groups in which no row passes a further predicate. */
  void dropFailing(Predicate predicate) {
    Verdicts further = judge(predicate);
    kept().filter(group -> further.get(group) == Verdict.NONE).forEach(this::drop);
  }

  Verdicts judge(Predicate predicate) {
    return Verdicts.judge(predicate, size(), this::summaries);
  }

  Summaries summaries(int column) {
    return summaries.computeIfAbsent(column, this::summarize);
  }

  private Summaries summarize(int number) {
    ScanColumn column = columns.get(number);
    Summaries out = new Summaries(column.type().kind(), size());
    if (column instanceof ScanColumn.FileValue) {
      evaluate(number, out);
      return out;
    }
    FooterSummaries.Source source = new FooterSummaries().of(column);
    for (int slot = 0; slot < files.length; slot++) {
      Footer footer = footers[slot];
      if (footer != null) {
        source.rowGroups(footer, out, firstGroup[slot]);
      }
    }
    if (index != null
        && column instanceof ScanColumn.Data data
        && data.type().family() == ValueType.Family.TIMESTAMP) {
      ColumnSummarizer summarizer = new ColumnSummarizer(data.request());
      for (int slot = 0; slot < files.length; slot++) {
        Footer footer = footers[slot];
        if (footer != null) {
          index.addMeasured(files[slot], footer, summarizer, out, firstGroup[slot]);
        }
      }
    }
    return out;
  }

  private void evaluate(int number, Summaries out) {
    Expression expression = columns.expression(number);
    boolean perFile = Reach.of(expression, request.schema()) == Reach.FILE;
    Listing listing = request.source().listing();
    FileRows rows = new FileRows(request);
    int evaluated = -1;
    boolean known = false;
    Key key = null;
    for (int group = 0; group < size(); group++) {
      int file = files[slotOf[group]];
      int unit = perFile ? file : listing.partitionOf(file);
      if (unit != evaluated) {
        evaluated = unit;
        try {
          Object value = expression.eval(perFile ? rows.ofFile(unit) : rows.ofPartition(unit));
          key = value == null ? null : Keys.key(columns.get(number).type(), value);
          known = true;
        } catch (Exception raisedIfSparkGetsThere) {
          known = false;
        }
      }
      if (known) {
        out.setConstant(group, key, Math.max(rows(group), 1));
      }
    }
  }
}
