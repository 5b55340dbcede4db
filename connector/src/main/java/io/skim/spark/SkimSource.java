package io.skim.spark;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.SparkFit;
import io.skim.spark.internal.rules.analysis.ResolveSkimTables;
import io.skim.spark.internal.table.Declaration;
import io.skim.spark.internal.table.SkimTable;
import io.skim.spark.internal.table.TableResolver;
import io.skim.spark.internal.table.V1Provider;
import io.skim.spark.internal.table.catalog.SkimRelation;
import io.skim.spark.internal.table.reports.MetadataTable;
import java.util.Map;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.connector.catalog.Table;
import org.apache.spark.sql.connector.catalog.TableProvider;
import org.apache.spark.sql.connector.expressions.Transform;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.sources.BaseRelation;
import org.apache.spark.sql.sources.DataSourceRegister;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/** The format {@code "skim"}. Spark finds it by that name, and makes one for each use. */
public final class SkimSource extends V1Provider implements TableProvider, DataSourceRegister {
  private static final long serialVersionUID = 1;

  private record Inferred(Map<String, String> options, SkimTable table) {}

  // Spark asks for the schema and then for the table, and the files are listed once for both.
  private transient @Nullable Inferred inferred;

  // Spark asks for the partitioning before a load, but not before a save or for a catalog's table.
  private transient boolean loading;

  @Override
  public boolean supportsExternalMetadata() {
    return true;
  }

  @Override
  public StructType inferSchema(CaseInsensitiveStringMap options) {
    inferred =
        new Inferred(options, table(SparkSession.active(), options.asCaseSensitiveMap(), null));
    MetadataTable.Kind kind = MetadataTable.Kind.fromOptions(options);
    return kind == null
        ? inferred.table().schema()
        : new MetadataTable(inferred.table(), kind).schema();
  }

  @Override
  public Transform[] inferPartitioning(CaseInsensitiveStringMap options) {
    loading = true;
    if (inferred == null || MetadataTable.Kind.fromOptions(options) != null) {
      return new Transform[0];
    }
    // Spark's catalog takes only a table's last columns for its partition columns.
    HadoopFsRelation found = inferred.table().relation();
    return found.overlappedPartCols().isEmpty()
        ? inferred.table().partitioning()
        : new Transform[0];
  }

  @Override
  public Table getTable(StructType schema, Transform[] partitioning, Map<String, String> given) {
    SparkSession session = SparkSession.active();
    if (!loading && inferred == null) {
      if (!Spark40.catalogAsksProviders() && !ResolveSkimTables.isInstalled(session)) {
        throw SkimTable.needsRules();
      }
      return table(session, given, schema.isEmpty() ? null : schema)
          .declaring(Declaration.of(partitioning));
    }
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(given);
    MetadataTable.Kind kind = MetadataTable.Kind.fromOptions(options);
    // With a metadata table, the schema is that table's own and says nothing of the files.
    SkimTable table =
        inferred != null
                && inferred.options().equals(options)
                && (kind != null || inferred.table().schema().equals(schema))
            ? inferred.table()
            : table(session, given, kind == null ? schema : null);
    return kind == null ? table : new MetadataTable(table, kind);
  }

  @Override
  protected BaseRelation relation(
      SparkSession session,
      scala.collection.immutable.Map<String, String> options,
      @Nullable StructType schema) {
    SkimTable table = table(session, Scala.asGiven(options), schema);
    return schema != null && ResolveSkimTables.isInstalled(session)
        ? new SkimRelation(session, table, schema.asNullable())
        : new SkimRelation(session, table);
  }

  private static SkimTable table(
      SparkSession session, Map<String, String> options, @Nullable StructType schema) {
    SparkFit.check();
    return TableResolver.fromOptions(session, options, schema);
  }
}
