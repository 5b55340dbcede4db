package io.skim.spark.internal.read;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.Summaries;
import io.skim.internal.filters.Verdict;
import io.skim.internal.filters.Verdicts;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.expression.ScanColumn;
import io.skim.spark.internal.settings.Setting;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.internal.column.columnindex.ColumnIndex;
import org.apache.parquet.internal.column.columnindex.OffsetIndex;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Narrows a row group to the rows that its page index, dictionaries and bloom filters allow. */
final class IndexPruner {
  private static final Logger LOG = LoggerFactory.getLogger(IndexPruner.class);
  private static final int MAX_BLOOM_KEYS = 1_000;
  private static final int BLOOM_BLOCK_BYTES = 32;

  private record Pages(Summaries summaries, OffsetIndex offsets) {}

  /** Reads something that a file need not have, or have in good order. */
  @FunctionalInterface
  private interface Lookup<T> {
    @Nullable T get() throws IOException;
  }

  private final ReadContext context;
  private final Footer footer;
  private final RowGroup group;
  private final KeySet all;
  // A column may be in many leaves, but each of its indexes is read once.
  private final Map<Integer, Optional<Pages>> pages = new HashMap<>();
  private final Map<Integer, Optional<BloomFilter>> blooms = new HashMap<>();
  private final Map<Integer, Optional<DictionaryKeys>> dictionaries = new HashMap<>();

  IndexPruner(ReadContext context, Footer footer, RowGroup group) {
    this.context = context;
    this.footer = footer;
    this.group = group;
    this.all = Rows.all(group.rows());
  }

  /** The rows that may pass. The page index comes first, as it costs the least to read. */
  KeySet rows(Predicate predicate) {
    KeySet rows =
        predicate.fold(
            verdict -> verdict == Verdict.NONE ? Rows.NONE : all,
            this::byPages,
            KeySet::intersect,
            KeySet::union);
    boolean possible =
        !rows.isEmpty()
            && !predicate
                .map(leaf -> isAbsent(leaf) ? Constant.NEVER : leaf)
                .equals(Constant.NEVER);
    return possible ? rows : Rows.NONE;
  }

  private KeySet byPages(Predicate.Leaf leaf) {
    if (column(leaf) instanceof ScanColumn.RowIndex) {
      return byRowIndex(leaf.match().may().keys());
    }
    Pages index =
        context.isOn(Setting.PAGE_INDEX) ? once(pages, leaf, () -> readPages(leaf)) : null;
    if (index == null) {
      return all;
    }
    Verdicts verdicts = Verdicts.judge(leaf, index.summaries().size(), any -> index.summaries());
    KeySet.Builder rows = Rows.builder();
    for (int page = 0; page < verdicts.size(); page++) {
      if (verdicts.get(page) != Verdict.NONE) {
        rows.add(
            Key.of(index.offsets().getFirstRowIndex(page)),
            Key.of(index.offsets().getLastRowIndex(page, group.rows()) + 1));
      }
    }
    return rows.build();
  }

  private KeySet byRowIndex(KeySet indexes) {
    long first = footer.firstRow(group.number());
    KeySet here =
        indexes.intersect(KeySet.between(Key.of(first), Key.of(first + group.rows() - 1)));
    KeySet.Builder rows = Rows.builder();
    for (int range = 0; range < here.ranges(); range++) {
      rows.add(Key.of(Rows.start(here, range) - first), Key.of(Rows.end(here, range) - first));
    }
    return rows.build();
  }

  private @Nullable Pages readPages(Predicate.Leaf leaf) throws IOException {
    ColumnChunkMetaData chunk = chunk(leaf);
    ColumnIndex index = chunk == null ? null : group.file().readColumnIndex(chunk);
    OffsetIndex offsets = index == null ? null : group.file().readOffsetIndex(chunk);
    if (index == null || offsets == null) {
      return null;
    }
    Summaries summaries = summarizer(leaf).pages(footer, group.number(), index, offsets);
    return summaries == null ? null : new Pages(summaries, offsets);
  }

  /** Whether the chunk surely holds no value that passes. Neither source knows of NULLs. */
  private boolean isAbsent(Predicate.Leaf leaf) {
    Domain passing = leaf.match().may();
    ColumnChunkMetaData chunk = chunk(leaf);
    if (chunk == null
        || passing.nulls()
        || passing.keys().isAll()
        || !summarizer(leaf).canDecode(footer)) {
      return false;
    }
    if (context.isOn(Setting.BLOOM_FILTER) && chunk.getBloomFilterOffset() > 0) {
      List<Key> keys = passing.keys().members(MAX_BLOOM_KEYS);
      BloomFilter bloom = keys == null ? null : once(blooms, leaf, () -> readBloom(leaf, chunk));
      if (keys != null
          && bloom != null
          && keys.stream().noneMatch(key -> mayHold(bloom, summarizer(leaf), key))) {
        return true;
      }
    }
    DictionaryKeys dictionary =
        context.isOn(Setting.DICTIONARY)
            ? once(dictionaries, leaf, () -> DictionaryKeys.read(group, chunk))
            : null;
    ColumnSummarizer summarizer = summarizer(leaf);
    return dictionary != null
        && !dictionary.mayHoldAny(passing.keys(), plain -> summarizer.decode(footer, plain));
  }

  /**
   * The chunk's bloom filter, unless it is misshapen or denies a value that is known to be there.
   */
  private @Nullable BloomFilter readBloom(Predicate.Leaf leaf, ColumnChunkMetaData chunk)
      throws IOException {
    BloomFilter bloom = group.file().readBloomFilter(chunk);
    if (bloom == null || bloom.getBitsetSize() % BLOOM_BLOCK_BYTES != 0) {
      return null;
    }
    Key present = summarizer(leaf).someValue(footer, group.number());
    return present == null || mayHold(bloom, summarizer(leaf), present) ? bloom : null;
  }

  /** Parquet hashes a value's plain encoding, whatever its type. */
  private boolean mayHold(BloomFilter bloom, ColumnSummarizer summarizer, Key key) {
    List<byte[]> encodings = summarizer.encodings(footer, key);
    return encodings == null
        || encodings.stream()
            .anyMatch(plain -> bloom.findHash(bloom.hash(Binary.fromConstantByteArray(plain))));
  }

  private ScanColumn column(Predicate.Leaf leaf) {
    return context.plan.filter().columns().get(leaf.column());
  }

  private ColumnSummarizer summarizer(Predicate.Leaf leaf) {
    return context.summaries.summarizer((ScanColumn.Data) column(leaf));
  }

  private @Nullable ColumnChunkMetaData chunk(Predicate.Leaf leaf) {
    int number = column(leaf) instanceof ScanColumn.Data ? summarizer(leaf).leaf(footer) : -1;
    if (number < 0) {
      return null;
    }
    ColumnChunkMetaData chunk = group.block().getColumns().get(number);
    List<String> path = footer.schema().leaves().get(number).path();
    return List.of(chunk.getPath().toArray()).equals(path) ? chunk : null;
  }

  private <T> @Nullable T once(
      Map<Integer, Optional<T>> known, Predicate.Leaf leaf, Lookup<T> lookup) {
    return known
        .computeIfAbsent(
            leaf.column(),
            column -> {
              try {
                return Optional.ofNullable(lookup.get());
              } catch (IOException | RuntimeException e) {
                // The rows do not depend on an index, so a bad one only skips nothing.
                LOG.warn("Ignoring an index of {}: {}", group.file().getFile(), e.toString());
                return Optional.empty();
              }
            })
        .orElse(null);
  }
}
