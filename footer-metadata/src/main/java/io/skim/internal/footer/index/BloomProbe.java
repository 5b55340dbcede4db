package io.skim.internal.footer.index;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.index.Manifest.Batch;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Asks files' bloom filters for some keys: on the driver, or by a job if the filters are large.
 * Filters can be nearly as large as the column that they stand for. So a sample is asked first, and
 * the others are read only where the files that they are likely to skip outweigh them.
 *
 * @param maxBytesOnDriver more filters than this are asked on executors
 * @param columnsRead how many columns the scan reads
 */
public record BloomProbe(Manifest manifest, Reader reader, long maxBytesOnDriver, int columnsRead) {
  /** With more keys than this, nearly every filter finds one. */
  private static final int MAX_KEYS = 1_000;

  /** Loading this much costs no more than the request for it, so no sample is smaller. */
  static final int SMALL_BYTES = 64 << 10;

  private static final int SAMPLE_FILES = 4;

  /** Loads filters and asks them. */
  public interface Reader {
    /** Whether the driver has the filters in memory. */
    boolean isCached(BloomQuestions batch);

    /** The files that the filters rule out. A batch that cannot be read rules out none. */
    List<Integer> lacking(List<BloomQuestions> batches, boolean onDriver);
  }

  public boolean covers(ColumnRequest column) {
    return numberOf(column) >= 0;
  }

  /** The likeliest bloom column. Each filter names its leaf, so a wrong guess proves nothing. */
  private int numberOf(ColumnRequest column) {
    List<List<String>> paths = manifest.bloomColumns();
    int exact = paths.indexOf(column.path().stream().map(ColumnRequest.Step::name).toList());
    return exact >= 0
        ? exact
        : IntStream.range(0, paths.size())
            .filter(i -> String.join(".", paths.get(i)).equalsIgnoreCase(column.name()))
            .findFirst()
            .orElse(-1);
  }

  /** Those of some files in which bloom filters prove that no value of a column is a key. */
  public BitSet lacking(
      ColumnRequest column, KeySet keys, int[] files, IntFunction<@Nullable IndexedFile> entries) {
    BitSet lacking = new BitSet();
    List<Key> members = keys.members(MAX_KEYS);
    if (members == null) {
      return lacking;
    }
    List<BloomQuestions> all = questions(column, members, files, entries);
    boolean onDriver = fitOnDriver(all);
    // The same query takes the same sample, from all over the table.
    Collections.shuffle(all, new Random(0));
    List<BloomQuestions> cached = new ArrayList<>();
    List<BloomQuestions> sample = new ArrayList<>();
    List<BloomQuestions> rest = new ArrayList<>();
    long sampleBytes = 0;
    int sampleFiles = 0;
    for (BloomQuestions batch : all) {
      if (onDriver && reader.isCached(batch)) {
        cached.add(batch);
      } else if ((sampleFiles < SAMPLE_FILES || sampleBytes < SMALL_BYTES)
          && (batch.filters().length() <= SMALL_BYTES || batch.pay(1))) {
        sample.add(batch);
        sampleFiles += batch.each().size();
        sampleBytes += batch.filters().length();
      } else {
        rest.add(batch);
      }
    }
    reader.lacking(sample, fitOnDriver(sample)).forEach(lacking::set);
    double shareSkipped = (double) lacking.cardinality() / Math.max(sampleFiles, 1);
    rest.removeIf(batch -> !batch.pay(shareSkipped));
    reader.lacking(rest, onDriver).forEach(lacking::set);
    reader.lacking(cached, true).forEach(lacking::set);
    return lacking;
  }

  private List<BloomQuestions> questions(
      ColumnRequest column,
      List<Key> keys,
      int[] files,
      IntFunction<@Nullable IndexedFile> entries) {
    int number = numberOf(column);
    int second = manifest.bloomColumns().size() + number;
    ColumnSummarizer summarizer = new ColumnSummarizer(column);
    // How a key is stored depends only on the file's schema and writer, which are its header.
    IdentityHashMap<byte[], Optional<long[]>> hashes = new IdentityHashMap<>();
    Map<Batch, BloomQuestions> questions = new LinkedHashMap<>();
    for (int file : files) {
      IndexedFile entry = entries.apply(file);
      List<Batch> batches =
          entry == null || entry.bloomFile() == null
              ? null
              : manifest.bloomFiles().get(entry.bloomFile());
      if (entry == null || batches == null || number >= batches.size()) {
        continue;
      }
      Footer footer = entry.footer();
      long[] wanted =
          hashes
              .computeIfAbsent(entry.header(), first -> FileBloom.hashes(summarizer, footer, keys))
              .orElse(null);
      if (wanted != null) {
        Batch filters = batches.get(number);
        Batch seconds = second < batches.size() ? batches.get(second) : null;
        int leaf = summarizer.leaf(footer);
        questions
            .computeIfAbsent(
                filters, first -> new BloomQuestions(filters, seconds, new ArrayList<>()))
            .each()
            .add(
                new BloomQuestions.Question(
                    file,
                    entry.bloomRow(),
                    footer.fingerprint(),
                    leaf,
                    wanted,
                    scanBytes(entry, filters)));
      }
    }
    return new ArrayList<>(questions.values());
  }

  /**
   * About what the scan would read of a file. A filter takes 2 bytes for each distinct value, and a
   * column of scattered values seldom takes less than 3.
   */
  private long scanBytes(IndexedFile file, Batch filters) {
    long length = file.version().length();
    long average = length / Math.max(file.footer().schema().leaves().size(), 1);
    long column = Math.max(average, 3L * filters.length() / 2 / Math.max(filters.rows(), 1));
    return Math.min(
        length, file.footer().length() + column + Math.max(columnsRead - 1, 0) * average);
  }

  private boolean fitOnDriver(List<BloomQuestions> batches) {
    long bytes = batches.stream().mapToLong(batch -> batch.filters().length()).sum();
    return bytes <= maxBytesOnDriver;
  }
}
