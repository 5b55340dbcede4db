package io.skim.spark.writers;

import static org.assertj.core.api.SoftAssertions.assertSoftly;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.spark.testing.Lake;
import io.skim.spark.testing.Run;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.types.DataTypes;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import scala.Option;

/** Tables with the faults that other engines have shipped, each with queries and true rows. */
class HazardTablesTest {
  @TestFactory
  Stream<DynamicTest> givesTheTrueRowsColdWarmAndWithoutTheRules() throws IOException {
    return SharedFiles.list("hazards").stream()
        .filter(Files::isDirectory)
        .map(hazard -> dynamicTest(hazard.getFileName().toString(), () -> check(hazard)));
  }

  private static void check(Path hazard) throws IOException {
    JsonNode description = new ObjectMapper().readTree(hazard.resolve("case.json").toFile());
    String line = description.path("minSpark").asText("3.5");
    assumeTrue(Lake.isAtLeast(line), "needs Spark " + line);
    SparkSession ruled = session(hazard, description, true);
    SparkSession plain = session(hazard, description, false);

    assertSoftly(
        softly -> {
          for (JsonNode query : description.get("queries")) {
            String sql = query.get("sql").asText();
            Map<String, Run> runs = new LinkedHashMap<>();
            Lake.forgetFooters();
            Run cold = run(ruled, sql);
            runs.put("cold", cold);
            // After a plan that fetched no footer, or every one, a second plan would be the same.
            long fetched = cold.metric("footersFetched");
            if (fetched > 0 && fetched != cold.metric("filesTotal")) {
              runs.put("warm", run(ruled, sql));
            }
            runs.put("without the rules", run(plain, sql));
            runs.forEach(
                (name, run) ->
                    softly
                        .assertThat(run.rows())
                        .as("%s, %s: %s", hazard.getFileName(), name, sql)
                        .containsExactlyInAnyOrderElementsOf(expected(query.get("rows"))));
          }
        });
  }

  private static SparkSession session(Path hazard, JsonNode description, boolean rules) {
    SparkSession spark =
        new Lake()
            .set("spark.skim.rules.enabled", rules)
            .set("spark.sql.ui.explainMode", "simple")
            .skim();
    JsonNode conf = description.path("conf");
    conf.fieldNames().forEachRemaining(key -> spark.conf().set(key, conf.get(key).asText()));
    DataFrameReader reader = spark.read().format("skim");
    JsonNode options = description.path("options");
    options.fieldNames().forEachRemaining(key -> reader.option(key, options.get(key).asText()));
    if (description.has("schema")) {
      reader.schema(description.get("schema").asText());
    }
    reader.load(hazard.resolve("table").toString()).createOrReplaceTempView("t");
    return spark;
  }

  private static List<String> expected(JsonNode rows) {
    List<String> expected = new ArrayList<>();
    for (JsonNode row : rows) {
      List<String> values = new ArrayList<>();
      row.forEach(value -> values.add(value.asText()));
      expected.add(String.join(" | ", values));
    }
    return expected;
  }

  private static Run run(SparkSession spark, String sql) {
    SparkSession.setActiveSession(spark);
    Dataset<Row> query = spark.sql(sql);
    List<String> rows = query.collectAsList().stream().map(HazardTablesTest::text).toList();
    return new Run(rows, List.of(), query.queryExecution().executedPlan(), 0);
  }

  /** Casts after collecting, as a cast in the query would change its plan. */
  private static String text(Row row) {
    List<String> texts = new ArrayList<>();
    for (int i = 0; i < row.size(); i++) {
      Literal value = Literal.create(row.get(i), row.schema().fields()[i].dataType());
      texts.add(
          String.valueOf(new Cast(value, DataTypes.StringType, Option.apply("UTC")).eval(null)));
    }
    return String.join(" | ", texts);
  }
}
