package io.skim.spark.internal.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.Properties;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/**
 * The start-up check: whether this jar was built for the Spark that runs it, and whether that Spark
 * has the internals that this package reaches by reflection.
 */
public final class SparkFit {
  private static final @Nullable String MISMATCH = findMismatch();

  private SparkFit() {}

  /** What is wrong and the way out, or null if the jar fits. */
  public static @Nullable String mismatch() {
    return MISMATCH;
  }

  /** Fails if the jar does not fit. */
  public static void check() {
    if (MISMATCH != null) {
      throw new IllegalStateException(MISMATCH);
    }
  }

  private static @Nullable String findMismatch() {
    Properties build = new Properties();
    try (InputStream in = SparkFit.class.getResourceAsStream("/io/skim/spark/build.properties")) {
      build.load(Objects.requireNonNull(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String built = build.getProperty("spark") + "_" + build.getProperty("scala");
    String version = org.apache.spark.package$.MODULE$.SPARK_VERSION();
    String running = line(version) + "_" + line(scala.util.Properties.versionNumberString());
    if (!built.equals(running)) {
      return "Cannot use skim-spark-%s on this Spark. Use skim-spark-%s-%s.jar."
          .formatted(built, running, build.getProperty("version"));
    }
    try {
      ByName.sinkLog();
      DecoderInternals.check();
      RefreshableRelations.check();
      return null;
    } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
      return "Cannot use skim on Spark %s: its internals are not those of the releases that skim knows (%s). Use a newer skim, or format(\"parquet\")."
          .formatted(version, ExceptionUtils.getRootCauseMessage(e));
    }
  }

  private static String line(String version) {
    return version.replaceFirst("^(\\d+\\.\\d+).*", "$1");
  }
}
