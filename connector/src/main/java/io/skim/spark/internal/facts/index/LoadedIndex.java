package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Selection;
import io.skim.internal.footer.index.BloomProbe;
import io.skim.internal.footer.index.IndexContents;
import io.skim.internal.footer.index.IndexedFile;
import io.skim.internal.footer.index.Manifest;
import io.skim.internal.footer.index.Manifests;
import io.skim.internal.footer.index.Segments;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.storage.FanOut;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A table's index as one query reads it: through the cache, and with no fault in it fatal. */
public final class LoadedIndex {
  private static final Logger LOG = LoggerFactory.getLogger(LoadedIndex.class);

  /**
   * An older manifest is still true of the files that it names, so a late look costs only speed.
   */
  static final Duration RECENT = Duration.ofSeconds(10);

  private record Look(List<String> manifests, Instant time) {}

  private final IndexDirectory directory;
  private final FactCache cache;
  private final IndexContents contents;

  private LoadedIndex(IndexDirectory directory, FactCache cache, String manifest)
      throws IOException {
    this.directory = directory;
    this.cache = cache;
    this.contents =
        cache.load(directory.path(), manifest, () -> load(manifest), IndexContents::weight);
  }

  /** The first of a table's indexes that can be loaded, or null. */
  public static @Nullable LoadedIndex of(IndexPlaces places, Configuration conf, FactCache cache) {
    List<LoadedIndex> found = places.find(1, conf, cache, directory -> newest(directory, cache));
    return found.isEmpty() ? null : found.get(0);
  }

  private static @Nullable LoadedIndex newest(IndexDirectory directory, FactCache cache)
      throws IOException {
    Look look = cache.get(directory.path(), Look.class);
    if (look == null || look.time().plus(RECENT).isBefore(Instant.now())) {
      look = new Look(new Manifests(directory).names(), Instant.now());
      cache.put(directory.path(), Look.class, look, 0);
    }
    for (String name : look.manifests()) {
      try {
        return new LoadedIndex(directory, cache, name);
      } catch (IOException | RuntimeException | LinkageError e) {
        ignore(cache, directory.path(), e.getMessage());
      }
    }
    return null;
  }

  private IndexContents load(String name) throws IOException {
    Manifest manifest = new Manifests(directory).read(name);
    return new IndexContents(manifest, map(manifest.segments(), new Segments(directory)::files));
  }

  /** The entry for a listed file, with no column's statistics, or null. */
  @Nullable IndexedFile find(FileVersion listed) {
    return contents.find(IndexDirectory.key(listed));
  }

  /** The entry, or null, for each of some listed files, with just the given columns. */
  public List<@Nullable IndexedFile> find(List<FileVersion> listed, List<ColumnRequest> columns) {
    return contents.find(
        listed.stream().map(IndexDirectory::key).toList(),
        segments -> map(segments, segment -> withColumns(segment, columns)));
  }

  private List<IndexedFile> withColumns(int number, List<ColumnRequest> columns) {
    Manifest.Segment segment = contents.manifest().segments().get(number);
    FactCache.Loader<Segments.Loaded> loader =
        () ->
            new Segments(directory)
                .withColumns(segment, contents.files(number), Selection.only(columns));
    try {
      Object part = List.of(segment.files(), Set.copyOf(columns));
      return cache.load(directory.path(), part, loader, Segments.Loaded::bytes).files();
    } catch (IOException | RuntimeException e) {
      ignore(cache, directory.path(), e.getMessage());
      return List.of();
    }
  }

  /** A probe of the index's bloom filters, for a scan that reads so many columns. */
  public BloomProbe blooms(FanOut fanOut, long maxBytesOnDriver, int columnsRead) {
    BloomReader reader = new BloomReader(fanOut, directory.path(), cache);
    return new BloomProbe(contents.manifest(), reader, maxBytesOnDriver, columnsRead);
  }

  private <I, O> List<O> map(List<I> items, IoPool.Mapping<I, O> mapping) {
    return IoPool.map(items, Storage.isLocal(directory.path()), false, mapping);
  }

  /** Says once that the index in a directory, or a part of it, is of no use. */
  static void ignore(FactCache cache, Object directory, @Nullable String why) {
    // A newer run may have removed the file.
    cache.remove(directory, Look.class);
    String what = Storage.display("skim index in " + directory + ": " + why);
    if (cache.get(what, "warned") == null) {
      cache.put(what, "warned", true, what.length());
      LOG.warn(
          "Ignoring what cannot be read of the {}. Queries are still right. ANALYZE TABLE rebuilds it.",
          what);
    }
  }
}
