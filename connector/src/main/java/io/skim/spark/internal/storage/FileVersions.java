package io.skim.spark.internal.storage;

import io.skim.internal.footer.FileVersion;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** Tells whether a file is still the version that was listed. */
final class FileVersions {
  private static final int MILLIS_PER_SECOND = 1_000;

  private FileVersions() {}

  /** The version that has taken the place of the listed one, or null if none has. */
  static @Nullable FileVersion replacement(FileSystem fs, Path path, FileVersion listed)
      throws IOException {
    FileVersion now = OpenFile.version(fs.getFileStatus(path));
    return now.length() == listed.length() && isSame(fs, path, listed, now) ? null : now;
  }

  private static boolean isSame(FileSystem fs, Path path, FileVersion listed, FileVersion now)
      throws IOException {
    String listedEtag = listed.etag().replace("\"", "");
    String etag = now.etag().replace("\"", "");
    if (!etag.isEmpty() && etag.equals(listedEtag)) {
      return true;
    }
    // Some stores give milliseconds in a listing, but only seconds for one file.
    long second = listed.modified() - listed.modified() % MILLIS_PER_SECOND;
    if (now.modified() != listed.modified() && now.modified() != second) {
      return false;
    }
    // ETags of two forms are no sign of a change: Ozone has listed a time in place of one.
    if (etag.isEmpty() || etag.length() != listedEtag.length()) {
      return true;
    }
    // Only a new listing tells a change within the second from a store that has two ETags.
    return Arrays.stream(fs.listStatus(path.getParent()))
        .map(OpenFile::version)
        .anyMatch(listed::equals);
  }
}
