package io.skim.internal.footer.index;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;

/** The files in the directory of one index, by name. None is changed once it is written. */
public interface IndexFiles {
  /** A file that is open for reading. */
  interface Input extends Closeable {
    /** So many bytes from an offset, or fewer if the file ends. */
    byte[] read(long offset, int length) throws IOException;
  }

  Input open(String name) throws IOException;

  OutputStream create(String name) throws IOException;

  /** Writes a new file that a reader sees whole or not at all. */
  void publish(String name, byte[] content) throws IOException;

  /** When each file was last modified, in milliseconds. Empty if there is no directory. */
  Map<String, Long> list() throws IOException;

  void delete(String name) throws IOException;
}
