package io.skim.internal.pages;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.StatisticsSource;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterStatistics;
import io.skim.internal.footer.ScanColumn;
import io.skim.internal.footer.ScanFilter;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.apache.parquet.column.values.bloomfilter.BloomFilter;
import org.apache.parquet.io.api.Binary;
import org.jspecify.annotations.Nullable;

/**
 * Looks keys up in the bloom filters and the dictionaries of one row group, which is container 0.
 */
final class ChunkLookups {
  /** Beyond this many keys a bloom filter nearly always finds one, unless the user listed them. */
  private static final int MAX_BLOOM_KEYS = 1_000;

  private final ScanFilter filter;
  private final FooterStatistics statistics;
  private final Footer footer;
  private final int number;
  private final RowGroup group;
  // A column may be in many tests, but its bloom filter and its dictionary are read once.
  private final Map<Integer, Optional<BloomFilter>> blooms = new HashMap<>();
  private final Map<Integer, Optional<List<byte[]>>> dictionaries = new HashMap<>();

  ChunkLookups(
      ScanFilter filter, FooterStatistics statistics, Footer footer, int number, RowGroup group) {
    this.filter = filter;
    this.statistics = statistics;
    this.footer = footer;
    this.number = number;
    this.group = group;
  }

  StatisticsSource bloomFilters() {
    return source(this::bloomLacks);
  }

  StatisticsSource dictionaries() {
    return source(this::dictionaryLacks);
  }

  /** Whether a dictionary that has been read contradicts the statistics, so that neither counts. */
  boolean foundContradiction() {
    return dictionaries.entrySet().stream()
        .anyMatch(
            read ->
                read.getValue().isPresent()
                    && !Objects.requireNonNull(stored(read.getKey()))
                        .agreesWithDictionary(footer, number, read.getValue().get()));
  }

  private static StatisticsSource source(BiPredicate<Integer, KeySet> lacks) {
    return new StatisticsSource() {
      @Override
      public boolean canLookUp(int column) {
        return true;
      }

      @Override
      public BitSet lacking(int column, KeySet keys, BitSet containers) {
        return lacks.test(column, keys) ? (BitSet) containers.clone() : new BitSet();
      }
    };
  }

  private boolean bloomLacks(int column, KeySet keys) {
    ColumnSummarizer stored = stored(column);
    if (stored == null || !group.hasBloomFilter(stored.leaf(footer))) {
      return false;
    }
    List<Key> members = keys.members(Math.max(MAX_BLOOM_KEYS, filter.longestList()));
    BloomFilter bloom =
        members == null
            ? null
            : blooms.computeIfAbsent(column, absent -> readBloom(stored)).orElse(null);
    if (members == null || bloom == null) {
      return false;
    }
    for (Key key : members) {
      List<byte[]> encodings = stored.encodings(footer, key);
      if (encodings == null || encodings.stream().anyMatch(plain -> mayHold(bloom, plain))) {
        return false;
      }
    }
    return true;
  }

  private Optional<BloomFilter> readBloom(ColumnSummarizer stored) {
    return Optional.ofNullable(group.bloomFilter(stored.leaf(footer)))
        .filter(
            bloom -> stored.agreesWithBloomFilter(footer, number, plain -> mayHold(bloom, plain)));
  }

  /** Parquet hashes a value's plain encoding, whatever its type. */
  private static boolean mayHold(BloomFilter bloom, byte[] plain) {
    return bloom.findHash(bloom.hash(Binary.fromConstantByteArray(plain)));
  }

  private boolean dictionaryLacks(int column, KeySet keys) {
    ScanColumn.TextTest test =
        filter.columns().get(column) instanceof ScanColumn.TextTest text ? text : null;
    int held = test == null ? column : test.text();
    ColumnSummarizer stored = stored(held);
    List<byte[]> entries = dictionary(held);
    if (stored == null || entries == null) {
      return false;
    }
    for (byte[] plain : entries) {
      Key key = stored.decode(footer, plain);
      key = key == null || test == null ? key : test.test().apply(key);
      if (key == null || keys.contains(key)) {
        return false;
      }
    }
    return true;
  }

  /** A column's dictionary, or null unless it has one for all its values, and they have keys. */
  @Nullable List<byte[]> dictionary(int column) {
    ColumnSummarizer stored = stored(column);
    return stored == null
        ? null
        : dictionaries
            .computeIfAbsent(
                column, absent -> Optional.ofNullable(group.dictionary(stored.leaf(footer))))
            .orElse(null);
  }

  /** What reads a column, or null unless the file has it in a form that has sure keys. */
  private @Nullable ColumnSummarizer stored(int column) {
    ColumnSummarizer stored = statistics.summarizer(column);
    return stored != null && stored.leaf(footer) >= 0 && stored.canDecode(footer) ? stored : null;
  }
}
