package io.skim.spark.internal.table.catalog;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.table.Declaration;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.catalog.BucketSpec;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A table or a namespace as the warehouse stores it. docs/formats.md specifies the JSON.
 *
 * @param id stays the same through every change, and names the table's index
 * @param schema Spark's JSON for the declared schema, or null to infer it
 * @param partitionBy the declared partition columns, or null
 * @param properties with the location, and each read option under {@code option.}
 */
@JsonIgnoreProperties(ignoreUnknown = true)
@JsonInclude(JsonInclude.Include.NON_NULL)
public record Entry(
    int formatVersion,
    String id,
    @Nullable JsonNode schema,
    @Nullable List<String> partitionBy,
    @Nullable Buckets buckets,
    Map<String, String> properties) {
  private static final int VERSION = 1;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern ID = Pattern.compile("[0-9a-f-]{36}");

  /** A table's CLUSTERED BY clause. */
  @JsonIgnoreProperties(ignoreUnknown = true)
  public record Buckets(int count, List<String> columns, List<String> sortBy) {}

  /** A new entry. */
  public static Entry of(@Nullable StructType schema, Map<String, String> properties) {
    Entry bare = new Entry(VERSION, UUID.randomUUID().toString(), null, null, null, Map.of());
    return (schema == null ? bare : bare.with(schema)).with(properties);
  }

  /** This entry with other properties. */
  public Entry with(Map<String, String> changed) {
    return new Entry(formatVersion, id, schema, partitionBy, buckets, new TreeMap<>(changed));
  }

  public Entry with(StructType columns) {
    try {
      return new Entry(
          formatVersion, id, JSON.readTree(columns.json()), partitionBy, buckets, properties);
    } catch (JsonProcessingException e) {
      throw new IllegalStateException(e);
    }
  }

  public Entry with(Declaration declared) {
    BucketSpec spec = declared.buckets();
    return new Entry(
        formatVersion,
        id,
        schema,
        declared.partitionColumns().isEmpty() ? null : declared.partitionColumns(),
        spec == null
            ? null
            : new Buckets(
                spec.numBuckets(),
                Scala.list(spec.bucketColumnNames()),
                Scala.list(spec.sortColumnNames())),
        properties);
  }

  public Declaration declaration() {
    return new Declaration(
        partitionBy == null ? List.of() : partitionBy,
        buckets == null
            ? null
            : new BucketSpec(
                buckets.count(), Scala.seq(buckets.columns()), Scala.seq(buckets.sortBy())));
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
