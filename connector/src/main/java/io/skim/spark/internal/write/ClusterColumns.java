package io.skim.spark.internal.write;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.analysis.UnresolvedAttribute;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.RowOrdering;
import org.apache.spark.sql.connector.expressions.NamedReference;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.jspecify.annotations.Nullable;
import scala.Option;

/**
 * The columns that a write is clustered by, as they were named.
 *
 * @param names each as Spark's parser takes it, or as the very name of a top-level column
 */
public record ClusterColumns(List<String> names) {
  /** The write option and table property. */
  public static final String OPTION = "clusterBy";

  /** The table property in which Spark 4 keeps CLUSTER BY: a JSON array of paths. */
  public static final String SPARK_PROPERTY = "clusteringColumns";

  /** The option in which Spark 4 passes a writer's {@code clusterBy}: a JSON array of names. */
  private static final String SPARK_OPTION = "__clustering_columns";

  private static final int MAX_COLUMNS = 4;
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern COMMA_OUTSIDE_QUOTES = Pattern.compile(",(?=([^`]*`[^`]*`)*[^`]*$)");

  /** The columns that some options name, which may be none. */
  public static ClusterColumns of(Map<String, String> given) {
    CaseInsensitiveStringMap options = new CaseInsensitiveStringMap(given);
    if (options.containsKey(OPTION)) {
      return new ClusterColumns(
          COMMA_OUTSIDE_QUOTES
              .splitAsStream(options.get(OPTION))
              .map(String::strip)
              .filter(name -> !name.isEmpty())
              .toList());
    }
    if (options.containsKey(SPARK_OPTION)) {
      return new ClusterColumns(List.of(parse(options, SPARK_OPTION, String[].class)));
    }
    return new ClusterColumns(
        declared(options).stream()
            .map(path -> new UnresolvedAttribute(Scala.seq(path)).sql())
            .toList());
  }

  /** The paths of the columns in a table's CLUSTER BY. */
  public static List<List<String>> declared(CaseInsensitiveStringMap properties) {
    return properties.containsKey(SPARK_PROPERTY)
        ? Arrays.stream(parse(properties, SPARK_PROPERTY, String[][].class)).map(List::of).toList()
        : List.of();
  }

  /** The value of {@link #SPARK_PROPERTY} for the columns of a CLUSTER BY. */
  public static String property(NamedReference[] columns) {
    return JSON.valueToTree(Arrays.stream(columns).map(NamedReference::fieldNames).toList())
        .toString();
  }

  /** Those of a table's properties that say how to cluster it. */
  public static Map<String, String> among(Map<String, String> properties) {
    Map<String, String> found = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    found.putAll(properties);
    found
        .keySet()
        .removeIf(key -> !key.equalsIgnoreCase(OPTION) && !key.equalsIgnoreCase(SPARK_PROPERTY));
    return found;
  }

  private static <T> T parse(CaseInsensitiveStringMap options, String key, Class<T> type) {
    try {
      return JSON.readValue(options.get(key), type);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(
          "Cannot use %s: only Spark sets it. Name the columns in %s.".formatted(key, OPTION), e);
    }
  }

  public boolean isEmpty() {
    return names.isEmpty();
  }

  /**
   * The columns among those that are written.
   *
   * @throws IllegalArgumentException if the write cannot be clustered by them
   */
  public List<Expression> resolve(
      List<Attribute> written, List<String> partitionColumns, boolean bucketed) {
    if (isEmpty()) {
      return List.of();
    }
    if (bucketed) {
      throw refusal("the table has buckets. Use sortBy or SORTED BY to order their rows");
    }
    if (names.size() > MAX_COLUMNS) {
      throw refusal("it takes at most " + MAX_COLUMNS + " columns");
    }
    if (!SQLConf.get().plannedWriteEnabled()) {
      throw refusal(SQLConf.PLANNED_WRITE_ENABLED().key() + " is false");
    }
    List<Expression> columns = new ArrayList<>();
    for (String name : names) {
      Expression column = find(name, written);
      if (column == null) {
        throw refusal(
            "there is no column %s among %s"
                .formatted(name, written.stream().map(Attribute::name).toList()));
      }
      DataType type = column.dataType();
      if (!RowOrdering.isOrderable(type)
          || type instanceof StructType
          || type instanceof ArrayType) {
        throw refusal("%s is of type %s, which has no bounds".formatted(name, type.sql()));
      }
      if (column instanceof Attribute top && position(top.name(), partitionColumns) >= 0) {
        throw refusal(name + " is a partition column, which prunes without it");
      }
      if (columns.contains(column)) {
        throw refusal("it names " + name + " twice");
      }
      columns.add(column);
    }
    return columns;
  }

  private static @Nullable Expression find(String name, List<Attribute> written) {
    List<String> top = written.stream().map(Attribute::name).toList();
    List<String> path =
        position(name, top) >= 0
            ? List.of(name)
            : Scala.list(UnresolvedAttribute.parseAttributeName(name));
    int first = position(path.get(0), top);
    if (first < 0) {
      return null;
    }
    Expression column = written.get(first);
    for (String step : path.subList(1, path.size())) {
      int field =
          column.dataType() instanceof StructType struct
              ? position(step, List.of(struct.fieldNames()))
              : -1;
      if (field < 0) {
        return null;
      }
      column = new GetStructField(column, field, Option.empty());
    }
    return column;
  }

  private static int position(String name, List<String> among) {
    for (int i = 0; i < among.size(); i++) {
      if ((Boolean) SQLConf.get().resolver().apply(name, among.get(i))) {
        return i;
      }
    }
    return -1;
  }

  private IllegalArgumentException refusal(String cause) {
    return new IllegalArgumentException(
        "Cannot use '%s' for %s: %s.".formatted(String.join(", ", names), OPTION, cause));
  }
}
