package io.skim.spark.internal.listing;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Looks up the files that a log names. Footers are remembered and checked by a file's time, and the
 * time in a log is no longer the file's once the table has been copied.
 */
final class LoggedFiles {
  private static final Logger LOG = LoggerFactory.getLogger(LoggedFiles.class);

  private LoggedFiles() {}

  /** Lists the files' directories, and gives each file's status as its store has it. */
  static UnaryOperator<FileStatus> inStore(List<FileStatus> logged, Configuration conf) {
    List<Path> targets =
        logged.stream()
            .map(FileStatus::getPath)
            .collect(Collectors.groupingBy(Path::getParent))
            .values()
            .stream()
            .map(files -> files.size() == 1 ? files.get(0) : files.get(0).getParent())
            .toList();
    Map<Path, FileStatus> found = new ConcurrentHashMap<>();
    try {
      IoPool.forEach(
          targets.size(),
          targets.stream().allMatch(Storage::isLocal),
          i -> list(targets.get(i), conf, found));
    } catch (IOException e) {
      throw Scala.raise(e);
    }
    // A file that has gone, or has another length, fails the query that opens it.
    return file -> {
      FileStatus stored = found.get(file.getPath());
      return stored != null && stored.getLen() == file.getLen() ? stored : file;
    };
  }

  private static void list(Path target, Configuration conf, Map<Path, FileStatus> found) {
    try {
      for (FileStatus file : target.getFileSystem(conf).listStatus(target)) {
        found.put(file.getPath(), file);
      }
    } catch (IOException e) {
      LOG.info(
          "Cannot list {}, so the times that the layout gave are used: {}",
          Storage.display(target),
          Storage.display(e));
    }
  }
}
