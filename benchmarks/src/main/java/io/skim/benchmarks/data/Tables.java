package io.skim.benchmarks.data;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.spark.sql.SparkSession;

/** Tables that are generated together, each in a directory of its name. */
public interface Tables {
  Path directory();

  List<String> names();

  /** Writes the tables that are not there yet. */
  void generate(SparkSession spark) throws IOException;

  default Path table(String name) {
    return directory().resolve(name);
  }
}
