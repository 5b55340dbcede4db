package io.skim.spark.internal.facts.index;

import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ColumnSummarizer;
import io.skim.internal.footer.Footer;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.facts.index.Manifest.Batch;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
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
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/**
 * Asks files' bloom filters for some keys: on the driver, or by a job if the filters are large.
 * Filters can be nearly as large as the column that they stand for. So a sample is asked first, and
 * the others are read only where the files that they are likely to skip outweigh them.
 *
 * @param columnsRead how many columns the scan reads at the least
 */
public record BloomProbe(LoadedIndex index, FanOut fanOut, Settings settings, int columnsRead) {
  private static final FanOut.Job JOB = new FanOut.Job("skim bloom filters", 1, 8);

  /** With more keys than this, nearly every filter finds one. */
  private static final int MAX_KEYS = 1_000;

  /** Loading this much costs no more than the request for it, so no sample is smaller. */
  static final int SMALL_BYTES = 64 << 10;

  private static final int SAMPLE_FILES = 4;

  /** Whether a file, whose filter is in a row of a batch, lacks all of some hashes. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  private record Question(
      int file, int row, long fingerprint, int leaf, long[] hashes, long scanBytes)
      implements Serializable {}

  /** The questions for a batch of filters, with the batch of their second filters if it has one. */
  private record Questions(Batch filters, @Nullable Batch seconds, List<Question> each)
      implements Serializable {
    boolean outweighs(double shareSkipped) {
      return shareSkipped * each.stream().mapToLong(Question::scanBytes).sum() >= filters.length();
    }
  }

  private record Answers(List<Integer> lacking, @Nullable String failure) implements Serializable {}

  public boolean covers(ColumnRequest column) {
    return numberOf(column) >= 0;
  }

  /** The likeliest bloom column. Each filter names its leaf, so a wrong guess proves nothing. */
  private int numberOf(ColumnRequest column) {
    List<List<String>> paths = index.manifest().bloomColumns();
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
    if (members == null || !settings.isOn(Setting.BLOOM_FILTER)) {
      return lacking;
    }
    List<Questions> all = questions(column, members, files, entries);
    boolean onDriver = fitOnDriver(all);
    // The same query takes the same sample, from all over the table.
    Collections.shuffle(all, new Random(0));
    List<Questions> cached = new ArrayList<>();
    List<Questions> sample = new ArrayList<>();
    List<Questions> rest = new ArrayList<>();
    long sampleBytes = 0;
    int sampleFiles = 0;
    for (Questions batch : all) {
      if (onDriver
          && index.directory().cache().get(index.directory().path(), batch.filters()) != null) {
        cached.add(batch);
      } else if ((sampleFiles < SAMPLE_FILES || sampleBytes < SMALL_BYTES)
          && (batch.filters().length() <= SMALL_BYTES || batch.outweighs(1))) {
        sample.add(batch);
        sampleFiles += batch.each().size();
        sampleBytes += batch.filters().length();
      } else {
        rest.add(batch);
      }
    }
    take(ask(sample, fitOnDriver(sample)), lacking);
    double shareSkipped = (double) lacking.cardinality() / Math.max(sampleFiles, 1);
    take(
        ask(rest.stream().filter(batch -> batch.outweighs(shareSkipped)).toList(), onDriver),
        lacking);
    FanOut.Work<Questions, Answers> work = work();
    boolean local = Storage.isLocal(index.directory().path());
    take(
        IoPool.map(cached, local, false, batch -> work.apply(fanOut.storage().conf(), batch)),
        lacking);
    return lacking;
  }

  private List<Questions> questions(
      ColumnRequest column,
      List<Key> keys,
      int[] files,
      IntFunction<@Nullable IndexedFile> entries) {
    int number = numberOf(column);
    int second = index.manifest().bloomColumns().size() + number;
    ColumnSummarizer summarizer = new ColumnSummarizer(column);
    // How a key is stored depends only on the file's schema and writer, which are its header.
    IdentityHashMap<byte[], Optional<long[]>> hashes = new IdentityHashMap<>();
    Map<Batch, Questions> questions = new LinkedHashMap<>();
    for (int file : files) {
      IndexedFile entry = entries.apply(file);
      List<Batch> batches =
          entry == null || entry.bloomFile() == null
              ? null
              : index.manifest().bloomFiles().get(entry.bloomFile());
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
            .computeIfAbsent(filters, first -> new Questions(filters, seconds, new ArrayList<>()))
            .each()
            .add(
                new Question(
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
    return Math.min(length, file.footer().length() + column + (columnsRead - 1) * average);
  }

  private boolean fitOnDriver(List<Questions> batches) {
    long bytes = batches.stream().mapToLong(batch -> batch.filters().length()).sum();
    return bytes <= settings.number(Setting.MAX_DRIVER_BLOOM_BYTES);
  }

  private List<Answers> ask(List<Questions> batches, boolean onDriver) {
    Path where = index.directory().path();
    return onDriver
        ? fanOut.onDriver(batches, where, work())
        : fanOut.asJob(JOB, batches, where, work());
  }

  private void take(List<Answers> all, BitSet lacking) {
    for (Answers answers : all) {
      answers.lacking().forEach(lacking::set);
      if (answers.failure() != null) {
        index.directory().ignore(new IOException(answers.failure()));
      }
    }
  }

  private FanOut.Work<Questions, Answers> work() {
    Path directory = index.directory().path();
    FactCache cache = index.directory().cache();
    return (conf, batch) -> {
      List<Integer> lacking = new ArrayList<>();
      try (SecondFilters seconds = new SecondFilters(conf, directory, batch.seconds())) {
        List<FileBloom> filters =
            cache.load(
                directory,
                batch.filters(),
                () -> FileBloom.read(conf, directory, batch.filters()),
                loaded -> batch.filters().length());
        for (Question question : batch.each()) {
          FileBloom filter = filters.get(question.row());
          if (filter.fingerprint() == question.fingerprint()
              && filter.leaf() == question.leaf()
              && !seconds.mayHoldAny(filters, question.row(), question.hashes())) {
            lacking.add(question.file());
          }
        }
        return new Answers(lacking, null);
      } catch (IOException | RuntimeException e) {
        return new Answers(lacking, e.toString());
      }
    };
  }
}
