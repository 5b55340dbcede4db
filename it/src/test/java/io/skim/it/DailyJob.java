package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.skim.it.testing.Build;
import io.skim.it.testing.Minio;
import io.skim.it.testing.Program;
import io.skim.it.testing.PySpark;
import io.skim.it.testing.Submission;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/**
 * A PySpark job gives the same tables with "skim" as with "parquet", on a local disk and on S3,
 * with executors in JVMs of their own. It takes minutes, so it runs only when it is named.
 */
class DailyJob {
  @Test
  void givesTheSameTablesWithEitherFormat() throws Exception {
    Path directory = Build.freshDirectory("DailyJob");
    Path result = directory.resolve("result.json");
    List<String> roots = List.of(directory.resolve("lake").toString(), Minio.BUCKET + "/job");
    PySpark python = new PySpark(directory).withS3();
    try (Minio minio = new Minio(directory)) {
      Submission submission =
          Cluster.onWorkers(2, new Submission(directory)).hadoop(Minio.settings(minio.port()));
      if (Build.LINE.equals("3.5")) {
        submission.conf("spark.sql.extensions", "io.skim.spark.SkimExtensions");
      }
      List<String> arguments = new ArrayList<>(submission.options());
      arguments.add(Build.ROOT.resolve("it/src/test/python/daily_job.py").toString());
      arguments.add(result.toString());
      arguments.addAll(roots);
      try (Program job = python.submit(arguments)) {
        assertThat(job.succeeds()).as(job::toString).isTrue();
      }
    }

    Map<String, Map<String, Map<String, List<String>>>> byRoot =
        new ObjectMapper().readValue(result.toFile(), new TypeReference<>() {});
    for (String root : roots) {
      Map<String, List<String>> parquet = byRoot.get(root).get("parquet");
      Map<String, List<String>> skim = byRoot.get(root).get("skim");
      assertThat(parquet.remove("plan").toString()).contains("FileScan parquet");
      assertThat(skim.remove("plan").toString()).contains("SkimScan");
      assertThat(parquet.values()).allMatch(rows -> !rows.isEmpty());
      assertThat(skim).as(root).isEqualTo(parquet);
    }
  }
}
