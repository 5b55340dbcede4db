package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.index.Manifests;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.FileIndex;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * The places where a session may find the index of one directory, by whichever name it is read: the
 * read option, the session's setting, and the warehouse of each SkimCatalog. Making one touches no
 * storage.
 */
public final class IndexPlaces {
  /** What is remembered of places. It holds no data, so it is the same for every user. */
  static final FactCache MEMORY = new FactCache("index places", Long.MAX_VALUE);

  private static final int NAME_DIGITS = 32;

  /** Somewhere that holds the indexes of many tables. */
  sealed interface Place permits Location, CatalogIndexes {
    /** The directories that may hold the index with a key. */
    List<Path> directories(String key) throws IOException;
  }

  /** An index location. */
  record Location(String directory) implements Place {
    @Override
    public List<Path> directories(String key) {
      return List.of(new Path(directory, key));
    }

    @Override
    public String toString() {
      return Storage.display(directory);
    }
  }

  private final List<Path> roots;
  private final @Nullable Location own;
  private final List<Place> places = new ArrayList<>();

  IndexPlaces(List<Path> roots, CaseInsensitiveStringMap options, SQLConf session) {
    String given = Settings.text(Setting.INDEX_LOCATION, session, options);
    this.roots = roots;
    this.own = given.isBlank() ? null : new Location(given);
    if (own != null) {
      places.add(own);
      String shared = session.getConfString(Setting.INDEX_LOCATION.key(), "");
      if (!shared.isBlank() && !shared.equals(given)) {
        places.add(new Location(shared));
      }
    }
    places.addAll(CatalogIndexes.of(session));
  }

  /** The places for a table that is read with some options. */
  public static IndexPlaces of(FileIndex files, CaseInsensitiveStringMap options, SQLConf session) {
    return new IndexPlaces(roots(files, options), options, session);
  }

  /** The paths that a table's index belongs to. */
  public static List<Path> roots(FileIndex files, CaseInsensitiveStringMap options) {
    String root = options.get(IndexDirectory.TABLE_ROOT);
    return root == null ? Scala.list(files.rootPaths()) : List.of(new Path(root));
  }

  public boolean isEmpty() {
    return places.isEmpty();
  }

  /** Whether ANALYZE has a place for a new index. */
  public boolean canCreate() {
    return own != null;
  }

  /** Whether an index was there when the places were last looked at, or null if they never were. */
  public @Nullable Boolean lastSeen() {
    String key = isEmpty() ? "" : key();
    boolean allKnown = true;
    for (Place place : places) {
      Boolean seen = MEMORY.get(key, place);
      if (seen != null && seen) {
        return true;
      }
      allKnown &= seen != null;
    }
    return allKnown ? false : null;
  }

  /** Where ANALYZE puts a new index, or null if no location is set. */
  @Nullable IndexDirectory own(Configuration conf) throws IOException {
    return own == null ? null : IndexDirectory.at(own.directories(key()).get(0), conf);
  }

  /** What is made of a directory that may hold an index, or null if it holds none. */
  @FunctionalInterface
  interface Opener<T> {
    @Nullable T open(IndexDirectory directory) throws IOException;
  }

  /** Up to so many of the table's indexes, its own first. A place that fails is passed over. */
  <T> List<T> find(int limit, Configuration conf, FactCache cache, Opener<T> opener) {
    String key = isEmpty() ? "" : key();
    Map<Path, Optional<T>> opened = new LinkedHashMap<>();
    List<T> found = new ArrayList<>();
    for (int i = 0; i < places.size() && found.size() < limit; i++) {
      Place place = places.get(i);
      boolean seen = false;
      try {
        for (Path path : place.directories(key)) {
          IndexDirectory directory = IndexDirectory.at(path, conf);
          if (found.size() < limit && !opened.containsKey(directory.path())) {
            Optional<T> index = Optional.ofNullable(opener.open(directory));
            opened.put(directory.path(), index);
            index.ifPresent(found::add);
          }
          seen |= opened.getOrDefault(directory.path(), Optional.empty()).isPresent();
        }
      } catch (IOException | RuntimeException e) {
        LoadedIndex.ignore(cache, place, e.getMessage());
      }
      if (!Boolean.valueOf(seen).equals(MEMORY.get(key, place))) {
        MEMORY.put(key, place, seen, 0);
      }
    }
    return found;
  }

  /** The directories that hold an index of the table now, the one that queries use first. */
  List<IndexDirectory> existing(Configuration conf) {
    places.forEach(place -> MEMORY.remove(place, CatalogIndexes.CONTENTS));
    return find(
        Integer.MAX_VALUE,
        conf,
        FactCache.OFF,
        directory -> new Manifests(directory).names().isEmpty() ? null : directory);
  }

  private String key() {
    // One spelling of each root, whether or not it has an empty authority or a last slash.
    String table =
        roots.stream()
            .map(each -> Storage.display(each).replaceFirst(":///", ":/").replaceFirst("/+$", ""))
            .sorted()
            .collect(Collectors.joining("\n"));
    return DigestUtils.sha256Hex(table).substring(0, NAME_DIGITS);
  }

  @Override
  public String toString() {
    return places.stream().map(Place::toString).collect(Collectors.joining(" or "));
  }
}
