package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.storage.AtomicFiles;
import io.skim.spark.internal.storage.Storage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.jspecify.annotations.Nullable;

/** A catalog's directory: one file for each table and namespace, so that writers share none. */
public final class Warehouse {
  private static final int MAX_NAME_LENGTH = 200;
  private static final Pattern ESCAPED = Pattern.compile("([a-z0-9_-]|%[0-9a-f]{2})+");
  private static final String CHILDREN = ".ns";

  /** What an entry describes. */
  public enum Kind {
    TABLE(".table.json"),
    NAMESPACE(".namespace.json");

    private final String suffix;

    Kind(String suffix) {
      this.suffix = suffix;
    }
  }

  @FunctionalInterface
  private interface Access<T> {
    T to(Path path) throws IOException;
  }

  private final FileSystem fs;
  private final Path root;

  public Warehouse(String location, Configuration conf) {
    Path given = new Path(location);
    this.fs = access("open", given, path -> AtomicFiles.fileSystem(path, conf));
    this.root = fs.makeQualified(given);
  }

  /** Where a table's index is kept. */
  public Path indexLocation(Entry table) {
    return new Path(root, "indexes/" + table.id());
  }

  public boolean exists(Kind kind, List<String> name) {
    return isStorable(name) && access("read", file(kind, name), fs::exists);
  }

  /** The entry, or null if there is none. */
  public @Nullable Entry read(Kind kind, List<String> name) {
    if (!isStorable(name)) {
      return null;
    }
    Path path = file(kind, name);
    try {
      return Entry.parse(AtomicFiles.read(fs, path));
    } catch (IOException e) {
      // A local file that may not be read is reported as not found, too.
      if (e instanceof FileNotFoundException && !exists(kind, name)) {
        return null;
      }
      throw failure("read", path, e);
    }
  }

  /** Fails if no entry can have the name. */
  public static void checkName(List<String> name) {
    if (!isStorable(name)) {
      throw new IllegalArgumentException(
          "Cannot use the name '%s': each part must take 1 to %d characters once it is escaped."
              .formatted(String.join(".", name), MAX_NAME_LENGTH));
    }
  }

  /** Adds an entry unless the name is taken, and tells whether it did. */
  public boolean create(Kind kind, List<String> name, Entry entry) {
    checkName(name);
    return access("write", file(kind, name), path -> AtomicFiles.create(fs, path, entry.toJson()));
  }

  public void replace(Kind kind, List<String> name, Entry entry) {
    Path path = file(kind, name);
    try {
      AtomicFiles.replace(fs, path, entry.toJson());
    } catch (IOException e) {
      throw failure("write", path, e);
    }
  }

  /** Removes an entry's own file, and tells whether there was one. */
  public boolean delete(Kind kind, List<String> name) {
    return isStorable(name) && access("delete", file(kind, name), path -> fs.delete(path, false));
  }

  /** Removes the index that the catalog keeps for a table. */
  public void deleteIndex(Entry table) {
    access("delete", indexLocation(table), path -> fs.delete(path, true));
  }

  /** Whether a table still has an entry, under the name that it had or under any other. */
  public boolean holds(Entry table, List<String> name) {
    Entry there = read(Kind.TABLE, name);
    return (there != null && there.id().equals(table.id())) || holdsBelow(table, List.of());
  }

  private boolean holdsBelow(Entry table, List<String> namespace) {
    Function<String, List<String>> child =
        name -> Stream.concat(namespace.stream(), Stream.of(name)).toList();
    return list(Kind.TABLE, namespace).stream()
            .map(name -> unlessDamaged(child.apply(name)))
            .anyMatch(entry -> entry != null && entry.id().equals(table.id()))
        || list(Kind.NAMESPACE, namespace).stream()
            .anyMatch(name -> holdsBelow(table, child.apply(name)));
  }

  /** A table's entry, or null. One that cannot be read can still be dropped or replaced. */
  public @Nullable Entry unlessDamaged(List<String> table) {
    try {
      return read(Kind.TABLE, table);
    } catch (UncheckedIOException damaged) {
      return null;
    }
  }

  /** The names in a namespace, in order. */
  public List<String> list(Kind kind, List<String> namespace) {
    return access("list", directory(namespace), path -> AtomicFiles.list(fs, path)).stream()
        .map(child -> child.getPath().getName())
        .filter(name -> name.endsWith(kind.suffix))
        .map(name -> name.substring(0, name.length() - kind.suffix.length()))
        .filter(ESCAPED.asMatchPredicate())
        .map(name -> URLDecoder.decode(name, StandardCharsets.UTF_8))
        .sorted()
        .toList();
  }

  private Path file(Kind kind, List<String> name) {
    int last = name.size() - 1;
    return new Path(directory(name.subList(0, last)), escape(name.get(last)) + kind.suffix);
  }

  private Path directory(List<String> namespace) {
    Path path = root;
    for (String part : namespace) {
      path = new Path(path, escape(part) + CHILDREN);
    }
    return path;
  }

  private static boolean isStorable(List<String> name) {
    return !name.isEmpty()
        && name.stream()
            .allMatch(part -> !part.isEmpty() && escape(part).length() <= MAX_NAME_LENGTH);
  }

  /** Leaves no dot, slash or colon, so that no name leads out of its directory. */
  private static String escape(String name) {
    StringBuilder escaped = new StringBuilder();
    for (byte next : name.toLowerCase(Locale.ROOT).getBytes(StandardCharsets.UTF_8)) {
      if ((next >= 'a' && next <= 'z')
          || (next >= '0' && next <= '9')
          || next == '_'
          || next == '-') {
        escaped.append((char) next);
      } else {
        escaped.append('%').append(HexFormat.of().toHexDigits(next));
      }
    }
    return escaped.toString();
  }

  private static <T> T access(String verb, Path path, Access<T> access) {
    try {
      return access.to(path);
    } catch (IOException e) {
      throw failure(verb, path, e);
    }
  }

  private static UncheckedIOException failure(String verb, Path path, IOException raised) {
    IOException cause = (IOException) Storage.withoutPasswords(raised);
    return new UncheckedIOException(
        "Cannot %s %s: %s".formatted(verb, Storage.display(path), cause.getMessage()), cause);
  }
}
