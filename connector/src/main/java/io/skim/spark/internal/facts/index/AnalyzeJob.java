package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.index.BloomWriter;
import io.skim.internal.footer.index.FileAnalyzer;
import io.skim.internal.footer.index.IndexedFile;
import io.skim.internal.footer.index.Manifest.Batch;
import io.skim.spark.internal.storage.BadFiles;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.OpenFile;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.HadoopReadOptions;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.execution.datasources.parquet.ParquetRowConverter;

/**
 * Analyzes a task's data files. The task writes their bloom filters into the index's directory
 * itself, and sends the rest, which is small, to the driver.
 */
record AnalyzeJob(
    Path directory,
    String run,
    List<ColumnRequest> bloomColumns,
    int filesInTable,
    BadFiles badFiles)
    implements FanOut.Work<List<FileVersion>, AnalyzeJob.Result> {
  /** The files that could be analyzed, and the bloom files that were written for them. */
  record Result(List<IndexedFile> files, Map<String, List<Batch>> bloomFiles)
      implements Serializable {}

  @Override
  public Result apply(Configuration conf, List<FileVersion> files) throws IOException {
    TaskContext task = TaskContext.get();
    FileAnalyzer analyzer =
        new FileAnalyzer(bloomColumns, ParquetRowConverter::binaryToSQLTimestamp);
    BloomWriter blooms =
        new BloomWriter(
            IndexDirectory.at(directory, conf), run + "-" + task.taskAttemptId(), filesInTable);
    List<IndexedFile> analyzed = new ArrayList<>();
    for (FileVersion version : files) {
      task.killTaskIfInterrupted();
      FileAnalyzer.Findings found = null;
      try (OpenFile file = OpenFile.open(conf, version, 0)) {
        found =
            analyzer.analyze(
                IndexDirectory.key(version),
                file.tail(),
                () ->
                    new ParquetFileReader(
                        file, HadoopReadOptions.builder(conf, file.path()).build()));
      } catch (IOException | RuntimeException e) {
        badFiles.passOverOrThrow(conf, version, e);
      }
      if (found != null) {
        analyzed.add(blooms.add(found));
      }
    }
    return new Result(analyzed, blooms.finish());
  }
}
