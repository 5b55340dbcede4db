package io.skim.benchmarks.harness;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** The queries in Spark's tests jar, which {@code benchmarks/run} fetches. */
public final class SparkTestQueries {
  private SparkTestQueries() {}

  /** The text of each query in a folder of the jar by name, in order: q9, q10, q14a, q14b. */
  public static Map<String, String> read(String folder) throws IOException {
    Map<String, String> queries =
        new TreeMap<>(
            Comparator.comparingInt(SparkTestQueries::number)
                .thenComparing(Comparator.naturalOrder()));
    try (FileSystem jar =
            FileSystems.newFileSystem(RunOptions.TARGET.resolve("spark-sql-tests.jar"));
        Stream<Path> files = Files.list(jar.getPath(folder))) {
      for (Path file : files.toList()) {
        queries.put(file.getFileName().toString().replace(".sql", ""), Files.readString(file));
      }
    }
    return queries;
  }

  private static int number(String name) {
    return Integer.parseInt(name.replaceAll("\\D", ""));
  }
}
