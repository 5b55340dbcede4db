package io.skim.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.it.testing.Build;
import io.skim.it.testing.Linker;
import io.skim.it.testing.Submission;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The jar calls Spark's internals, which change even between the patch releases of one line. */
@Tag("every-line")
class LinkageIT {
  @Test
  void linksAgainstTheFirstReleaseOfItsLine() throws IOException {
    Path list = Build.ROOT.resolve("it/first-release/target/spark-" + Build.LINE + "/spark-jars");
    List<Path> jars =
        Arrays.stream(Files.readString(list).split(File.pathSeparator)).map(Path::of).toList();

    assertThat(jars).anyMatch(jar -> isJar(jar, "spark-sql_.*-" + Build.LINE + ".0"));
    assertThat(Linker.faults(Build.JAR, jars)).isEmpty();
  }

  @Test
  void linksAgainstTheLastReleaseOfItsLine() throws IOException {
    assertThat(Linker.faults(Build.JAR, Submission.sparkJars())).isEmpty();
  }

  @Test
  void doesNotLinkWithoutParquet() throws IOException {
    List<Path> jars =
        Submission.sparkJars().stream().filter(jar -> !isJar(jar, "parquet-.*")).toList();

    assertThat(Linker.faults(Build.JAR, jars)).anyMatch(fault -> fault.contains("apache/parquet"));
  }

  private static boolean isJar(Path jar, String pattern) {
    return jar.getFileName().toString().matches(pattern + "\\.jar");
  }
}
