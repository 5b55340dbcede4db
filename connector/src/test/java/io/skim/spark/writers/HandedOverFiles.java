package io.skim.spark.writers;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.spark.testing.Lake;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.types.StructField;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Test;

/**
 * Each column of other writers' files, read whole under a shuffle of Comet's, so that a file is
 * handed over if it may be. It needs the Maven profile {@code comet}.
 */
class HandedOverFiles {
  private static final int MAX_COLUMNS = 12;

  private final SoftAssertions softly = new SoftAssertions();
  private final List<String> plans = new ArrayList<>();

  @Test
  void hazardTablesGiveTheTrueRows() throws IOException {
    for (Path hazard : SharedFiles.list("hazards").stream().filter(Files::isDirectory).toList()) {
      JsonNode description = new ObjectMapper().readTree(hazard.resolve("case.json").toFile());
      if (Lake.isAtLeast(description.path("minSpark").asText("3.5"))) {
        Lake lake = Interpreted.lake();
        description
            .path("conf")
            .properties()
            .forEach(c -> lake.set(c.getKey(), c.getValue().asText()));
        lake.view(
            "t",
            reader -> {
              description
                  .path("options")
                  .properties()
                  .forEach(option -> reader.option(option.getKey(), option.getValue().asText()));
              return description.has("schema")
                  ? reader.schema(description.get("schema").asText())
                  : reader;
            },
            hazard.resolve("table").toString());
        checkColumns(lake, hazard);
      }
    }

    softly.assertAll();
    assertThat(plans).filteredOn(plan -> plan.contains("Comet reads")).hasSizeGreaterThan(20);
    assertThat(plans).anyMatch(plan -> plan.contains("may be in the old calendar"));
  }

  @Test
  void parquetsPublicFilesGiveTheTrueRows() throws IOException {
    for (Path file : SharedFiles.list("parquet-testing")) {
      Lake lake = Interpreted.lake();
      try {
        lake.truth().read().parquet(file.toString()).collectAsList();
      } catch (Exception refusedBySpark) {
        continue;
      }
      checkColumns(lake.view("t", file), file);
    }

    softly.assertAll();
    assertThat(plans).filteredOn(plan -> plan.contains("Comet reads")).hasSizeGreaterThan(20);
  }

  private void checkColumns(Lake lake, Path table) {
    lake.set("spark.sql.adaptive.enabled", true).set("spark.sql.codegen.wholeStage", true);
    List<StructField> columns = List.of(lake.skim().table("t").schema().fields());
    for (StructField column : columns.subList(0, Math.min(columns.size(), MAX_COLUMNS))) {
      String sql =
          "SELECT /*+ REPARTITION(1) */ `%s` FROM t".formatted(column.name().replace("`", "``"));
      String name = table.getFileName() + ": " + column.name();
      softly
          .assertThatCode(() -> plans.add(lake.check(sql).explain()))
          .as(name)
          .doesNotThrowAnyException();
    }
  }
}
