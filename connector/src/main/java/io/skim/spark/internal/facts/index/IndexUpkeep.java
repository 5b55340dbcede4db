package io.skim.spark.internal.facts.index;

import io.skim.internal.footer.index.Manifests;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.facts.cache.FactCache;
import io.skim.spark.internal.listing.StorageSource;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Builds, extends and drops the index of a directory, wherever the session finds it. */
public final class IndexUpkeep {
  private static final Logger LOG = LoggerFactory.getLogger(IndexUpkeep.class);

  private IndexUpkeep() {}

  /**
   * Adds to a directory's index the files that it lacks, if it has an index. A failure is only
   * logged, as queries are right without.
   *
   * @param options the table's read options
   * @param listed lists the table anew. It is called only if there is an index.
   */
  public static void addNewFiles(
      SparkSession session,
      Path root,
      Map<String, String> options,
      Supplier<HadoopFsRelation> listed) {
    try {
      Storage storage = new StorageSource(session, Scala.options(options)).current();
      Path qualified = root.getFileSystem(storage.conf()).makeQualified(root);
      List<IndexDirectory> indexes =
          new IndexPlaces(
                  List.of(qualified),
                  new CaseInsensitiveStringMap(options),
                  session.sessionState().conf())
              .existing(storage.conf());
      if (!indexes.isEmpty()) {
        HadoopFsRelation relation = listed.get();
        for (IndexDirectory index : indexes) {
          new IndexBuilder(relation, storage, index, false).build(List.of());
        }
      }
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        Thread.currentThread().interrupt();
      }
      LOG.warn(
          "The index of {} lacks the new files. Queries are still right. ANALYZE TABLE adds them. {}",
          Storage.display(root),
          Storage.display(e));
    }
  }

  /** Whether ANALYZE has an index to bring up to date, or a place for a new one. */
  public static boolean canAnalyze(HadoopFsRelation relation, Storage storage) {
    IndexPlaces places = places(relation);
    return places.canCreate() || !places.existing(storage.conf()).isEmpty();
  }

  /**
   * Brings the table's index up to date, and says what that took. Any others that the directory has
   * follow, so that no name of it is left with a worse one.
   *
   * @param givenPaths the table's paths as the user gave them, which may be globs
   * @param bloomColumns the paths of columns to have bloom filters, besides those that have them
   */
  public static String analyze(
      HadoopFsRelation relation,
      Storage storage,
      List<String> givenPaths,
      List<List<String>> bloomColumns) {
    IndexPlaces places = places(relation);
    try {
      List<IndexDirectory> existing = places.existing(storage.conf());
      IndexDirectory own = places.own(storage.conf());
      if (own == null && existing.isEmpty()) {
        throw noPlace(relation);
      }
      IndexDirectory first = own != null ? own : existing.get(0);
      List<Path> roots = IndexPlaces.roots(relation.location(), Settings.options(relation));
      IndexPlacement.check(first.path(), roots, relation.location(), givenPaths, storage.conf());
      List<List<String>> columns = new ArrayList<>(bloomColumns);
      List<IndexDirectory> others =
          existing.stream().filter(index -> !index.path().equals(first.path())).toList();
      if (others.size() == existing.size() && !others.isEmpty()) {
        // Queries will use the new index in place of that one.
        columns.addAll(0, IndexBuilder.bloomColumns(others.get(0)));
      }
      StringBuilder result =
          new StringBuilder(new IndexBuilder(relation, storage, first, true).build(columns));
      result.append(" The index is in ").append(place(first)).append('.');
      for (IndexDirectory other : others) {
        result.append(
            follow(new IndexBuilder(relation, storage, other, true), other, bloomColumns));
      }
      noteChange(places, first, storage);
      return result.toString();
    } catch (IOException e) {
      throw failure("write", relation, e);
    }
  }

  /** A session may be allowed to read another's index, and not to write it. */
  private static String follow(
      IndexBuilder builder, IndexDirectory index, List<List<String>> bloomColumns) {
    try {
      builder.build(bloomColumns);
      return " The one in %s is up to date too.".formatted(place(index));
    } catch (Exception e) {
      if (e instanceof InterruptedException) {
        throw Scala.raise(e);
      }
      return " The one in %s is left as it was: %s"
          .formatted(place(index), Storage.display(String.valueOf(e.getMessage())));
    }
  }

  /** Removes the index that the table's queries use, and says so. Null if there is none. */
  public static @Nullable String drop(HadoopFsRelation relation, Storage storage) {
    IndexPlaces places = places(relation);
    if (places.isEmpty()) {
      throw noPlace(relation);
    }
    try {
      List<IndexDirectory> existing = places.existing(storage.conf());
      // With no index, a failed ANALYZE may still have left files.
      IndexDirectory directory = existing.isEmpty() ? places.own(storage.conf()) : existing.get(0);
      if (directory == null) {
        return null;
      }
      boolean dropped = new Manifests(directory).drop();
      FactCache.forget(directory.path()::equals);
      if (directory.list().isEmpty()) {
        directory.fs().delete(directory.path(), false);
      }
      noteChange(places, directory, storage);
      String next =
          existing.size() < 2 ? "" : " Queries now use the one in " + place(existing.get(1)) + ".";
      return dropped ? "Dropped the index." + next : null;
    } catch (IOException e) {
      throw failure("drop", relation, e);
    }
  }

  /** Lets the next query, and an EXPLAIN that looks at no storage, see what has changed. */
  private static void noteChange(IndexPlaces places, IndexDirectory changed, Storage storage) {
    IndexPlaces.MEMORY.remove(changed.path().getParent(), CatalogIndexes.CONTENTS);
    places.existing(storage.conf());
  }

  private static IndexPlaces places(HadoopFsRelation relation) {
    return IndexPlaces.of(
        relation.location(),
        Settings.options(relation),
        relation.sparkSession().sessionState().conf());
  }

  private static String place(IndexDirectory index) {
    return Storage.display(index.path().getParent());
  }

  private static String name(HadoopFsRelation relation) {
    return Storage.describe(IndexPlaces.roots(relation.location(), Settings.options(relation)));
  }

  private static IllegalArgumentException noPlace(HadoopFsRelation relation) {
    return new IllegalArgumentException(
        "Cannot find a place for the index of %s: set %s to a directory outside the data."
            .formatted(name(relation), Setting.INDEX_LOCATION.key()));
  }

  private static UncheckedIOException failure(
      String verb, HadoopFsRelation relation, IOException e) {
    IOException cause = (IOException) Storage.withoutPasswords(e);
    return new UncheckedIOException(
        "Cannot %s the index of %s: %s".formatted(verb, name(relation), cause.getMessage()), cause);
  }
}
