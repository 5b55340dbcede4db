package io.skim.spark.internal.facts.index;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.Summaries;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.facts.index.IndexSnapshot.Entry;
import io.skim.spark.internal.facts.index.IndexSnapshot.Summary;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.jspecify.annotations.Nullable;

/** What the index says to one plan, of the files and columns that it needs. For one thread. */
public final class IndexView {
  /** With more keys than this, nearly every bloom filter finds one. */
  private static final int MAX_KEYS = 1_000;

  private final SparkSession session;
  private final Settings settings;
  private final Storage storage;
  private final IndexSnapshot index;
  // By the file's number in the listing.
  private final @Nullable Entry[] entries;
  private final Map<Integer, List<Summary>> segments = new ConcurrentHashMap<>();

  private IndexView(
      SparkSession session,
      Listing listing,
      Settings settings,
      Storage storage,
      IndexSnapshot index,
      List<ColumnRequest> columns,
      int[] files)
      throws IOException {
    this.session = session;
    this.settings = settings;
    this.storage = storage;
    this.index = index;

    this.entries = new Entry[listing.files()];
    BitSet needed = new BitSet();
    for (int file : files) {
      Entry entry = index.find(listing.file(file), !listing.cacheScope().isEmpty());
      entries[file] = entry;
      if (entry != null) {
        needed.set(entry.segment());
      }
    }
    int[] wanted = needed.stream().toArray();
    IoPool.forEach(
        wanted.length,
        Storage.isLocal(index.directory().path()),
        i -> segments.put(wanted[i], index.summaries(wanted[i], columns)));
  }

  /** The view for some files and columns, or null if there is no index that can be used. */
  public static @Nullable IndexView open(
      HadoopFsRelation relation,
      Listing listing,
      Settings settings,
      Storage storage,
      List<ColumnRequest> columns,
      int[] files) {
    IndexSnapshot index =
        IndexDirectory.current(
            relation.location(), IndexDirectory.options(relation), () -> storage);
    if (index == null) {
      return null;
    }
    try {
      return new IndexView(
          relation.sparkSession(), listing, settings, storage, index, columns, files);
    } catch (IOException | RuntimeException e) {
      index.directory().ignore(e);
      return null;
    }
  }

  private @Nullable Summary summary(int file) {
    Entry entry = entries[file];
    return entry == null
        ? null
        : Objects.requireNonNull(segments.get(entry.segment())).get(entry.row());
  }

  /** The footer of a file, or null if the index has none for this version of it. */
  public @Nullable Footer footer(int file) {
    Summary summary = summary(file);
    return summary == null ? null : summary.footer();
  }

  /**
   * Adds the bounds that were measured for an INT96 column, to the containers from {@code first}
   * on.
   */
  public void addMeasured(
      int file, Footer footer, ColumnSummarizer column, Summaries out, int first) {
    Summary summary = summary(file);
    if (summary == null
        || summary.measured().isEmpty()
        || summary.footer().fingerprint() != footer.fingerprint()) {
      return;
    }
    // With this setting Spark shifts the values of other writers by the session's time zone.
    if (session.sessionState().conf().isParquetINT96TimestampConversion()
        && !footer.writer().createdBy().startsWith("parquet-mr")) {
      return;
    }
    for (IndexedChunk chunk : summary.measured()) {
      IndexedChunk.Measured measured = Objects.requireNonNull(chunk.measured());
      int group = chunk.written().rowGroup();
      if (chunk.written().leaf() == column.leaf(footer)) {
        out.setNulls(first + group, measured.nulls(), footer.rows(group));
        if (measured.nulls() < footer.rows(group)) {
          out.setMin(first + group, measured.min(), true);
          out.setMax(first + group, measured.max(), true);
        }
      }
    }
  }

  public boolean hasBloomFilters(ColumnRequest column) {
    return bloomColumn(column) >= 0;
  }

  /** The likeliest bloom column. Each filter names its leaf, so a wrong guess proves nothing. */
  private int bloomColumn(ColumnRequest column) {
    List<List<String>> paths = index.manifest().bloomColumns();
    int exact = paths.indexOf(column.path().stream().map(ColumnRequest.Step::name).toList());
    return exact >= 0
        ? exact
        : IntStream.range(0, paths.size())
            .filter(i -> String.join(".", paths.get(i)).equalsIgnoreCase(column.name()))
            .findFirst()
            .orElse(-1);
  }

  /** Those of some files in which bloom filters prove that no value of a column is in a domain. */
  public BitSet lacking(ColumnRequest column, Domain domain, int[] files) {
    int bloomColumn = bloomColumn(column);
    List<Key> keys = bloomColumn < 0 || domain.nulls() ? null : domain.keys().members(MAX_KEYS);
    if (keys == null || !settings.isOn(Setting.BLOOM_FILTER)) {
      return new BitSet();
    }
    ColumnSummarizer summarizer = new ColumnSummarizer(column);
    // How a key is stored depends only on the file's schema and writer, which are its header.
    Map<Footer, Optional<long[]>> hashes = new HashMap<>();
    BloomProbe probe = new BloomProbe();
    for (int file : files) {
      Entry entry = entries[file];
      List<Manifest.Batch> batches =
          entry == null || entry.file().bloomFile() == null
              ? null
              : index.manifest().bloomFiles().get(entry.file().bloomFile());
      if (entry != null && batches != null && bloomColumn < batches.size()) {
        hashes
            .computeIfAbsent(entry.header(), header -> hashes(summarizer, header, keys))
            .ifPresent(
                wanted ->
                    probe.add(
                        batches.get(bloomColumn),
                        entry.file().version().length(),
                        new BloomProbe.Question(
                            file,
                            entry.file().bloomRow(),
                            entry.file().fingerprint(),
                            summarizer.leaf(entry.header()),
                            wanted)));
      }
    }
    return probe.run(
        session.sparkContext(),
        storage,
        settings.number(Setting.MAX_DRIVER_BLOOM_BYTES),
        index.directory());
  }

  private static Optional<long[]> hashes(ColumnSummarizer column, Footer header, List<Key> keys) {
    List<byte[]> values = new ArrayList<>();
    for (Key key : keys) {
      List<byte[]> encodings = column.encodings(header, key);
      if (encodings == null) {
        return Optional.empty();
      }
      values.addAll(encodings);
    }
    return Optional.of(FileBloom.hashes(values));
  }
}
