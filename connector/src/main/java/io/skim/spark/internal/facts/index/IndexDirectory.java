package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.index.IndexFiles;
import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** The directory of one table's index, in a Hadoop file system. */
public record IndexDirectory(FileSystem fs, Path path) implements IndexFiles {
  /** An option that gives a table's root, where its listing has other roots. Not for users. */
  public static final String TABLE_ROOT = "__skim_table_root";

  /** A read is either a whole batch, which bypasses the buffer, or one block of a filter. */
  private static final int BUFFER_BYTES = 512;

  static IndexDirectory at(Path path, Configuration conf) throws IOException {
    FileSystem fs = AtomicFiles.fileSystem(path, conf);
    return new IndexDirectory(fs, fs.makeQualified(path));
  }

  /** A listed file as the index names it, which is without any password. */
  static FileVersion key(FileVersion file) {
    return file.uri().indexOf('@') < 0
        ? file
        : new FileVersion(Storage.display(file.uri()), file.length(), file.modified(), file.etag());
  }

  @Override
  public Input open(String name) throws IOException {
    FSDataInputStream in = fs.open(new Path(path, name), BUFFER_BYTES);
    return new Input() {
      @Override
      public byte[] read(long offset, int length) throws IOException {
        in.seek(offset);
        // Not into an array of that length, which comes from a manifest that may be damaged.
        return in.readNBytes(length);
      }

      @Override
      public void close() throws IOException {
        in.close();
      }
    };
  }

  @Override
  public OutputStream create(String name) throws IOException {
    return fs.create(new Path(path, name), false);
  }

  @Override
  public void publish(String name, byte[] content) throws IOException {
    if (!AtomicFiles.create(fs, new Path(path, name), content)) {
      throw new IOException(name + " could not be written");
    }
  }

  @Override
  public Map<String, Long> list() throws IOException {
    return AtomicFiles.list(fs, path).stream()
        .collect(
            Collectors.toMap(file -> file.getPath().getName(), FileStatus::getModificationTime));
  }

  @Override
  public void delete(String name) throws IOException {
    fs.delete(new Path(path, name), false);
  }
}
