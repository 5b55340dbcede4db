package io.skim.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options that the benchmarks on Spark share. */
public final class RunOptions {
  /** The build directory of this module, which {@code benchmarks/run} passes in. */
  public static final Path TARGET =
      Path.of(System.getProperty("benchmarks.target", "target")).toAbsolutePath();

  @Mixin private DataOption data = new DataOption();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description = "Where the report goes. Default: benchmarks/target/reports.")
  private Path out = TARGET.resolve("reports");

  @Option(
      names = "--conf",
      paramLabel = "KEY=VALUE",
      description = "A Spark or skim setting, for every reader. May be repeated.")
  private Map<String, String> settings = new LinkedHashMap<>();

  @Option(
      names = "--profile",
      paramLabel = "FILE",
      description = "Record the measurements with Java Flight Recorder.")
  private @Nullable Path profile;

  @Option(names = "--check", description = "Exit with status 3 if skim misses a target.")
  private boolean check;

  @Option(names = "--generate-only", description = "Generate the tables and measure nothing.")
  private boolean generateOnly;

  public Path data() {
    return data.directory();
  }

  public Map<String, String> settings() {
    return settings;
  }

  public boolean generateOnly() {
    return generateOnly;
  }

  /** Fails now, not after the measurements, if the report has nowhere to go. */
  public void prepare() {
    directory(out);
  }

  public <T> T profiled(Callable<T> measurements) throws Exception {
    Profile recording = Profile.start(profile);
    try (recording) {
      return measurements.call();
    }
  }

  public void write(String name, String text) throws IOException {
    Progress.say("Wrote " + Files.writeString(out.resolve(name), text));
  }

  public int exitStatus(boolean targetsMet) {
    return check && !targetsMet ? 3 : 0;
  }

  static Path directory(Path path) {
    try {
      return Files.createDirectories(path).toRealPath();
    } catch (IOException e) {
      throw new BenchmarkException("Cannot use " + path + " as a directory: " + e, e);
    }
  }
}
