package io.skim.spark;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.SparkFit;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.table.catalog.Credentials;
import io.skim.spark.internal.table.catalog.Entry;
import io.skim.spark.internal.table.catalog.KeptTable;
import io.skim.spark.internal.table.catalog.SkimOnly;
import io.skim.spark.internal.table.catalog.Warehouse;
import io.skim.spark.internal.table.catalog.Warehouse.Kind;
import io.skim.spark.internal.table.reports.MetadataTable;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.analysis.NamespaceAlreadyExistsException;
import org.apache.spark.sql.catalyst.analysis.NoSuchNamespaceException;
import org.apache.spark.sql.catalyst.analysis.NoSuchTableException;
import org.apache.spark.sql.catalyst.analysis.NonEmptyNamespaceException;
import org.apache.spark.sql.catalyst.analysis.TableAlreadyExistsException;
import org.apache.spark.sql.connector.catalog.CatalogV2Util;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.NamespaceChange;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.StagingTableCatalog;
import org.apache.spark.sql.connector.catalog.SupportsNamespaces;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * A catalog of Parquet directories that needs no server. Its entries are JSON files under the
 * directory that its option {@code warehouse} names. It never writes to or deletes a table's data.
 */
@SuppressWarnings("deprecation") // only the forms that take a StructType are on every Spark line
public final class SkimCatalog implements StagingTableCatalog, SupportsNamespaces, SkimOnly {
  private record Loaded(Entry entry, KeptTable table) {}

  /** A new entry that has been checked. Spark commits it in place of the old, or drops it. */
  private record Staged(String name, StructType schema, Runnable commit) implements StagedTable {
    @Override
    public Set<TableCapability> capabilities() {
      return Set.of();
    }

    @Override
    public void commitStagedChanges() {
      commit.run();
    }

    @Override
    public void abortStagedChanges() {}
  }

  // A table is kept until its entry changes, whichever driver changes it.
  private final Map<List<String>, Loaded> loaded = new ConcurrentHashMap<>();
  private String name = "";
  private @Nullable Warehouse warehouse;

  @Override
  public void initialize(String name, CaseInsensitiveStringMap options) {
    SparkFit.check();
    String location = options.getOrDefault("warehouse", "");
    if (location.isBlank()) {
      throw new IllegalArgumentException(
          "Cannot open catalog %s: set spark.sql.catalog.%s.warehouse to a directory for its entries."
              .formatted(name, name));
    }
    this.name = name;
    this.warehouse = new Warehouse(location, SparkSession.active().sessionState().newHadoopConf());
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listTables(String[] namespace) throws NoSuchNamespaceException {
    return warehouse().list(Kind.TABLE, existing(namespace)).stream()
        .map(table -> Identifier.of(namespace, table))
        .toArray(Identifier[]::new);
  }

  @Override
  public boolean tableExists(Identifier table) {
    return warehouse().exists(Kind.TABLE, parts(table));
  }

  @Override
  public Table loadTable(Identifier table) throws NoSuchTableException {
    SkimTable own = load(parts(table));
    if (own != null) {
      return own;
    }
    MetadataTable.Kind kind = MetadataTable.Kind.named(table.name());
    SkimTable parent = kind == null ? null : load(folded(table.namespace()));
    if (kind == null || parent == null) {
      throw new NoSuchTableException(table);
    }
    return new MetadataTable(parent, kind);
  }

  private @Nullable SkimTable load(List<String> table) {
    Entry entry = warehouse().read(Kind.TABLE, table);
    if (entry == null) {
      loaded.remove(table);
      return null;
    }
    Loaded known = loaded.get(table);
    if (known == null || !known.entry().equals(entry)) {
      known = new Loaded(entry, new KeptTable(open(table, entry)));
      loaded.put(table, known);
    }
    return known.table().current();
  }

  private SkimTable open(List<String> table, Entry entry) {
    String fullName = name + "." + String.join(".", table);
    Runnable afterAnalyze =
        () -> {
          if (!warehouse().holds(entry, table)) {
            warehouse().deleteIndex(entry);
            throw new IllegalStateException(
                "Cannot analyze " + fullName + ": it was dropped meanwhile.");
          }
        };
    SkimTable.Label label =
        new SkimTable.Label(fullName, Map.copyOf(entry.properties()), afterAnalyze);
    return TableResolver.fromEntry(
        SparkSession.active(), label, entry.declaredSchema(), warehouse().indexLocation(entry));
  }

  @Override
  public void invalidateTable(Identifier table) {
    Loaded stale = loaded.remove(parts(table));
    if (stale != null) {
      // A cached frame holds a table of its own, which may be from an earlier load.
      SparkSession.active()
          .catalog()
          .refreshByPath(stale.entry().properties().get(TableCatalog.PROP_LOCATION));
    }
  }

  @Override
  public Table createTable(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given)
      throws TableAlreadyExistsException, NoSuchNamespaceException {
    Loaded created = define(table, schema, partitions, given);
    if (!warehouse().create(Kind.TABLE, parts(table), created.entry())) {
      throw new TableAlreadyExistsException(table);
    }
    return keep(table, created);
  }

  /** Spark stages a new table only to fill it from a query. */
  @Override
  public StagedTable stageCreate(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given) {
    throw SkimTable.onlyReads();
  }

  @Override
  public StagedTable stageReplace(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given)
      throws NoSuchNamespaceException {
    return stageCreateOrReplace(table, schema, partitions, given);
  }

  @Override
  public StagedTable stageCreateOrReplace(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given)
      throws NoSuchNamespaceException {
    Loaded next = define(table, schema, partitions, given);
    return new Staged(
        table.toString(),
        schema,
        () -> {
          Entry old = warehouse().unlessDamaged(parts(table));
          if (!warehouse().create(Kind.TABLE, parts(table), next.entry())) {
            warehouse().replace(Kind.TABLE, parts(table), next.entry());
          }
          keep(table, next);
          if (old != null) {
            warehouse().deleteIndex(old);
          }
        });
  }

  private Loaded define(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given)
      throws NoSuchNamespaceException {
    existing(table.namespace());
    String provider = given.getOrDefault(PROP_PROVIDER, "skim");
    if (!provider.equalsIgnoreCase("skim") && !provider.equalsIgnoreCase("parquet")) {
      throw new IllegalArgumentException(
          "Cannot create %s USING %s: this catalog holds only Parquet files, USING skim."
              .formatted(table, provider));
    }
    Map<String, String> properties = new HashMap<>(given);
    // Spark gives each option twice, with and without the prefix.
    properties.keySet().removeIf(key -> given.containsKey(OPTION_PREFIX + key));
    properties.put(PROP_PROVIDER, "skim");
    properties.put(PROP_EXTERNAL, "true");
    return checked(
        table, with(Entry.of(schema.isEmpty() ? null : schema, Map.of()), properties), partitions);
  }

  private SkimTable keep(Identifier table, Loaded stored) {
    loaded.put(parts(table), stored);
    return stored.table().current();
  }

  /**
   * The entry with other properties. What it already holds is not checked for credentials again.
   */
  private static Entry with(Entry entry, Map<String, String> properties) {
    Map<String, String> set = new HashMap<>(properties);
    set.entrySet().removeAll(entry.properties().entrySet());
    SparkSession session = SparkSession.active();
    Credentials.refuse(
        set, session.sessionState().newHadoopConf(), session.sparkContext().getConf());
    return entry.with(properties);
  }

  /** Lists the table, so that a bad location or option fails before anything is stored. */
  private Loaded checked(Identifier id, Entry entry, Transform[] declared) {
    SkimTable table = open(parts(id), entry);
    String found = Arrays.toString(table.partitioning());
    boolean hasFiles = table.fileIndex().allFiles().nonEmpty();
    if (declared.length > 0 && hasFiles && !Arrays.toString(declared).equalsIgnoreCase(found)) {
      throw new IllegalArgumentException(
          "Cannot create %s: its directories are partitioned by %s, not by %s. Leave out PARTITIONED BY."
              .formatted(id, found, Arrays.toString(declared)));
    }
    return new Loaded(entry, new KeptTable(table));
  }

  @Override
  public Table alterTable(Identifier table, TableChange... changes) throws NoSuchTableException {
    Entry entry = entry(table);
    Map<String, String> properties = new HashMap<>(entry.properties());
    for (TableChange change : changes) {
      if (change instanceof TableChange.SetProperty set) {
        properties.put(set.property(), set.value());
      } else if (change instanceof TableChange.RemoveProperty remove) {
        properties.remove(remove.property());
      } else {
        throw new UnsupportedOperationException(
            "Cannot change the columns of %s: drop the table, which leaves its data, and create it again."
                .formatted(table));
      }
    }
    // A table that cannot be loaded could not be altered back.
    Loaded changed = checked(table, with(entry, properties), new Transform[0]);
    warehouse().replace(Kind.TABLE, parts(table), changed.entry());
    return keep(table, changed);
  }

  @Override
  public boolean dropTable(Identifier table) {
    Entry entry = warehouse().unlessDamaged(parts(table));
    loaded.remove(parts(table));
    boolean dropped = warehouse().delete(Kind.TABLE, parts(table));
    if (dropped && entry != null) {
      warehouse().deleteIndex(entry);
    }
    return dropped;
  }

  /** The same as {@link #dropTable}: the data stays. */
  @Override
  public boolean purgeTable(Identifier table) {
    return dropTable(table);
  }

  @Override
  public void renameTable(Identifier from, Identifier to)
      throws NoSuchTableException, TableAlreadyExistsException {
    Entry entry = entry(from);
    String[] namespace = to.namespace();
    // Spark passes the new name as it was typed, with any catalog in front.
    if (namespace.length > 0
        && namespace[0].equalsIgnoreCase(name)
        && !namespaceExists(namespace)) {
      namespace = Arrays.copyOfRange(namespace, 1, namespace.length);
    }
    if (!namespaceExists(namespace)) {
      throw Scala.raise(new NoSuchNamespaceException(namespace));
    }
    if (!warehouse().create(Kind.TABLE, parts(Identifier.of(namespace, to.name())), entry)) {
      throw new TableAlreadyExistsException(to);
    }
    warehouse().delete(Kind.TABLE, parts(from));
    loaded.remove(parts(from));
  }

  @Override
  public String[][] listNamespaces() throws NoSuchNamespaceException {
    return listNamespaces(new String[0]);
  }

  @Override
  public String[][] listNamespaces(String[] parent) throws NoSuchNamespaceException {
    return warehouse().list(Kind.NAMESPACE, existing(parent)).stream()
        .map(child -> parts(Identifier.of(parent, child)).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return namespace.length == 0 || warehouse().exists(Kind.NAMESPACE, folded(namespace));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    return namespace.length == 0 ? Map.of() : entry(namespace).properties();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    List<String> parts = folded(namespace);
    if (!warehouse().create(Kind.NAMESPACE, parts, with(Entry.of(null, Map.of()), properties))) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
    for (int depth = 1; depth < parts.size(); depth++) {
      warehouse().create(Kind.NAMESPACE, parts.subList(0, depth), Entry.of(null, Map.of()));
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    Entry entry = entry(namespace);
    Map<String, String> properties =
        CatalogV2Util.applyNamespaceChanges(entry.properties(), Scala.seq(List.of(changes)));
    warehouse().replace(Kind.NAMESPACE, folded(namespace), with(entry, properties));
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    if (namespace.length == 0) {
      throw new IllegalArgumentException(
          "Cannot drop " + name + ": it is the catalog, not a namespace in it.");
    }
    Identifier[] tables = listTables(namespace);
    String[][] children = listNamespaces(namespace);
    if (!cascade && tables.length + children.length > 0) {
      throw new NonEmptyNamespaceException(namespace);
    }
    // The directory is not deleted whole, because someone may keep data under the warehouse.
    for (Identifier table : tables) {
      dropTable(table);
    }
    for (String[] child : children) {
      dropNamespace(child, true);
    }
    return warehouse().delete(Kind.NAMESPACE, folded(namespace));
  }

  private Entry entry(Identifier table) throws NoSuchTableException {
    Entry entry = warehouse().read(Kind.TABLE, parts(table));
    if (entry == null) {
      throw new NoSuchTableException(table);
    }
    return entry;
  }

  private Entry entry(String[] namespace) throws NoSuchNamespaceException {
    Entry entry = warehouse().read(Kind.NAMESPACE, folded(namespace));
    if (entry == null) {
      throw new NoSuchNamespaceException(namespace);
    }
    return entry;
  }

  private List<String> existing(String[] namespace) throws NoSuchNamespaceException {
    if (!namespaceExists(namespace)) {
      throw new NoSuchNamespaceException(namespace);
    }
    return folded(namespace);
  }

  private Warehouse warehouse() {
    return Objects.requireNonNull(warehouse, "the catalog is not initialized");
  }

  private static List<String> parts(Identifier table) {
    String[] parts = Arrays.copyOf(table.namespace(), table.namespace().length + 1);
    parts[parts.length - 1] = table.name();
    return folded(parts);
  }

  private static List<String> folded(String[] parts) {
    return Arrays.stream(parts).map(part -> part.toLowerCase(Locale.ROOT)).toList();
  }
}
