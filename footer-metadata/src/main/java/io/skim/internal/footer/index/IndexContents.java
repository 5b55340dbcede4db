package io.skim.internal.footer.index;

import io.skim.internal.footer.FileVersion;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One version of an index with its list of files, and no column's statistics. Immutable. */
public final class IndexContents {
  private static final int BYTES_PER_FILE = 500;

  private record Place(int segment, int row) {}

  private final Manifest manifest;
  private final List<List<IndexedFile>> segments;
  private final Map<FileVersion, Place> places = new HashMap<>();

  /** The contents of a manifest, given the {@link Segments#files files} of each of its segments. */
  public IndexContents(Manifest manifest, List<List<IndexedFile>> segments) {
    this.manifest = manifest;
    this.segments = segments;
    for (int segment = 0; segment < segments.size(); segment++) {
      for (int row = 0; row < segments.get(segment).size(); row++) {
        places.put(segments.get(segment).get(row).version(), new Place(segment, row));
      }
    }
  }

  public Manifest manifest() {
    return manifest;
  }

  public List<IndexedFile> files(int segment) {
    return segments.get(segment);
  }

  /** The entry for a version of a file, or null. */
  public @Nullable IndexedFile find(FileVersion version) {
    Place place = places.get(version);
    return place == null ? null : segments.get(place.segment()).get(place.row());
  }

  /**
   * The entry, or null, for each of some versions, from segments that have been given columns.
   *
   * @param load gives the files of the segments with some numbers, or none for one that is damaged
   */
  public List<@Nullable IndexedFile> find(
      List<FileVersion> versions, Function<List<Integer>, List<List<IndexedFile>>> load) {
    List<@Nullable Place> found = versions.stream().map(places::get).toList();
    List<Integer> needed =
        found.stream().filter(Objects::nonNull).map(Place::segment).distinct().toList();
    Iterator<List<IndexedFile>> each = load.apply(needed).iterator();
    List<List<IndexedFile>> loaded =
        new ArrayList<>(Collections.nCopies(segments.size(), List.of()));
    needed.forEach(segment -> loaded.set(segment, each.next()));
    List<@Nullable IndexedFile> entries = new ArrayList<>(found.size());
    for (Place place : found) {
      boolean has = place != null && !loaded.get(place.segment()).isEmpty();
      entries.add(place != null && has ? loaded.get(place.segment()).get(place.row()) : null);
    }
    return entries;
  }

  /** About how many bytes of heap this takes. */
  public long weight() {
    return (long) BYTES_PER_FILE * places.size();
  }
}
