package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.FileVersion;
import io.skim.internal.footer.Selection;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.listing.Listing;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.IoPool;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** One version of an index, with its list of files loaded. Safe for many threads. */
public final class LoadedIndex {
  private static final int BYTES_PER_FILE = 500;

  private record Place(int segment, int row) {}

  /** What is cached of a manifest. It holds nothing of the query that loaded it. */
  private record Contents(
      Manifest manifest, List<List<IndexedFile>> files, Map<FileVersion, Place> places) {}

  private final IndexDirectory directory;
  private final Contents contents;

  LoadedIndex(IndexDirectory directory, String manifest) throws IOException {
    this.directory = directory;
    this.contents =
        directory.cached(
            manifest, () -> load(manifest), all -> (long) BYTES_PER_FILE * all.places().size());
  }

  /** A table's newest index that can be loaded, or null. No fault in an index fails a query. */
  public static @Nullable LoadedIndex of(
      FileIndex files, CaseInsensitiveStringMap options, Configuration conf, FactCache cache) {
    if (!Settings.isOn(Setting.INDEX, SQLConf.get(), options)) {
      return null;
    }
    try {
      IndexDirectory directory = IndexDirectory.find(files, options, conf, cache);
      return directory == null
          ? null
          : directory.newest(directory.recentManifests(), name -> new LoadedIndex(directory, name));
    } catch (IOException | RuntimeException e) {
      IndexDirectory.warn(cache, Settings.text(Setting.INDEX_LOCATION, SQLConf.get(), options), e);
      return null;
    }
  }

  private Contents load(String name) throws IOException {
    Manifest manifest = directory.manifest(name);
    List<List<IndexedFile>> files =
        IoPool.map(
            manifest.segments(),
            Storage.isLocal(directory.path()),
            false,
            directory.segments()::files);
    Map<FileVersion, Place> places = new HashMap<>();
    for (int segment = 0; segment < files.size(); segment++) {
      for (int row = 0; row < files.get(segment).size(); row++) {
        places.put(files.get(segment).get(row).version(), new Place(segment, row));
      }
    }
    return new Contents(manifest, files, places);
  }

  IndexDirectory directory() {
    return directory;
  }

  Manifest manifest() {
    return contents.manifest();
  }

  /** The entry for a listed file, with no column's statistics, or null. */
  @Nullable IndexedFile find(FileVersion listed) {
    Place place = contents.places().get(IndexedFile.key(listed));
    return place == null ? null : contents.files().get(place.segment()).get(place.row());
  }

  /**
   * The entries for some listed files with just the given columns, by the files' numbers. Only the
   * segments that hold those files are read.
   */
  public @Nullable IndexedFile[] find(Listing listing, int[] files, List<ColumnRequest> columns) {
    @Nullable Place[] places = new Place[files.length];
    Arrays.setAll(places, i -> contents.places().get(IndexedFile.key(listing.file(files[i]))));
    List<Integer> needed =
        Arrays.stream(places).filter(Objects::nonNull).map(Place::segment).distinct().toList();
    Map<Integer, List<IndexedFile>> loaded = new ConcurrentHashMap<>();
    IoPool.map(
        needed,
        Storage.isLocal(directory.path()),
        false,
        each -> loaded.put(each, segment(each, columns)));
    @Nullable IndexedFile[] found = new IndexedFile[listing.files()];
    for (int i = 0; i < files.length; i++) {
      Place place = places[i];
      List<IndexedFile> segment = place == null ? null : loaded.get(place.segment());
      if (place != null && segment != null && !segment.isEmpty()) {
        found[files[i]] = segment.get(place.row());
      }
    }
    return found;
  }

  /** A segment's files with some columns, or none if it cannot be read. */
  private List<IndexedFile> segment(int number, List<ColumnRequest> columns) {
    Manifest.Segment segment = manifest().segments().get(number);
    try {
      return directory
          .cached(
              List.of(segment.files(), Set.copyOf(columns)),
              () ->
                  directory
                      .segments()
                      .withColumns(segment, contents.files().get(number), Selection.only(columns)),
              Segments.Loaded::bytes)
          .files();
    } catch (IOException | RuntimeException e) {
      directory.ignore(e);
      return List.of();
    }
  }
}
