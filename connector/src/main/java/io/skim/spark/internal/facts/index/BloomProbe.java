package io.skim.spark.internal.facts.index;

import io.skim.spark.internal.facts.index.Manifest.Batch;
import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Shipped;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;

/** Asks many files' bloom filters for some values: on the driver, or by a job if they are large. */
final class BloomProbe {
  /** Loading this much costs no more than the request for it. */
  private static final int SMALL_BYTES = 64 << 10;

  private static final int BYTES_PER_TASK = 32 << 20;

  /** Whether a file's filter, in a row of its batch, lacks all of some hashes. */
  @SuppressWarnings("ArrayRecordComponent") // never compared
  record Question(int file, int row, long fingerprint, int leaf, long[] hashes)
      implements Serializable {}

  private record Questions(Batch batch, List<Question> each) implements Serializable {}

  private record Answers(BitSet lacking, List<String> failures) implements Serializable {}

  private final Map<Batch, List<Question>> questions = new LinkedHashMap<>();
  private final Map<Batch, Long> dataBytes = new HashMap<>();

  void add(Batch batch, long fileLength, Question question) {
    questions.computeIfAbsent(batch, absent -> new ArrayList<>()).add(question);
    dataBytes.merge(batch, fileLength, Long::sum);
  }

  /** The files whose filters lack all their hashes. */
  BitSet run(SparkContext context, Storage storage, long maxOnDriver, IndexDirectory directory) {
    List<Questions> worthwhile = new ArrayList<>();
    questions.forEach(
        (batch, each) -> {
          if (batch.length() <= Math.max(SMALL_BYTES, dataBytes.getOrDefault(batch, 0L))) {
            worthwhile.add(new Questions(batch, each));
          }
        });
    long bytes = worthwhile.stream().mapToLong(each -> each.batch().length()).sum();
    List<Answers> all =
        bytes <= maxOnDriver
            ? List.of(answer(directory.fs(), directory.path(), directory.scope(), worthwhile))
            : onExecutors(context, storage, directory, worthwhile, bytes);
    BitSet lacking = new BitSet();
    for (Answers answers : all) {
      lacking.or(answers.lacking());
      answers.failures().forEach(failure -> directory.ignore(new IOException(failure)));
    }
    return lacking;
  }

  private static List<Answers> onExecutors(
      SparkContext context,
      Storage storage,
      IndexDirectory directory,
      List<Questions> all,
      long bytes) {

    int count =
        (int) Math.min(all.size(), Math.max(context.defaultParallelism(), bytes / BYTES_PER_TASK));
    List<byte[]> tasks = new ArrayList<>();
    for (long task = 0; task < count; task++) {
      int from = (int) (task * all.size() / count);
      int to = (int) ((task + 1) * all.size() / count);
      tasks.add(Shipped.toBytes(new ArrayList<>(all.subList(from, to))));
    }
    return JavaSparkContext.fromSparkContext(context)
        .parallelize(tasks, count)
        .setName("skim bloom filters")
        .map(new Task(storage.broadcast(context), directory.path().toUri(), directory.scope()))
        .collect()
        .stream()
        .map(Shipped::<Answers>fromBytes)
        .toList();
  }

  private record Task(Broadcast<String[]> conf, URI directory, String scope)
      implements Function<byte[], byte[]> {
    @Override
    public byte[] call(byte[] questions) throws IOException {
      Path path = new Path(directory);
      FileSystem fs = AtomicFiles.fileSystem(path, Storage.restore(conf));
      return Shipped.toBytes(answer(fs, path, scope, Shipped.fromBytes(questions)));
    }
  }

  private static Answers answer(FileSystem fs, Path directory, String scope, List<Questions> all) {
    Answers answers = new Answers(new BitSet(), Collections.synchronizedList(new ArrayList<>()));
    try {
      IoPool.forEach(
          all.size(),
          Storage.isLocal(directory),
          i -> {
            BitSet lacking = new BitSet();
            Batch batch = all.get(i).batch();
            try {
              List<FileBloom> filters =
                  IndexCache.get(
                      List.of(scope, directory.toString(), batch),
                      () -> FileBloom.read(fs, directory, batch),
                      loaded -> batch.length());
              for (Question question : all.get(i).each()) {
                FileBloom filter = filters.get(question.row());
                lacking.set(
                    question.file(),
                    filter.fingerprint() == question.fingerprint()
                        && filter.leaf() == question.leaf()
                        && filter.lacksAll(question.hashes()));
              }
            } catch (IOException | RuntimeException e) {
              answers.failures().add(e.toString());
            }
            synchronized (answers) {
              answers.lacking().or(lacking);
            }
          });
    } catch (IOException cancelled) {
      throw new UncheckedIOException(cancelled);
    }
    return answers;
  }
}
