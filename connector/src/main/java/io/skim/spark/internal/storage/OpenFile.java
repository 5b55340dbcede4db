package io.skim.spark.internal.storage;

import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.FileVersion;
import java.io.Closeable;
import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * A listed file, opened once and checked to be the version listed. Its tail is read once too, and
 * serves every later read of the footer or of the indexes before it.
 */
public final class OpenFile implements InputFile, Closeable {
  private static final int LOCAL_TAIL_BYTES = 4 << 10;
  private static final int REMOTE_TAIL_BYTES = 64 << 10;
  private static final int MILLIS_PER_SECOND = 1_000;

  private final FileVersion version;
  private final Path path;
  private final FSDataInputStream in;
  private final FileTail tail;

  private OpenFile(FileVersion version, Path path, FSDataInputStream in, FileTail tail) {
    this.version = version;
    this.path = path;
    this.in = in;
    this.tail = tail;
  }

  /**
   * Opens the file and reads its footer.
   *
   * @param footerLength the likely length of the footer, or 0 for no idea
   */
  public static OpenFile open(Configuration conf, FileVersion version, int footerLength)
      throws IOException {
    return open(conf, version, footerLength, false);
  }

  private static OpenFile open(
      Configuration conf, FileVersion version, int footerLength, boolean tailOnly)
      throws IOException {
    Path path = path(version);
    FileSystem fs = path.getFileSystem(conf);
    int guess = footerLength + (Storage.isLocal(path) ? LOCAL_TAIL_BYTES : REMOTE_TAIL_BYTES);
    FSDataInputStream pinned = S3Objects.openListed(fs, path, version, tailOnly);
    FSDataInputStream in = pinned == null ? plainly(fs, path) : pinned;
    try {
      FileTail tail;
      try {
        // Not a positioned read, for which Hadoop's local file system opens the file again.
        tail =
            FileTail.read(
                (position, buffer, offset, length) -> {
                  in.seek(position);
                  in.readFully(buffer, offset, length);
                },
                version.length(),
                guess);
      } catch (IOException e) {
        if (isListed(version, fs.getFileStatus(path))) {
          throw e;
        }
        // A pinned stream refuses a new version unseen, so nothing says that it is corrupt.
        throw pinned == null ? changedAndUnreadable(e) : new UnreadableFileException.Changed();
      }
      if (pinned == null && !isListed(version, fs.getFileStatus(path))) {
        throw new UnreadableFileException.Changed();
      }
      return new OpenFile(version, path, in, tail);
    } catch (Throwable e) {
      in.close();
      throw e;
    }
  }

  /** Reads the footer of a file of which nothing else is wanted. */
  public static FileTail readTail(Configuration conf, FileVersion version, int footerLength)
      throws IOException {
    try (OpenFile file = open(conf, version, footerLength, true)) {
      return file.tail();
    }
  }

  /** Local reads are either small or bypass the buffer, so a large one only reads too much. */
  private static FSDataInputStream plainly(FileSystem fs, Path path) throws IOException {
    return Storage.isLocal(path) ? fs.open(path, LOCAL_TAIL_BYTES) : fs.open(path);
  }

  /** To ignoreCorruptFiles this is a corrupt file, as it is for Spark's reader. */
  private static IOException changedAndUnreadable(IOException cause) {
    return new IOException(new UnreadableFileException.Changed().getMessage(), cause);
  }

  public static FileVersion version(FileStatus status) {
    String etag = status instanceof EtagSource source ? source.getEtag() : null;
    return new FileVersion(
        status.getPath().toUri().toString(),
        status.getLen(),
        status.getModificationTime(),
        etag == null ? "" : etag);
  }

  public static Path path(FileVersion version) {
    return new Path(URI.create(version.uri()));
  }

  public static boolean isWholeSecond(long millis) {
    return millis % MILLIS_PER_SECOND == 0;
  }

  private static boolean isListed(FileVersion listed, FileStatus status) {
    if (status.getLen() != listed.length()) {
      return false;
    }
    if (!listed.etag().isEmpty() && status instanceof EtagSource now && now.getEtag() != null) {
      return listed.etag().replace("\"", "").equals(now.getEtag().replace("\"", ""));
    }
    // Some stores give milliseconds in a listing, but only seconds for one file.
    long modified = status.getModificationTime();
    return modified == listed.modified()
        || (isWholeSecond(modified)
            && modified / MILLIS_PER_SECOND == listed.modified() / MILLIS_PER_SECOND);
  }

  public Path path() {
    return path;
  }

  public FileTail tail() {
    return tail;
  }

  @Override
  public long getLength() {
    return version.length();
  }

  /** A view of the one stream. Closing it leaves the file open. */
  @Override
  public SeekableInputStream newStream() {
    return new ViewStream(new FileView(in, !Storage.isLocal(path), version.length(), tail.bytes()));
  }

  @Override
  public void close() throws IOException {
    in.close();
  }

  @Override
  public String toString() {
    return Storage.display(path);
  }
}
