package io.skim.internal.footer;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.jspecify.annotations.Nullable;

/**
 * Says what footers, page indexes and dictionaries prove about one column of a query. It remembers
 * where the column is in each schema, so use one for many files. Not safe for many threads.
 */
public final class ColumnSummarizer {
  /** All that decides where a column is in a file and how far it is trusted. */
  private record Shape(FileSchema schema, Writer writer) {}

  private record Binding(Shape shape, int leaf, @Nullable ColumnEvidence evidence) {}

  private final ColumnRequest column;
  private final ChunkStatistics chunk = new ChunkStatistics();
  private final Map<Shape, Binding> bindings = new HashMap<>();
  private @Nullable Binding latest;

  public ColumnSummarizer(ColumnRequest column) {
    this.column = column;
  }

  /** The column's leaf in the file, or a negative number as from {@link FileSchema#find}. */
  public int leaf(Footer footer) {
    return bind(footer).leaf();
  }

  /** Whether the column's statistics, if the file has the column, were decoded from the footer. */
  public boolean isCoveredBy(Footer footer) {
    int leaf = leaf(footer);
    return leaf < 0 || footer.holds(leaf);
  }

  /** Summarizes the file's row groups into the containers from {@code first} on. */
  public void rowGroups(Footer footer, Summaries out, int first) {
    for (int group = 0; group < footer.rowGroups(); group++) {
      long rows = footer.rows(group);
      ColumnEvidence evidence = view(footer, group);
      if (evidence != null) {
        evidence.summarize(chunk, rows, out, first + group);
      } else if (leaf(footer) == FileSchema.ABSENT && column.nullIfAbsent()) {
        out.setConstant(first + group, null, rows);
      }
    }
  }

  /** Summarizes the pages of a row group, or returns null if its page index cannot be believed. */
  public @Nullable Summaries pages(
      Footer footer, int group, ColumnIndex index, OffsetIndex offsets) {
    ColumnEvidence evidence = view(footer, group);
    return evidence == null
        ? null
        : PageEvidence.summarize(evidence, chunk, footer.rows(group), index, offsets);
  }

  /**
   * Whether a row group's bloom filter may be believed: it must not deny the values that the
   * statistics say are there.
   *
   * @param mayHold asks the bloom filter about a plain-encoded value
   */
  public boolean agreesWithBloomFilter(Footer footer, int group, Predicate<byte[]> mayHold) {
    ColumnEvidence evidence = view(footer, group);
    return evidence == null || evidence.holdsBounds(chunk, footer.rows(group), mayHold);
  }

  /**
   * Whether the statistics of a row group fit the dictionary that all its pages are said to use. If
   * not, either may be wrong, and neither the dictionary nor the page index may be believed.
   *
   * @param entries the dictionary's values, plain-encoded and with no length before them
   */
  public boolean agreesWithDictionary(Footer footer, int group, List<byte[]> entries) {
    ColumnEvidence evidence = view(footer, group);
    Predicate<byte[]> holds = value -> entries.stream().anyMatch(e -> Arrays.equals(e, value));
    return evidence == null
        || (evidence.holdsBounds(chunk, footer.rows(group), holds)
            && evidence.boundsCover(chunk, footer.rows(group), entries));
  }

  /** Moves {@link #chunk} to a row group, and returns its judge; null if the footer lacks it. */
  private @Nullable ColumnEvidence view(Footer footer, int group) {
    Binding binding = bind(footer);
    if (binding.evidence() == null || !footer.holds(binding.leaf())) {
      return null;
    }
    footer.view(group, binding.leaf(), chunk);
    return binding.evidence();
  }

  /** Whether the file's values can be turned into keys, as bounds and dictionaries need. */
  public boolean canDecode(Footer footer) {
    return codec(footer) != null;
  }

  /** The key that a plain-encoded value in the file is read as, or null if that is not sure. */
  public @Nullable Key decode(Footer footer, byte[] plain) {
    KeyCodec codec = codec(footer);
    return codec != null && codec.decode(plain, 0, plain.length) ? codec.decoded() : null;
  }

  /** Every plain encoding in the file that is read as the key, or null if that is not sure. */
  public @Nullable List<byte[]> encodings(Footer footer, Key key) {
    KeyCodec codec = codec(footer);
    return codec == null ? null : codec.encodings(key);
  }

  private @Nullable KeyCodec codec(Footer footer) {
    ColumnEvidence evidence = bind(footer).evidence();
    return evidence == null ? null : evidence.codec();
  }

  @SuppressWarnings("ReferenceEquality") // a shortcut for the shared instances of most files
  private Binding bind(Footer footer) {
    Binding binding = latest;
    if (binding == null
        || binding.shape().schema() != footer.schema()
        || binding.shape().writer() != footer.writer()) {
      Shape shape = new Shape(footer.schema(), footer.writer());
      Binding known = bindings.computeIfAbsent(shape, this::resolve);
      binding = new Binding(shape, known.leaf(), known.evidence());
      latest = binding;
    }
    return binding;
  }

  private Binding resolve(Shape shape) {
    int leaf = shape.schema().find(column);
    return new Binding(
        shape,
        leaf,
        leaf < 0 ? null : new ColumnEvidence(column, shape.schema(), leaf, shape.writer()));
  }
}
