package io.skim.spark.internal.table.catalog;

import io.skim.spark.internal.table.SkimTable;
import java.util.Set;
import org.apache.spark.sql.connector.catalog.StagedTable;
import org.apache.spark.sql.connector.catalog.TableCapability;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * An entry that is not stored yet. Spark writes any query to it, and then commits it or drops it.
 *
 * @param table not to be listed, as its location may still have the files of another
 * @param replaces whether the statement is a REPLACE
 * @param replaced the location of the table that has the name now, or null
 */
@SuppressWarnings("deprecation") // a table must still have the method schema
public record StagedEntry(
    StructType schema,
    SkimTable table,
    boolean replaces,
    @Nullable String replaced,
    Runnable commit)
    implements StagedTable {
  @Override
  public String name() {
    return table.name();
  }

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
