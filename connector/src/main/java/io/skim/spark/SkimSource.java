package io.skim.spark;

import io.skim.spark.internal.bridge.SparkLine;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableDefinition;
import io.skim.spark.internal.table.catalog.V1Source;
import io.skim.spark.internal.table.reports.MetadataTable;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The format {@code "skim"}. Spark finds it by that name, and makes one for each load. */
public final class SkimSource extends V1Source implements TableProvider, DataSourceRegister {
  private record Inferred(TableDefinition definition, SkimTable table) {}

  // Spark asks for the schema and then for the table, and the files are listed once for both.
  private @Nullable Inferred inferred;

  @Override
  public String shortName() {
    return "skim";
  }

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    SparkLine.check();
    MetadataTable.Kind kind = MetadataTable.Kind.fromOptions(options);
    TableDefinition definition = TableDefinition.of(options.asCaseSensitiveMap(), null);
    inferred = new Inferred(definition, new SkimTable(SparkSession.active(), definition));
    return kind == null
        ? inferred.table().schema()
        : new MetadataTable(inferred.table(), kind).schema();
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> options) {
    SparkLine.check();
    TableDefinition inferring = TableDefinition.of(options, null);
    SkimTable listed =
        inferred != null && inferred.definition().equals(inferring) ? inferred.table() : null;
    MetadataTable.Kind kind = MetadataTable.Kind.fromOptions(inferring.options());
    if (kind != null) {
      return new MetadataTable(
          listed != null ? listed : new SkimTable(SparkSession.active(), inferring), kind);
    }
    if (listed != null && listed.schema().equals(schema)) {
      return listed;
    }
    return new SkimTable(SparkSession.active(), TableDefinition.of(options, schema));
  }
}
