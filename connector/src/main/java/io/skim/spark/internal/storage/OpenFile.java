package io.skim.spark.internal.storage;

import io.skim.internal.footer.ByteRange;
import io.skim.internal.footer.FileTail;
import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.bridge.S3Objects;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.parquet.io.InputFile;
import org.apache.parquet.io.SeekableInputStream;

/**
 * A listed file, opened once and checked to be the version listed. Its tail is read once too, and
 * serves every later read of those bytes.
 */
public final class OpenFile implements InputFile, Closeable {
  /** On an object store, this many bytes too many cost less than a second request. */
  private static final int SPARE_BYTES = 64 << 10;

  /**
   * When only a footer is wanted, the spare bytes are at most one part in this many of the file.
   */
  private static final int SPARE_SHARE = 16;

  /** Local reads are either small or bypass the buffer, so a large one only reads too much. */
  private static final int LOCAL_BUFFER_BYTES = 4 << 10;

  /**
   * Ranges that touch share one array of at most this size, as a larger one is hard to allocate.
   */
  private static final int MAX_RUN_BYTES = 64 << 20;

  private final FileVersion version;
  private final Path path;
  private final FSDataInputStream in;
  private final boolean vectored;
  private final FileTail tail;
  private final long tailFrom;
  private long bytesRead;

  private OpenFile(
      Configuration conf, FileVersion version, Path path, FSDataInputStream in, int guess)
      throws IOException {
    this.version = version;
    this.path = path;
    this.in = in;
    this.vectored =
        Storage.isObjectStore(path) && conf.getBoolean("parquet.hadoop.vectored.io.enabled", true);
    try {
      this.tail = FileTail.read(this::fetch, version.length(), guess);
    } catch (Throwable e) {
      IOUtils.closeStream(in);
      throw e;
    }
    this.tailFrom = version.length() - tail.bytes().length;
  }

  /**
   * Opens the file and reads its footer.
   *
   * @param footerLength the length of the footer, or 0 if it is not known
   */
  public static OpenFile open(Configuration conf, FileVersion version, int footerLength)
      throws IOException {
    Path path = path(version);
    int spare = Storage.isObjectStore(path) ? SPARE_BYTES : FileTail.TRAILER_BYTES;
    return open(conf, version, path, footerLength + spare, false);
  }

  /**
   * Reads the footer of a file of which nothing else is wanted.
   *
   * @param likelyLength the length of a similar file's footer, or 0
   */
  public static FileTail readTail(Configuration conf, FileVersion version, int likelyLength)
      throws IOException {
    Path path = path(version);
    long spare = likelyLength == 0 ? SPARE_BYTES : version.length() / SPARE_SHARE;
    int guess = Storage.isObjectStore(path) ? likelyLength + (int) Math.min(spare, SPARE_BYTES) : 0;
    try (OpenFile file = open(conf, version, path, guess + FileTail.TRAILER_BYTES, true)) {
      return file.tail;
    }
  }

  private static OpenFile open(
      Configuration conf, FileVersion version, Path path, int guess, boolean tailOnly)
      throws IOException {
    FileSystem fs = path.getFileSystem(conf);
    try {
      FSDataInputStream pinned = S3Objects.openListed(fs, path, version, tailOnly);
      if (pinned != null) {
        return new OpenFile(conf, version, path, pinned, guess);
      }
    } catch (IOException e) {
      // Some stores list another ETag than they serve. The check below tells that from a change.
      if (!S3Objects.isOtherEtag(e)) {
        throw e;
      }
    }
    FSDataInputStream in =
        Storage.isLocal(path) ? fs.open(path, LOCAL_BUFFER_BYTES) : fs.open(path);
    OpenFile file = new OpenFile(conf, version, path, in, guess);
    try {
      if (FileVersions.replacement(fs, path, version) != null) {
        throw new FileChangedException();
      }
      return file;
    } catch (Throwable e) {
      IOUtils.closeStream(in);
      throw e;
    }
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

  public Path path() {
    return path;
  }

  public FileTail tail() {
    return tail;
  }

  /** How many bytes have been fetched, the footer's included. */
  public long bytesRead() {
    return bytesRead;
  }

  /**
   * The bytes of some ranges, which are ascending and do not overlap. Each buffer is on the heap,
   * at position 0, may share its array with others, and lasts until the arena is reset.
   */
  public List<ByteBuffer> read(List<ByteRange> ranges, Arena arena) throws IOException {
    List<ByteRange> runs = new ArrayList<>();
    for (ByteRange range : ranges) {
      if (range.offset() < 0
          || range.length() < 0
          || range.offset() > getLength() - range.length()) {
        throw new EOFException("it has no " + range.length() + " bytes at " + range.offset());
      }
      ByteRange last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
      if (last != null
          && last.end() == range.offset()
          && range.end() - last.offset() <= MAX_RUN_BYTES) {
        runs.set(runs.size() - 1, new ByteRange(last.offset(), last.length() + range.length()));
      } else {
        runs.add(range);
      }
    }
    List<ByteRange> far = runs.stream().takeWhile(run -> run.offset() < tailFrom).toList();
    List<ByteBuffer> fetched = vectored && far.size() > 1 ? VectoredReads.read(in, far) : null;
    bytesRead += fetched == null ? 0 : far.stream().mapToLong(ByteRange::length).sum();
    List<ByteBuffer> buffers = new ArrayList<>();
    for (int i = 0; i < runs.size(); i++) {
      ByteRange run = runs.get(i);
      ByteBuffer bytes = fetched != null && i < far.size() ? fetched.get(i) : read(run, arena);
      while (buffers.size() < ranges.size() && ranges.get(buffers.size()).end() <= run.end()) {
        ByteRange range = ranges.get(buffers.size());
        buffers.add(bytes.slice((int) (range.offset() - run.offset()), range.length()));
      }
    }
    return buffers;
  }

  private ByteBuffer read(ByteRange range, Arena arena) throws IOException {
    byte[] bytes = arena.take(range.length());
    readFully(range.offset(), bytes, 0, range.length());
    return ByteBuffer.wrap(bytes, 0, range.length());
  }

  /** Reads a range that lies in the file. What the tail holds of it is not fetched again. */
  void readFully(long position, byte[] buffer, int offset, int length) throws IOException {
    int missing = (int) Math.max(0, Math.min(length, tailFrom - position));
    if (missing > 0) {
      fetch(position, buffer, offset, missing);
    }
    if (missing < length) {
      int from = (int) (position + missing - tailFrom);
      System.arraycopy(tail.bytes(), from, buffer, offset + missing, length - missing);
    }
  }

  /** Not a positioned read, for which Hadoop's local file system opens the file again. */
  private void fetch(long position, byte[] buffer, int offset, int length) throws IOException {
    if (in.getPos() != position) {
      in.seek(position);
    }
    in.readFully(buffer, offset, length);
    bytesRead += length;
  }

  @Override
  public long getLength() {
    return version.length();
  }

  /** A view of the one stream. Closing it leaves the file open. */
  @Override
  public SeekableInputStream newStream() {
    return new FileView(this);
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
