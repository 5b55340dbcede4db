package io.skim.spark.internal.table.catalog;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table or a namespace as the warehouse stores it. docs/formats.md specifies the JSON.
 *
 * @param id stays the same through every change, and names the table's index
 * @param schema Spark's JSON for the declared schema, or null to infer it
 * @param properties with the location, and each read option under {@code option.}
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Entry(
    int formatVersion, String id, @Nullable JsonNode schema, Map<String, String> properties) {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}");

  /** A new entry. */
  public static Entry of(@Nullable StructType schema, Map<String, String> properties) {
    try {
      JsonNode json = schema == null ? null : JSON.readTree(schema.json());
      return new Entry(VERSION, UUID.randomUUID().toString(), json, Map.of()).with(properties);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  /** This entry with other properties. */
  public Entry with(Map<String, String> changed) {
    return new Entry(formatVersion, id, schema, new TreeMap<>(changed));
  }

  /** The declared schema, or null. */
  public @Nullable StructType declaredSchema() {
    return schema == null || schema.isNull()
        ? null
        : (StructType) DataType.fromJson(schema.toString());
  }

  static Entry parse(byte[] json) throws IOException {
    JsonNode tree = JSON.readTree(json);
    int version = tree.path("formatVersion").asInt();
    if (version > VERSION) {
      throw new IOException("it has format version " + version + ", which needs a newer skim");
    }
    if (version != VERSION
        || !tree.path("properties").isObject()
        || !ID.matcher(tree.path("id").asText()).matches()) {
      throw new IOException("it is not an entry of a skim catalog");
    }
    return JSON.treeToValue(tree, Entry.class);
  }

  byte[] toJson() throws IOException {
    return JSON.writerWithDefaultPrettyPrinter().writeValueAsBytes(this);
  }
}
