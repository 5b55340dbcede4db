package io.skim.spark.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.spark.TaskContext;

/** The local file system, noting each file that is opened. Tests install it for {@code file:}. */
public class CountingFileSystem extends RawLocalFileSystem {
  /** One opening of a file. */
  public record Open(String path, boolean inTask) {}

  /** Runs before each opening, to inject a fault or a delay. */
  @FunctionalInterface
  public interface Hook {
    void beforeOpen(Path path) throws IOException;
  }

  private static final Queue<Open> OPENS = new ConcurrentLinkedQueue<>();
  private static volatile Hook hook = path -> {};
  private static volatile Hook listingHook = path -> {};

  /** The openings since the last call. */
  public static List<Open> drain() {
    List<Open> opens = new ArrayList<>();
    for (Open open = OPENS.poll(); open != null; open = OPENS.poll()) {
      opens.add(open);
    }
    return opens;
  }

  public static void setHook(Hook next) {
    hook = next;
  }

  /** Sets what runs before each listing of a directory. */
  public static void setListingHook(Hook next) {
    listingHook = next;
  }

  @Override
  public FileStatus[] listStatus(Path path) throws IOException {
    listingHook.beforeOpen(path);
    return super.listStatus(path);
  }

  /**
   * Some files are written in the first millisecond of a second. skim takes that for a whole second
   * and opens them more often, which would make counts vary, so they are moved on by a millisecond.
   * A time that a test has set to a whole second has no nanoseconds, and stays.
   */
  @Override
  public FileStatus getFileStatus(Path path) throws IOException {
    FileStatus status = super.getFileStatus(path);
    if (status.isFile() && status.getModificationTime() % 1_000 == 0) {
      java.nio.file.Path file = pathToFile(path).toPath();
      if (Files.getLastModifiedTime(file).toInstant().getNano() > 0) {
        Disk.setTime(file, status.getModificationTime() + 1);
        return super.getFileStatus(path);
      }
    }
    return status;
  }

  @Override
  public String getScheme() {
    return "file";
  }

  @Override
  public FSDataInputStream open(Path path, int bufferSize) throws IOException {
    OPENS.add(new Open(path.toUri().getPath(), TaskContext.get() != null));
    hook.beforeOpen(path);
    return super.open(path, bufferSize);
  }

  /** Hadoop would start a process for each file written. */
  @Override
  public void setPermission(Path path, FsPermission permission) {}
}
