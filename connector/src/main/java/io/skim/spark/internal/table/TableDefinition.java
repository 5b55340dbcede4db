package io.skim.spark.internal.table;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.spark.internal.storage.Storage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;

/**
 * What a user says to name a table.
 *
 * @param schema null to infer it
 */
record TableDefinition(
    List<String> paths, CaseInsensitiveStringMap options, @Nullable StructType schema) {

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
    return new TableDefinition(List.copyOf(paths), new CaseInsensitiveStringMap(options), schema);
  }

  /** Leaves out the options, which may hold credentials. */
  @Override
  public String toString() {
    return "skim " + Storage.describe(paths);
  }
}
