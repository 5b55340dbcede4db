package io.skim.spark.internal.storage;

import java.io.IOException;
import java.io.InputStream;
import org.apache.parquet.io.DelegatingSeekableInputStream;

/** An open file as parquet-java reads it: a stream with a position of its own. */
final class FileView extends DelegatingSeekableInputStream {
  private final Cursor cursor;

  FileView(OpenFile file) {
    super(new Cursor(file));
    this.cursor = (Cursor) getStream();
  }

  @Override
  public long getPos() {
    return cursor.position;
  }

  @Override
  public void seek(long position) {
    cursor.position = position;
  }

  private static final class Cursor extends InputStream {
    private final OpenFile file;
    private long position;

    Cursor(OpenFile file) {
      this.file = file;
    }

    @Override
    public int read() throws IOException {
      byte[] one = new byte[1];
      return read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }

    /** Fills the buffer, since parquet-java 1.15 reads a bloom filter with one unchecked call. */
    @Override
    public int read(byte[] buffer, int offset, int wanted) throws IOException {
      int count = (int) Math.min(wanted, file.getLength() - position);
      if (count <= 0) {
        return wanted == 0 ? 0 : -1;
      }
      file.readFully(position, buffer, offset, count);
      position += count;
      return count;
    }
  }
}
