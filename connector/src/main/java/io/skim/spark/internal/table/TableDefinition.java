package io.skim.spark.internal.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.storage.Storage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * What a user says to name a table.
 *
 * @param schema null to infer it
 * @param declared null outside a catalog
 */
record TableDefinition(
    List<String> paths,
    CaseInsensitiveStringMap options,
    @Nullable StructType schema,
    @Nullable Declaration declared) {

  /** Takes the paths out of the options, where Spark puts them. */
  static TableDefinition of(Map<String, String> given, @Nullable StructType schema) {
    CaseInsensitiveStringMap all = new CaseInsensitiveStringMap(given);
    List<String> paths = new ArrayList<>();
    if (all.containsKey("path")) {
      paths.add(all.get("path"));
    }
    if (all.containsKey("paths")) {
      try {
        paths.addAll(List.of(new ObjectMapper().readValue(all.get("paths"), String[].class)));
      } catch (JsonProcessingException e) {
        throw new IllegalArgumentException(
            "Cannot use option paths: it must be a JSON array of strings.",
            Storage.withoutPasswords(e));
      }
    }
    Map<String, String> options = new HashMap<>(all.asCaseSensitiveMap());
    options.keySet().removeIf(key -> key.equalsIgnoreCase("path") || key.equalsIgnoreCase("paths"));
    return new TableDefinition(
        List.copyOf(paths), new CaseInsensitiveStringMap(options), schema, null);
  }

  TableDefinition with(Declaration inCatalog) {
    return new TableDefinition(paths, options, schema, inCatalog);
  }

  /** The declared partition columns, with their types. */
  StructType declaredPartitions(SQLConf sql) {
    if (schema == null || declared == null) {
      return new StructType();
    }
    List<StructField> columns = new ArrayList<>();
    for (String name : declared.partitionColumns()) {
      Arrays.stream(schema.asNullable().fields())
          .filter(field -> (Boolean) sql.resolver().apply(name, field.name()))
          .forEach(columns::add);
    }
    return ReadSchema.struct(columns);
  }

  Option<BucketSpec> buckets() {
    return Option.apply(declared == null ? null : declared.buckets());
  }

  /** Leaves out the options, which may hold credentials. */
  @Override
  public String toString() {
    return "skim " + Storage.describe(paths);
  }
}
