package io.skim.it.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A real Comet, which the Maven profile {@code comet-it} fetches. */
public final class CometJar {
  public static final String EXTENSIONS = "org.apache.comet.CometSparkSessionExtensions";

  private static final Path JAR = Build.TARGET.resolve("comet.jar");

  private CometJar() {}

  /** Sets Comet up as its guide says: on Spark's own class path, with skim in a loader below. */
  public static Submission besideSkim(Submission submission) throws IOException {
    Build.require(Files.exists(JAR), "Comet is not there. Build with -Pcomet-it.");
    Path jars = Files.createDirectories(submission.directory().resolve("spark/jars"));
    Files.createSymbolicLink(jars.resolve("comet.jar"), JAR);
    return submission
        .option("--jars", Build.JAR)
        .conf("spark.plugins", "org.apache.spark.CometPlugin")
        .conf(
            "spark.shuffle.manager",
            "org.apache.spark.sql.comet.execution.shuffle.CometShuffleManager")
        .conf("spark.memory.offHeap.enabled", true)
        .conf("spark.memory.offHeap.size", "512m")
        .conf("spark.skim.comet.handOver.minBytes", 0)
        .conf("spark.skim.joinKeys.shuffles.minScanBytes", 0);
  }
}
