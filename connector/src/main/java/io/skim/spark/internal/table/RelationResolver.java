package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark43;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.listing.LayoutIndex;
import io.skim.spark.internal.listing.Location;
import io.skim.spark.internal.storage.Storage;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.SchemaUtils;
import scala.Option;
import scala.collection.immutable.Map;

/** Lists a table's paths and settles its schema, with the outcome of {@code format("parquet")}. */
final class RelationResolver {
  private RelationResolver() {}

  static HadoopFsRelation resolve(SparkSession session, TableDefinition table, Configuration conf) {
    SQLConf sql = session.sessionState().conf();
    Map<String, String> options = table.scalaOptions();
    LayoutIndex index =
        new LayoutIndex(Location.of(session, table.paths(), table.options(), table.schema(), conf));
    // The listing has shown the other paths to exist.
    List<String> unseen = index.emptyRoots().stream().map(Path::toString).toList();
    if (!unseen.isEmpty()) {
      Spark43.existingPaths(unseen, conf, false, new FileSourceOptions(options));
    }

    StructType partitions = index.partitionSchema();
    StructType data = table.schema() == null ? index.declaredSchema().orElse(null) : table.schema();
    if (data == null) {
      data = SchemaInference.infer(session, index, options, conf);
    } else if (index.isHive()) {
      // Spark moves partition columns last for directories, but not for a sink's log.
      data = without(data, partitions, sql);
    }
    if (data == null) {
      String where =
          table.paths().isEmpty()
              ? "no path was given"
              : "no Parquet file is in " + Storage.describe(table.paths());
      throw Scala.raise(QueryCompilationErrors.dataSchemaNotSpecifiedError("skim, as " + where));
    }
    SchemaUtils.checkSchemaColumnNameDuplication(data, sql.caseSensitiveAnalysis());
    SchemaUtils.checkSchemaColumnNameDuplication(partitions, sql.caseSensitiveAnalysis());
    ParquetFileFormat format = new ParquetFileFormat();
    for (var field : data.fields()) {
      if (!format.supportDataType(field.dataType())) {
        throw Scala.raise(
            QueryCompilationErrors.dataTypeUnsupportedByDataSourceError("skim", field));
      }
    }
    return new HadoopFsRelation(
        index, partitions, data.asNullable(), Option.empty(), format, options, session);
  }

  private static StructType without(StructType schema, StructType partitions, SQLConf sql) {
    return ReadSchema.struct(
        Arrays.stream(schema.fields())
            .filter(
                field ->
                    Arrays.stream(partitions.fieldNames())
                        .noneMatch(name -> (Boolean) sql.resolver().apply(name, field.name())))
            .toList());
  }
}
