package io.skim.internal.footer.index;

import io.skim.internal.footer.index.Manifest.Batch;
import io.skim.internal.footer.index.Manifest.Segment;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Gathers the entries of a new version of an index, and writes them a segment at a time. */
public final class IndexWriter {
  /** The driver holds about a segment at a time, and a query reads only those with its files. */
  private static final int SEGMENT_FILES = 10_000;

  private static final int SEGMENT_CHUNKS = 400_000;

  /** A segment that is less than this share of a full one is merged with the next. */
  private static final int SMALL_SHARE = 4;

  private final Segments stored;
  private final String run;
  private final List<Segment> segments = new ArrayList<>();
  private final Map<String, List<Batch>> bloomFiles = new TreeMap<>();
  private final List<IndexedFile> pending = new ArrayList<>();
  private long pendingChunks;

  /** A writer whose files' names start with {@code run}, a UUID. */
  public IndexWriter(IndexFiles files, String run) {
    this.stored = new Segments(files);
    this.run = run;
  }

  /** About how many files of so many columns fill a segment. */
  public static int filesPerSegment(int columns) {
    return Math.min(SEGMENT_FILES, SEGMENT_CHUNKS / Math.max(columns, 1));
  }

  /**
   * Adds entries that hold all their columns. The bloom files that they name are among those given.
   */
  public void add(List<IndexedFile> files, Map<String, List<Batch>> blooms) throws IOException {
    keepBlooms(files, blooms);
    for (IndexedFile file : files) {
      pending.add(file);
      pendingChunks += chunks(file);
      if (pending.size() >= SEGMENT_FILES || pendingChunks >= SEGMENT_CHUNKS) {
        flush();
      }
    }
  }

  /** As {@link #add}, for entries from an older segment, which stays if it is whole and large. */
  public void carry(Segment segment, List<IndexedFile> live, Map<String, List<Batch>> blooms)
      throws IOException {
    long chunks = live.stream().mapToLong(IndexWriter::chunks).sum();
    if (live.size() == segment.files().rows()
        && (live.size() >= SEGMENT_FILES / SMALL_SHARE || chunks >= SEGMENT_CHUNKS / SMALL_SHARE)) {
      keepBlooms(live, blooms);
      segments.add(segment);
    } else {
      add(live, blooms);
    }
  }

  /** Writes what is left, and gives the manifest, which is still to be committed. */
  public Manifest finish(List<List<String>> bloomColumns) throws IOException {
    flush();
    return new Manifest(Manifest.VERSION, bloomColumns, segments, bloomFiles);
  }

  private void keepBlooms(List<IndexedFile> files, Map<String, List<Batch>> blooms) {
    for (IndexedFile file : files) {
      if (file.bloomFile() != null) {
        bloomFiles.computeIfAbsent(file.bloomFile(), blooms::get);
      }
    }
  }

  private static long chunks(IndexedFile file) {
    return (long) file.footer().rowGroups() * file.footer().schema().leaves().size();
  }

  private void flush() throws IOException {
    if (!pending.isEmpty()) {
      segments.add(stored.write(run + "-" + segments.size(), pending));
      pending.clear();
      pendingChunks = 0;
    }
  }
}
