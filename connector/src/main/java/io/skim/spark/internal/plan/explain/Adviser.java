package io.skim.spark.internal.plan.explain;

import io.skim.spark.internal.facts.index.IndexDirectory;
import io.skim.spark.internal.facts.index.IndexPlaces;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** Words the advice for one table, with SQL that runs as it is printed. It touches no storage. */
public final class Adviser {
  private static final Pattern PLAIN_NAME = Pattern.compile("[a-zA-Z_]\\w*");
  private static final Pattern PLAIN_VALUE = Pattern.compile("[\\w/:.@=+]+(-[\\w/:.@=+]+)*");
  private static final Pattern GLOB = Pattern.compile("[{}\\[\\]*?\\\\]");

  /** The read options that have no bearing on a table's files, its columns or its index's place. */
  private static final Set<String> INCIDENTAL =
      Stream.concat(
              Stream.of("path", "paths", "metadataTable", IndexDirectory.TABLE_ROOT),
              Arrays.stream(Setting.values())
                  .filter(setting -> setting != Setting.INDEX_LOCATION)
                  .map(Setting::option))
          .map(option -> option.toLowerCase(Locale.ROOT))
          .collect(Collectors.toUnmodifiableSet());

  private final HadoopFsRelation table;
  private final List<String> name;
  private final CaseInsensitiveStringMap options;
  private final SQLConf session;
  private @Nullable IndexPlaces places;

  /**
   * An adviser for a table.
   *
   * @param name the parts of its name in SQL, or none
   */
  public Adviser(
      HadoopFsRelation table,
      List<String> name,
      CaseInsensitiveStringMap options,
      SQLConf session) {
    this.table = table;
    this.name = name;
    this.options = options;
    this.session = session;
  }

  IndexPlaces places() {
    if (places == null) {
      places = IndexPlaces.of(table.location(), options, session);
    }
    return places;
  }

  /** To build the index, or bring it up to date, with bloom filters for some columns. */
  public Advice analyze(String words, List<List<String>> bloomColumns) {
    String what =
        "COMPUTE STATISTICS FOR "
            + (bloomColumns.isEmpty()
                ? "ALL COLUMNS"
                : bloomColumns.stream()
                    .map(this::bloomColumn)
                    .collect(Collectors.joining(", ", "COLUMNS ", "")));
    boolean hasPlace = places().canCreate() || Boolean.TRUE.equals(places().lastSeen());
    String target = target();
    if (target == null) {
      return Advice.of(
          "%s: %smake a temporary view of this read, and ANALYZE it with %s"
              .formatted(
                  words, hasPlace ? "" : "set " + Setting.INDEX_LOCATION.key() + ", ", what));
    }
    List<String> statements = new ArrayList<>();
    if (!hasPlace) {
      String place = Storage.display(new Path(session.warehousePath(), "skim-indexes"));
      statements.add(
          "SET %s=%s"
              .formatted(
                  Setting.INDEX_LOCATION.key(),
                  PLAIN_VALUE.matcher(place).matches() ? place : quoted(place)));
    }
    statements.add("ANALYZE TABLE " + target + " " + what);
    return new Advice(words, List.copyOf(statements));
  }

  /** To write the table in the order of a column. */
  public Advice cluster(List<String> column) {
    return Advice.of("Write the table with the option clusterBy=" + dotted(column));
  }

  /** The table in SQL, or null if neither a name nor one path stands for this read. */
  private @Nullable String target() {
    // By its name, a Parquet table would get Spark's statistics too, which refuse nested columns.
    if (!name.isEmpty() && !options.containsKey(IndexDirectory.TABLE_ROOT)) {
      return dotted(name);
    }
    List<Path> roots = IndexPlaces.roots(table.location(), options);
    if (roots.size() != 1 || !INCIDENTAL.containsAll(options.keySet())) {
      return null;
    }
    return "skim." + quoted(GLOB.matcher(Storage.display(roots.get(0))).replaceAll("\\\\$0"));
  }

  /** FOR COLUMNS takes one identifier for each, so a nested field's whole name is quoted again. */
  private String bloomColumn(List<String> path) {
    if (path.size() == 1) {
      return identifier(path.get(0));
    }
    String dotted = dotted(path);
    boolean taken = Arrays.stream(table.schema().fieldNames()).anyMatch(dotted::equalsIgnoreCase);
    return quoted(
        taken ? path.stream().map(Adviser::quoted).collect(Collectors.joining(".")) : dotted);
  }

  private String dotted(List<String> parts) {
    return parts.stream().map(this::identifier).collect(Collectors.joining("."));
  }

  private String identifier(String part) {
    return PLAIN_NAME.matcher(part).matches() && !session.enforceReservedKeywords()
        ? part
        : quoted(part);
  }

  private static String quoted(String text) {
    return "`" + text.replace("`", "``") + "`";
  }
}
