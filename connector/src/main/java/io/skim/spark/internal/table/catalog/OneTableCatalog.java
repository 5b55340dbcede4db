package io.skim.spark.internal.table.catalog;

import java.util.Map;
import org.apache.spark.sql.connector.catalog.Identifier;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.connector.catalog.TableChange;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * Stands in as the catalog of a table that skim's rules resolved: a path, or a table of the session
 * catalog. Spark goes through it to refresh the table.
 */
public final class OneTableCatalog implements TableCatalog {
  private final String name;
  private final Table table;
  private final Runnable refresh;

  public OneTableCatalog(String name, Table table, Runnable refresh) {
    this.name = name;
    this.table = table;
    this.refresh = refresh;
  }

  @Override
  public void initialize(String ignored, CaseInsensitiveStringMap options) {}

  @Override
  public String name() {
    return name;
  }

  @Override
  public Identifier[] listTables(String[] namespace) {
    return new Identifier[0];
  }

  @Override
  public Table loadTable(Identifier identifier) {
    return table;
  }

  @Override
  public void invalidateTable(Identifier identifier) {
    refresh.run();
  }

  /** Spark's cache compares relations with their catalogs, and each load makes one of these. */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof OneTableCatalog that && name.equals(that.name);
  }

  @Override
  public int hashCode() {
    return name.hashCode();
  }

  @Override
  @SuppressWarnings("deprecation") // abstract on Spark 3.5
  public Table createTable(
      Identifier identifier,
      StructType schema,
      Transform[] partitions,
      Map<String, String> properties) {
    throw unchangeable(identifier);
  }

  @Override
  public Table alterTable(Identifier identifier, TableChange... changes) {
    throw unchangeable(identifier);
  }

  @Override
  public boolean dropTable(Identifier identifier) {
    throw unchangeable(identifier);
  }

  @Override
  public void renameTable(Identifier from, Identifier to) {
    throw unchangeable(from);
  }

  private static UnsupportedOperationException unchangeable(Identifier identifier) {
    return new UnsupportedOperationException(
        "Cannot change " + identifier + ": it is in no catalog.");
  }
}
