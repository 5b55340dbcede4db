package io.skim.it.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** An installed PySpark of the Spark line that the jar was built for. */
public final class PySpark {
  private static final String PYTHON = Build.fact("python");
  private static final Pattern S3_JAR =
      Pattern.compile("hadoop-aws|software.amazon|com.amazonaws|wildfly-openssl");
  private static final String FIND =
      """
      import importlib.metadata, importlib.util, sys
      assert importlib.metadata.version("pyspark").startswith(sys.argv[1] + ".")
      assert all(map(importlib.util.find_spec, sys.argv[3:]))
      with open(sys.argv[2], "w") as out:
          out.write(importlib.util.find_spec("pyspark").submodule_search_locations[0])
      """;

  private final Path directory;
  private final Path home;

  /** Finds PySpark and some more Python modules, or skips the calling tests. */
  public PySpark(Path directory, String... modules) throws IOException, InterruptedException {
    this.directory = directory;
    Path answer = directory.resolve("pyspark-home");
    List<String> command =
        new ArrayList<>(List.of(PYTHON, "-c", FIND, Build.LINE, answer.toString()));
    command.addAll(List.of(modules));
    boolean found;
    try (Program find =
        Program.logged(new ProcessBuilder(command), directory.resolve("find.log"))) {
      found = find.succeeds();
    } catch (IOException noPython) {
      found = false;
    }
    Build.require(
        found,
        "Cannot find PySpark %s%s in %s. Name a Python that has it with -Dit.python."
            .formatted(
                Build.LINE,
                modules.length == 0 ? "" : " with " + String.join(", ", modules),
                PYTHON));
    this.home = Path.of(Files.readString(answer));
  }

  private PySpark(Path directory, Path home) {
    this.directory = directory;
    this.home = home;
  }

  /** An installation of links to this one, with S3's jars added. Workers may write into it. */
  public PySpark withS3() throws IOException {
    Path copy = directory.resolve("spark");
    Path jars = Files.createDirectories(copy.resolve("jars"));
    for (String part : List.of("bin", "python")) {
      Files.createSymbolicLink(copy.resolve(part), home.resolve(part));
    }
    try (Stream<Path> own = Files.list(home.resolve("jars"))) {
      Stream<Path> s3 =
          Submission.sparkJars().stream().filter(jar -> S3_JAR.matcher(jar.toString()).find());
      for (Path jar : Stream.concat(own, s3).toList()) {
        Files.createSymbolicLink(jars.resolve(jar.getFileName()), jar);
      }
    }
    return new PySpark(directory, copy);
  }

  /** Starts the Python shell with a Connect URL, or with options of spark-submit. */
  public Shell shell(List<String> arguments) throws IOException {
    Path script = Build.ROOT.resolve("it/src/test/python/query_shell.py");
    return new Shell(command(List.of(PYTHON, script.toString()), arguments), directory);
  }

  /** Runs PySpark's own spark-submit. */
  public Program submit(List<String> arguments) throws IOException {
    return Program.logged(
        command(List.of("bash", home.resolve("bin/spark-submit").toString()), arguments),
        directory.resolve("server.log"));
  }

  private ProcessBuilder command(List<String> program, List<String> arguments) {
    List<String> words = new ArrayList<>(program);
    words.addAll(arguments);
    ProcessBuilder command = new ProcessBuilder(words);
    command.environment().keySet().removeIf(name -> name.matches("(SPARK|HADOOP|YARN)_.*"));
    command.environment().put("SPARK_HOME", home.toString());
    command.environment().put("SPARK_SCALA_VERSION", Build.fact("scala"));
    command.environment().put("PYSPARK_PYTHON", PYTHON);
    command.environment().put("no_grpc_proxy", "127.0.0.1");
    return command;
  }
}
