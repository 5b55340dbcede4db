package io.skim.it.app;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkEnv;
import org.apache.spark.rdd.RDD;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.reflect.ClassTag$;

/**
 * Answers requests, one JSON object a line, so that one start of Spark serves many tests. A reply
 * is a line of {@link #MARK} and an object with either "rows" or "error".
 */
public final class QueryShell {
  public static final String MARK = "reply: ";

  private final SparkSession spark = SparkSession.builder().getOrCreate();

  private QueryShell() {}

  public static void main(String[] args) throws IOException {
    QueryShell shell = new QueryShell();
    ObjectMapper json = new ObjectMapper();
    BufferedReader in =
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Map<String, Object> reply;
      try {
        reply = Map.of("rows", shell.answer(json.readTree(line)));
      } catch (Exception | LinkageError e) {
        StringWriter trace = new StringWriter();
        e.printStackTrace(new PrintWriter(trace));
        reply = Map.of("error", trace.toString());
      }
      System.out.println(MARK + json.writeValueAsString(reply));
    }
    shell.spark.stop();
  }

  private List<String> answer(JsonNode request) throws ClassNotFoundException {
    String text = request.get("text").asText();
    return switch (request.get("do").asText()) {
      case "sql" -> spark.sql(text).collectAsList().stream().map(row -> row.mkString("|")).toList();
      case "plan" -> List.of(executedPlan(text));
      case "load" -> load(text, request);
      case "taskBytes" -> List.of(String.valueOf(taskBytes(text)));
      case "sharesSparksLoader" -> List.of(String.valueOf(sharesSparksLoader(text)));
      default -> throw new IllegalArgumentException("Cannot answer " + request);
    };
  }

  /** Runs the query, since adaptive execution settles its plan only then. */
  private String executedPlan(String query) {
    Dataset<Row> rows = spark.sql(query);
    rows.collectAsList();
    return rows.queryExecution().executedPlan().toString();
  }

  private List<String> load(String path, JsonNode request) {
    DataFrameReader reader = spark.read().format(request.get("format").asText());
    request
        .get("options")
        .properties()
        .forEach(o -> reader.option(o.getKey(), o.getValue().asText()));
    reader.load(path).createOrReplaceTempView(request.get("view").asText());
    return List.of();
  }

  /** What Spark sends for the largest task of a query with one stage: its RDD and its partition. */
  private int taskBytes(String query) {
    RDD<?> rdd = spark.sql(query).queryExecution().toRdd();
    return size(rdd)
        + Arrays.stream(rdd.partitions()).mapToInt(QueryShell::size).max().orElseThrow();
  }

  private static int size(Object value) {
    return SparkEnv.get()
        .closureSerializer()
        .newInstance()
        .serialize(value, ClassTag$.MODULE$.Object())
        .remaining();
  }

  private static boolean sharesSparksLoader(String name) throws ClassNotFoundException {
    return Class.forName(name, false, Thread.currentThread().getContextClassLoader())
        .getClassLoader()
        .equals(SparkSession.class.getClassLoader());
  }
}
