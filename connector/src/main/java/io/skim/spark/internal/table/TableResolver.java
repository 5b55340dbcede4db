package io.skim.spark.internal.table;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.bridge.Spark43;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.listing.LayoutFileIndex;
import io.skim.spark.internal.listing.Location;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.storage.Passwords;
import io.skim.spark.internal.storage.Storage;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.spark.sql.AnalysisException;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.connector.catalog.TableCatalog;
import org.apache.spark.sql.errors.QueryCompilationErrors;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.sql.util.SchemaUtils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Makes every skim table: from read options, from a catalog's entry, or from a Spark relation. */
public final class TableResolver {
  private static final Logger LOG = LoggerFactory.getLogger(TableResolver.class);

  private TableResolver() {}

  /**
   * The table at the paths among some read options. It is listed when it is first needed.
   *
   * @param schema null to infer it
   */
  public static SkimTable fromOptions(
      SparkSession session, Map<String, String> options, @Nullable StructType schema) {
    return unlisted(session, TableDefinition.of(options, schema), null);
  }

  /** The table of an entry in a catalog, whose index is in a given place unless it names one. */
  public static SkimTable fromEntry(
      SparkSession session,
      SkimTable.Label entry,
      @Nullable StructType schema,
      Declaration declared,
      Path indexLocation) {
    Map<String, String> options = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    options.put(Setting.INDEX_LOCATION.option(), indexLocation.toString());
    entry
        .properties()
        .forEach(
            (key, value) -> {
              if (key.startsWith(TableCatalog.OPTION_PREFIX)) {
                options.put(key.substring(TableCatalog.OPTION_PREFIX.length()), value);
              }
            });
    String location = entry.properties().get(TableCatalog.PROP_LOCATION);
    if (location == null) {
      throw new IllegalArgumentException(
          "Cannot have %s without a LOCATION: this catalog keeps no data of its own."
              .formatted(entry.name()));
    }
    options.put("path", location);
    return unlisted(session, TableDefinition.of(options, schema).with(declared), entry);
  }

  /** The table of the files that Spark has already listed for its own reader. */
  public static SkimTable fromRelation(HadoopFsRelation listed) {
    List<Path> roots = Scala.list(listed.location().rootPaths());
    TableDefinition definition =
        new TableDefinition(
            roots.stream().map(Path::toString).toList(),
            new CaseInsensitiveStringMap(Scala.asGiven(listed.options())),
            listed.schema(),
            null);
    return new SkimTable(listed.sparkSession(), definition, null, table -> listed);
  }

  static SkimTable unlisted(
      SparkSession session, TableDefinition definition, SkimTable.@Nullable Label label) {
    return new SkimTable(
        session,
        definition,
        label,
        table -> Passwords.hiddenIn(() -> list(session, definition, table)));
  }

  /** Lists the files and settles the schema, with the checks that Spark makes for its reader. */
  private static HadoopFsRelation list(
      SparkSession session, TableDefinition table, SkimTable owner) {
    Configuration conf = owner.storage().conf();
    SQLConf sql = session.sessionState().conf();
    var options = Scala.options(table.options().asCaseSensitiveMap());
    LayoutFileIndex files =
        new TableFiles(
            owner,
            Location.of(session, table.paths(), table.options(), table.schema(), conf),
            table.declaredPartitions(sql));
    // Only a path that gave no file may be missing, so only those are looked up.
    List<String> unseen = files.current().emptyRoots().stream().map(Path::toString).toList();
    if (!unseen.isEmpty()) {
      checkExist(unseen, table, conf);
    }

    StructType partitions = files.partitionSchema();
    StructType data = table.schema() == null ? files.current().schema() : table.schema();
    if (data == null) {
      data = SchemaInference.infer(session, files, options, conf);
    } else if (files.current().isHive()) {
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
    files.expect(data);
    return new HadoopFsRelation(
        files, partitions, data.asNullable(), table.buckets(), format, options, session);
  }

  /** A catalog that knows the columns has an empty table until its directory is written. */
  private static void checkExist(List<String> paths, TableDefinition table, Configuration conf) {
    var options = new FileSourceOptions(Scala.options(table.options().asCaseSensitiveMap()));
    try {
      Spark43.paths(paths, conf, false, options, true);
    } catch (Exception e) {
      if (!(e instanceof AnalysisException) || table.declared() == null || table.schema() == null) {
        throw e;
      }
      LOG.warn("{} does not exist, so its table has no rows", Storage.describe(paths));
    }
  }

  static StructType without(StructType schema, StructType partitions, SQLConf sql) {
    return ReadSchema.struct(
        Arrays.stream(schema.fields())
            .filter(
                field ->
                    Arrays.stream(partitions.fieldNames())
                        .noneMatch(name -> (Boolean) sql.resolver().apply(name, field.name())))
            .toList());
  }
}
