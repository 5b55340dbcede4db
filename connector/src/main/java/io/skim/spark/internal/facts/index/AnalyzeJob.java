package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.FooterParts;
import io.skim.spark.internal.facts.index.Manifest.Batch;
import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.BadFiles;
import io.skim.spark.internal.storage.OpenFile;
import io.skim.spark.internal.storage.Shipped;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.Serializable;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Analyzes data files on executors. A task writes its bloom filters into the index's directory
 * itself, and sends the rest, which is small, to the driver.
 */
final class AnalyzeJob implements Function<byte[], byte[]> {
  private static final long serialVersionUID = 1;
  private static final Logger LOG = LoggerFactory.getLogger(AnalyzeJob.class);
  private static final int MAX_FILES_PER_TASK = 64;
  private static final int TASKS_PER_CORE = 2;

  /** A query loads a bloom file's column whole, even if it needs one filter of it. */
  private static final int BLOOM_FILE_BYTES = 4 << 20;

  /** A file with the chunks of all its columns. */
  record Analyzed(IndexedFile file, List<IndexedChunk> chunks) implements Serializable {}

  /** The files that could be analyzed, and the bloom files that were written for them. */
  record Result(List<Analyzed> files, Map<String, List<Batch>> bloomFiles)
      implements Serializable {}

  private final Broadcast<String[]> conf;
  private final URI directory;
  private final String run;
  private final ColumnRequest[] bloomColumns;
  private final long started = System.currentTimeMillis();
  private final boolean ignoreCorrupt;
  private final boolean ignoreMissing;

  AnalyzeJob(
      HadoopFsRelation relation,
      Storage storage,
      IndexDirectory directory,
      String run,
      List<ColumnRequest> bloomColumns) {
    ParquetOptions options =
        new ParquetOptions(relation.options(), relation.sparkSession().sessionState().conf());
    this.conf = storage.broadcast(relation.sparkSession().sparkContext());
    this.directory = directory.path().toUri();
    this.run = run;
    this.bloomColumns = bloomColumns.toArray(ColumnRequest[]::new);
    this.ignoreCorrupt = options.ignoreCorruptFiles();
    this.ignoreMissing = options.ignoreMissingFiles();
  }

  List<Result> run(SparkContext context, List<FileVersion> files) {
    int perTask =
        Math.min(
            MAX_FILES_PER_TASK,
            (files.size() - 1) / (TASKS_PER_CORE * context.defaultParallelism()) + 1);
    List<byte[]> tasks = new ArrayList<>();
    for (int from = 0; from < files.size(); from += perTask) {
      tasks.add(
          Shipped.toBytes(
              new ArrayList<>(files.subList(from, Math.min(from + perTask, files.size())))));
    }
    return JavaSparkContext.fromSparkContext(context)
        .parallelize(tasks, tasks.size())
        .setName("skim index")
        .map(this)
        .collect()
        .stream()
        .map(Shipped::<Result>fromBytes)
        .toList();
  }

  @Override
  public byte[] call(byte[] task) throws IOException {
    Configuration hadoop = Storage.restore(conf);
    FooterParser parser = new FooterParser();
    Map<ByteBuffer, byte[]> headers = new HashMap<>();
    Result result = new Result(new ArrayList<>(), new HashMap<>());
    List<List<FileBloom>> pending = new ArrayList<>();
    for (FileVersion version : Shipped.<List<FileVersion>>fromBytes(task)) {
      TaskContext.get().killTaskIfInterrupted();
      try (OpenFile file = OpenFile.open(hadoop, version, 0)) {
        FileAnalyzer.Findings found =
            FileAnalyzer.analyze(file, hadoop, parser, List.of(bloomColumns));
        if (found == null) {
          continue;
        }
        Footer footer = found.footer();
        byte[] header =
            headers.computeIfAbsent(
                ByteBuffer.wrap(FooterParts.header(file.tail())), ByteBuffer::array);
        result
            .files()
            .add(
                new Analyzed(
                    new IndexedFile(
                        version,
                        started,
                        footer.fingerprint(),
                        footer.length(),
                        header,
                        FooterParts.rowGroups(footer),
                        bloomColumns.length == 0 ? null : nextBloomFile(result),
                        pending.size()),
                    found.chunks()));
        if (bloomColumns.length > 0) {
          pending.add(found.blooms());
        }
      } catch (IOException | RuntimeException e) {
        new BadFiles(ignoreCorrupt, ignoreMissing).passOverOrThrow(hadoop, version, e);
      }
      if (pending.stream().flatMap(List::stream).mapToLong(FileBloom::bytes).sum()
          >= BLOOM_FILE_BYTES) {
        flush(hadoop, pending, result);
      }
    }
    flush(hadoop, pending, result);
    return Shipped.toBytes(result);
  }

  /** A name that no other attempt at the task uses. */
  private String nextBloomFile(Result result) {
    return run
        + "-"
        + TaskContext.get().taskAttemptId()
        + "-"
        + result.bloomFiles().size()
        + ".blooms.arrow";
  }

  private void flush(Configuration hadoop, List<List<FileBloom>> pending, Result result)
      throws IOException {
    if (pending.isEmpty()) {
      return;
    }
    Path path = new Path(new Path(directory), nextBloomFile(result));
    List<List<ArrowTable.Row>> batches =
        IntStream.range(0, bloomColumns.length)
            .mapToObj(column -> pending.stream().map(file -> file.get(column).toRow()).toList())
            .toList();
    result
        .bloomFiles()
        .put(
            path.getName(),
            FileBloom.TABLE.write(AtomicFiles.fileSystem(path, hadoop), path, batches));
    pending.clear();
  }

  /** The names of those bloom files that are whole. They may be large, so executors read them. */
  Set<String> intact(SparkContext context, Map<String, List<Batch>> bloomFiles) {
    Set<String> intact = new HashSet<>(bloomFiles.keySet());
    List<byte[]> batches =
        bloomFiles.values().stream().flatMap(List::stream).map(Shipped::toBytes).toList();
    if (!batches.isEmpty()) {
      JavaSparkContext.fromSparkContext(context)
          .parallelize(batches, Math.min(batches.size(), context.defaultParallelism()))
          .setName("skim index check")
          .mapPartitions(this::damaged)
          .collect()
          .forEach(intact::remove);
    }
    return intact;
  }

  private Iterator<String> damaged(Iterator<byte[]> batches) throws IOException {
    Path path = new Path(directory);
    FileSystem fs = AtomicFiles.fileSystem(path, Storage.restore(conf));
    List<String> damaged = new ArrayList<>();
    while (batches.hasNext()) {
      Batch batch = Shipped.fromBytes(batches.next());
      try {
        ArrowTable.verified(fs, path, batch);
      } catch (IOException | RuntimeException e) {
        damaged.add(batch.file());
      }
    }
    return damaged.iterator();
  }
}
