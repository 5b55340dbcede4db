package io.skim.spark;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.SparkFit;
import io.skim.spark.internal.table.Declaration;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.table.catalog.Credentials;
import io.skim.spark.internal.table.catalog.Entry;
import io.skim.spark.internal.table.catalog.KeptTable;
import io.skim.spark.internal.table.catalog.StagedEntry;
import io.skim.spark.internal.table.catalog.Warehouse;
import io.skim.spark.internal.table.catalog.Warehouse.Kind;
import io.skim.spark.internal.table.reports.MetadataTable;
import io.skim.spark.internal.write.ClusterColumns;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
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
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * A catalog of Parquet directories that needs no server. Its entries are JSON files under the
 * directory that its option {@code warehouse} names. Dropping a table never deletes its data.
 */
@SuppressWarnings("deprecation") // only the forms that take a StructType are on every Spark line
public final class SkimCatalog implements StagingTableCatalog, SupportsNamespaces {
  private static final String DEFAULT = "default";

  private record Loaded(Entry entry, KeptTable table) {}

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
    return warehouse().list(Kind.TABLE, holder(existing(namespace))).stream()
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
    SkimTable parent = kind == null ? null : load(stored(folded(table.namespace())));
    if (kind == null || parent == null) {
      throw new NoSuchTableException(table);
    }
    List<String> fullName = new ArrayList<>(List.of(name));
    fullName.addAll(List.of(table.namespace()));
    return new MetadataTable(parent, kind, fullName);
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
        SparkSession.active(),
        label,
        entry.declaredSchema(),
        entry.declaration(),
        warehouse().indexLocation(entry));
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
    return create(table, define(table, schema, partitions, given));
  }

  private SkimTable create(Identifier table, Entry entry) {
    Loaded created = checked(table, entry, entry.declaration().partitionColumns());
    if (!warehouse().create(Kind.TABLE, parts(table), entry)) {
      throw Scala.raise(new TableAlreadyExistsException(table));
    }
    return keep(table, created);
  }

  @Override
  public StagedTable stageCreate(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given)
      throws NoSuchNamespaceException {
    Entry entry = define(table, schema, partitions, given);
    return new StagedEntry(
        schema, open(parts(table), entry), false, null, () -> create(table, entry));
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
    Entry entry = define(table, schema, partitions, given);
    Entry old = warehouse().unlessDamaged(parts(table));
    return new StagedEntry(
        schema,
        open(parts(table), entry),
        true,
        old == null ? null : old.properties().get(TableCatalog.PROP_LOCATION),
        () -> replace(table, entry));
  }

  private void replace(Identifier table, Entry entry) {
    Loaded next = checked(table, entry, entry.declaration().partitionColumns());
    Entry old = warehouse().unlessDamaged(parts(table));
    if (!warehouse().create(Kind.TABLE, parts(table), entry)) {
      warehouse().replace(Kind.TABLE, parts(table), entry);
    }
    keep(table, next);
    if (old != null) {
      warehouse().deleteIndex(old);
    }
  }

  private Entry define(
      Identifier table, StructType schema, Transform[] partitions, Map<String, String> given)
      throws NoSuchNamespaceException {
    existing(table.namespace());
    Warehouse.checkName(parts(table));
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
    for (Transform transform : partitions) {
      if (transform.name().equals("cluster_by")) {
        properties.put(
            ClusterColumns.SPARK_PROPERTY, ClusterColumns.property(transform.references()));
      }
    }
    return with(Entry.of(schema.isEmpty() ? null : schema, Map.of()), properties)
        .with(Declaration.of(partitions));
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
  private Loaded checked(Identifier id, Entry entry, List<String> declared) {
    SkimTable table = open(parts(id), entry);
    List<String> found = List.of(table.relation().partitionSchema().fieldNames());
    if (!declared.isEmpty() && !declared.toString().equalsIgnoreCase(found.toString())) {
      throw new IllegalArgumentException(
          "Cannot create %s: its directories are partitioned by %s, not by %s. Leave out PARTITIONED BY."
              .formatted(id, found, declared));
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
      } else if (change instanceof TableChange.AddColumn) {
        // A schema that was inferred is declared from now on.
        StructType columns = entry.declaredSchema();
        entry =
            entry.with(
                CatalogV2Util.applySchemaChanges(
                    columns == null ? open(parts(table), entry).schema() : columns,
                    Scala.seq(List.of(change)),
                    Option.apply("skim"),
                    "ALTER TABLE"));
      } else {
        NamedReference[] columns = Spark40.clusterBy(change).orElseThrow(() -> unalterable(table));
        properties.put(ClusterColumns.SPARK_PROPERTY, ClusterColumns.property(columns));
      }
    }
    // A table that cannot be loaded could not be altered back.
    Loaded changed = checked(table, with(entry, properties), List.of());
    warehouse().replace(Kind.TABLE, parts(table), changed.entry());
    return keep(table, changed);
  }

  private static UnsupportedOperationException unalterable(Identifier table) {
    return new UnsupportedOperationException(
        "Cannot change the columns of %s, other than to add some: drop the table, which leaves its data, and create it again."
            .formatted(table));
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
    Set<String> children = new TreeSet<>(warehouse().list(Kind.NAMESPACE, existing(parent)));
    if (parent.length == 0) {
      children.add(DEFAULT);
    }
    return children.stream()
        .map(child -> folded(Identifier.of(parent, child)).toArray(String[]::new))
        .toArray(String[][]::new);
  }

  @Override
  public boolean namespaceExists(String[] namespace) {
    return isTop(namespace) || warehouse().exists(Kind.NAMESPACE, folded(namespace));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(String[] namespace)
      throws NoSuchNamespaceException {
    return isTop(namespace) ? Map.of() : entry(namespace).properties();
  }

  @Override
  public void createNamespace(String[] namespace, Map<String, String> properties)
      throws NamespaceAlreadyExistsException {
    List<String> parts = folded(namespace);
    if (parts.isEmpty()
        || !warehouse().create(Kind.NAMESPACE, parts, with(Entry.of(null, Map.of()), properties))) {
      throw new NamespaceAlreadyExistsException(namespace);
    }
    for (int depth = parts.get(0).equals(DEFAULT) ? 2 : 1; depth < parts.size(); depth++) {
      warehouse().create(Kind.NAMESPACE, parts.subList(0, depth), Entry.of(null, Map.of()));
    }
  }

  @Override
  public void alterNamespace(String[] namespace, NamespaceChange... changes)
      throws NoSuchNamespaceException {
    refuseTop("alter", namespace);
    Entry entry = entry(namespace);
    Map<String, String> properties =
        CatalogV2Util.applyNamespaceChanges(entry.properties(), Scala.seq(List.of(changes)));
    warehouse().replace(Kind.NAMESPACE, folded(namespace), with(entry, properties));
  }

  @Override
  public boolean dropNamespace(String[] namespace, boolean cascade)
      throws NoSuchNamespaceException, NonEmptyNamespaceException {
    refuseTop("drop", namespace);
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

  private void refuseTop(String verb, String[] namespace) {
    if (isTop(namespace)) {
      throw new IllegalArgumentException(
          "Cannot %s %s: it is the catalog, not a namespace in it.".formatted(verb, name));
    }
  }

  private boolean isTop(String[] namespace) {
    return holder(folded(namespace)).isEmpty();
  }

  /**
   * Where a namespace's tables are stored. {@code default} is another name for the top level,
   * unless the warehouse has a namespace of that name.
   */
  private List<String> holder(List<String> namespace) {
    return namespace.equals(List.of(DEFAULT)) && !warehouse().exists(Kind.NAMESPACE, namespace)
        ? List.of()
        : namespace;
  }

  /** The name that a table is stored under. */
  private List<String> parts(Identifier table) {
    return stored(folded(table));
  }

  private List<String> stored(List<String> table) {
    return table.size() == 2 && holder(table.subList(0, 1)).isEmpty() ? table.subList(1, 2) : table;
  }

  private static List<String> folded(Identifier name) {
    String[] parts = Arrays.copyOf(name.namespace(), name.namespace().length + 1);
    parts[parts.length - 1] = name.name();
    return folded(parts);
  }

  private static List<String> folded(String[] parts) {
    return Arrays.stream(parts).map(part -> part.toLowerCase(Locale.ROOT)).toList();
  }
}
