package io.skim.internal.footer.index;

import io.skim.internal.footer.index.Manifest.Batch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Writes the bloom filters of some data files, several to a bloom file. */
public final class BloomWriter {
  /** A query loads a bloom file's column whole, even if it needs one filter of it. */
  private static final int MAX_BYTES = 4 << 20;

  /** A probe's sample is one bloom file, so a table has at least this many unless they are tiny. */
  private static final int MIN_FILES = 32;

  private final IndexFiles files;
  private final String prefix;
  private final int enoughRows;
  private final List<List<FileBloom>> pending = new ArrayList<>();
  private final Map<String, List<Batch>> written = new HashMap<>();
  private long bytes;

  /** A writer for some of a table's data files, with a prefix for names that no other uses. */
  public BloomWriter(IndexFiles files, String prefix, int filesInTable) {
    this.files = files;
    this.prefix = prefix;
    this.enoughRows = filesInTable / MIN_FILES;
  }

  /** Takes a data file's filters, if it has any, and gives its entry with the way to them. */
  public IndexedFile add(FileAnalyzer.Findings found) throws IOException {
    if (found.blooms().isEmpty()) {
      return found.file();
    }
    IndexedFile file = found.file().withBlooms(name(), pending.size());
    pending.add(found.blooms());
    bytes +=
        found.blooms().stream().limit(found.blooms().size() / 2).mapToLong(FileBloom::bytes).sum();
    if (bytes >= (pending.size() < enoughRows ? MAX_BYTES : BloomProbe.SMALL_BYTES)) {
      flush();
    }
    return file;
  }

  /** Writes what is left, and gives the batches of each bloom file by its name. */
  public Map<String, List<Batch>> finish() throws IOException {
    flush();
    return written;
  }

  private String name() {
    return prefix + "-" + written.size() + ".blooms.arrow";
  }

  private void flush() throws IOException {
    if (!pending.isEmpty()) {
      written.put(name(), FileBloom.write(files, name(), pending));
      pending.clear();
      bytes = 0;
    }
  }
}
