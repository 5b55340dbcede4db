package io.skim.spark.internal.bridge;

import io.skim.internal.footer.FileVersion;
import java.io.IOException;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/**
 * Opens an S3 object as it was listed: no HEAD is sent, and a GET fails if the ETag has changed.
 *
 * <p>s3a takes an ETag only from a status of its own class. That class is in hadoop-aws, which may
 * be absent or in another class loader, so it is found through the file system.
 */
public final class S3Objects {
  private static final String PACKAGE = "org.apache.hadoop.fs.s3a.";

  private S3Objects() {}

  /**
   * A stream of the listed version and no other, or null if the store cannot promise that.
   *
   * @param tailOnly whether nothing but the end of the object will be read
   */
  public static @Nullable FSDataInputStream openListed(
      FileSystem fs, Path path, FileVersion version, boolean tailOnly) throws IOException {
    if (version.etag().isEmpty() || !isS3a(fs.getClass()) || !checksEtags(fs.getConf())) {
      return null;
    }
    Path qualified = fs.makeQualified(path);
    FileStatus status;
    try {
      // Length, modification time, path, block size, owner, ETag and version id.
      Class<?> text = String.class;
      status =
          Class.forName(PACKAGE + "S3AFileStatus", true, fs.getClass().getClassLoader())
              .asSubclass(FileStatus.class)
              .getConstructor(long.class, long.class, Path.class, long.class, text, text, text)
              .newInstance(
                  version.length(), version.modified(), qualified, 0L, null, version.etag(), null);
    } catch (ReflectiveOperationException e) {
      return null;
    }
    // Under any other policy, Hadoop 3.5 fetches a footer and page indexes of its own accord.
    String policy = tailOnly ? "sequential" : "random";
    return FutureIO.awaitFuture(
        fs.openFile(qualified)
            .withFileStatus(status)
            .opt("fs.option.openfile.read.policy", policy)
            .opt("fs.s3a.experimental.input.fadvise", policy)
            .build());
  }

  /** Whether a read failed because the object's ETag is not the one that its stream expects. */
  public static boolean isOtherEtag(Throwable failure) {
    return ExceptionUtils.getThrowableList(failure).stream()
        .anyMatch(each -> each.getClass().getName().equals(PACKAGE + "RemoteFileChangedException"));
  }

  private static boolean isS3a(@Nullable Class<?> type) {
    return type != null
        && (type.getName().equals(PACKAGE + "S3AFileSystem") || isS3a(type.getSuperclass()));
  }

  /** The file system's configuration has the settings for its bucket already applied. */
  private static boolean checksEtags(Configuration conf) {
    String mode = conf.getTrimmed("fs.s3a.change.detection.mode", "server");
    return conf.getTrimmed("fs.s3a.change.detection.source", "etag").equalsIgnoreCase("etag")
        && (mode.equalsIgnoreCase("server") || mode.equalsIgnoreCase("client"));
  }
}
