package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Footer;
import io.skim.internal.footer.FooterParser;
import io.skim.internal.footer.FooterParts;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.facts.index.Manifest.Batch;
import io.skim.spark.internal.storage.BadFiles;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.OpenFile;
import java.io.IOException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.TaskContext;

/**
 * Analyzes a task's data files. The task writes their bloom filters into the index's directory
 * itself, and sends the rest, which is small, to the driver.
 *
 * @param started a time before any file is read
 * @param filesPerBloomFile how many files' filters are enough for one bloom file
 */
record AnalyzeJob(
    Path directory,
    String run,
    long started,
    List<ColumnRequest> bloomColumns,
    int filesPerBloomFile,
    BadFiles badFiles)
    implements FanOut.Work<List<FileVersion>, AnalyzeJob.Result> {
  /** A query loads a bloom file's column whole, even if it needs one filter of it. */
  private static final int MAX_BLOOM_BYTES = 4 << 20;

  /** The files that could be analyzed, and the bloom files that were written for them. */
  record Result(List<IndexedFile> files, Map<String, List<Batch>> bloomFiles)
      implements Serializable {}

  @Override
  public Result apply(Configuration conf, List<FileVersion> files) throws IOException {
    FooterParser parser = new FooterParser();
    Map<ByteBuffer, byte[]> headers = new HashMap<>();
    Result result = new Result(new ArrayList<>(), new HashMap<>());
    List<List<FileBloom>> pending = new ArrayList<>();
    long bytes = 0;
    for (FileVersion version : files) {
      TaskContext.get().killTaskIfInterrupted();
      try (OpenFile file = OpenFile.open(conf, version, 0)) {
        Footer footer = parser.parse(file.tail(), Selection.ALL);
        // Nothing of an encrypted file may be stored.
        if (footer != null) {
          FileAnalyzer.Findings found = new FileAnalyzer(footer).analyze(file, conf, bloomColumns);
          byte[] header =
              headers.computeIfAbsent(
                  ByteBuffer.wrap(FooterParts.header(file.tail())), ByteBuffer::array);
          String blooms = bloomColumns.isEmpty() ? null : nextBloomFile(result);
          IndexedFile indexed =
              new IndexedFile(
                  IndexedFile.key(version),
                  started,
                  header,
                  footer,
                  found.measured(),
                  blooms,
                  pending.size());
          result.files().add(indexed);
          pending.add(found.blooms());
          bytes +=
              found.blooms().stream().limit(bloomColumns.size()).mapToLong(FileBloom::bytes).sum();
        }
      } catch (IOException | RuntimeException e) {
        badFiles.passOverOrThrow(conf, version, e);
      }
      if (bytes
          >= (pending.size() < filesPerBloomFile ? MAX_BLOOM_BYTES : BloomProbe.SMALL_BYTES)) {
        flush(conf, pending, result);
        bytes = 0;
      }
    }
    flush(conf, pending, result);
    return result;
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

  private void flush(Configuration conf, List<List<FileBloom>> pending, Result result)
      throws IOException {
    if (!pending.isEmpty() && !bloomColumns.isEmpty()) {
      String name = nextBloomFile(result);
      result.bloomFiles().put(name, FileBloom.write(conf, new Path(directory, name), pending));
    }
    pending.clear();
  }
}
