package io.skim.spark.testing;

import io.skim.internal.footer.FileVersion;
import io.skim.spark.internal.storage.OpenFile;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RawLocalFileSystem;

/** Files in memory under any scheme, with a note of each request. It needs no Spark session. */
public final class MemoryStore {
  private final Map<String, byte[]> contents = new ConcurrentHashMap<>();
  private final Map<String, FileStatus> statuses = new ConcurrentHashMap<>();
  private final List<String> requests = Collections.synchronizedList(new ArrayList<>());
  private final Setup conf = new Setup(this);
  private final String root;
  private volatile boolean down;

  /** A store with a root such as {@code hdfs://name}. Nothing leaves this JVM. */
  public MemoryStore(String root) {
    this.root = root;
    String scheme = URI.create(root).getScheme();
    conf.set("fs." + scheme + ".impl", Client.class.getName());
    conf.setBoolean("fs." + scheme + ".impl.disable.cache", true);
  }

  public Configuration conf() {
    return conf;
  }

  /** Writes a file, and gives it as it would be listed. */
  public FileVersion put(String name, byte[] content, long modified) {
    FileStatus status =
        new FileStatus(content.length, false, 1, 1, modified, new Path(root + "/" + name));
    contents.put(name, content);
    statuses.put(name, status);
    return OpenFile.version(status);
  }

  public void delete(String name) {
    statuses.remove(name);
  }

  /** Makes every request fail from now on. */
  public void goDown() {
    down = true;
  }

  /** The requests since the last call: "open", "status", or "read" and a number of bytes. */
  public List<String> drain() {
    List<String> all = List.copyOf(requests);
    requests.clear();
    return all;
  }

  /** So many bytes that end as a Parquet file does, around a footer that is never parsed. */
  public static byte[] file(int length, int footerLength) {
    byte[] bytes = new byte[length];
    new Random(length).nextBytes(bytes);
    ByteBuffer.wrap(bytes, length - 8, 8)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt(footerLength)
        .put("PAR1".getBytes(StandardCharsets.US_ASCII));
    return bytes;
  }

  private FileStatus request(String kind, Path path) throws IOException {
    requests.add(kind);
    if (down) {
      throw new IOException("no answer to " + kind + " of " + path);
    }
    FileStatus status = statuses.get(path.getName());
    if (status == null) {
      throw new FileNotFoundException(path + " is not there");
    }
    return status;
  }

  /** Carries the store to the file systems that Hadoop makes. */
  private static final class Setup extends Configuration {
    final MemoryStore store;

    Setup(MemoryStore store) {
      super(false);
      this.store = store;
    }
  }

  /** Hadoop's way to the store. */
  public static final class Client extends RawLocalFileSystem {
    private MemoryStore store() {
      return ((Setup) getConf()).store;
    }

    @Override
    public FileStatus getFileStatus(Path path) throws IOException {
      return store().request("status", path);
    }

    @Override
    public FSDataInputStream open(Path path, int bufferSize) throws IOException {
      store().request("open", path);
      return new FSDataInputStream(
          new Bytes(store().contents.get(path.getName()), store().requests));
    }
  }

  private static final class Bytes extends FSInputStream {
    private final byte[] content;
    private final List<String> requests;
    private int position;

    Bytes(byte[] content, List<String> requests) {
      this.content = content;
      this.requests = requests;
    }

    @Override
    public int read() {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    @Override
    public int read(byte[] buffer, int offset, int wanted) {
      int count = Math.min(wanted, content.length - position);
      if (count <= 0) {
        return -1;
      }
      requests.add("read " + count);
      System.arraycopy(content, position, buffer, offset, count);
      position += count;
      return count;
    }

    @Override
    public void seek(long target) {
      position = (int) target;
    }

    @Override
    public long getPos() {
      return position;
    }

    @Override
    public boolean seekToNewSource(long target) {
      return false;
    }
  }
}
