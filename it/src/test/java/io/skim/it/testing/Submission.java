package io.skim.it.testing;

import io.skim.it.app.QueryShell;
import io.skim.it.app.WatchedFileSystem;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.spark.launcher.JavaModuleOptions;

/** The options of one spark-submit, and a Spark installation made from Maven's jars to run it. */
public final class Submission {
  /** These JVMs spend their short lives on loading classes, and run each small query once. */
  private static final String QUICK_JVM =
      "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto -XX:MetaspaceSize=400m"
          + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote";

  private final Path directory;
  private final List<String> options = new ArrayList<>();
  private String jvmOptions = QUICK_JVM;

  /** A local Spark on loopback that keeps all its files in the directory. */
  public Submission(Path directory) {
    this.directory = directory;
    option("--master", "local[2]");
    conf("spark.driver.host", "127.0.0.1");
    conf("spark.driver.bindAddress", "127.0.0.1");
    conf("spark.ui.enabled", false);
    conf("spark.local.dir", directory.resolve("scratch"));
    conf("spark.sql.warehouse.dir", directory.resolve("warehouse"));
    conf("spark.sql.catalogImplementation", "in-memory");
    conf("spark.sql.shuffle.partitions", 2);
    conf("spark.driver.extraJavaOptions", QUICK_JVM);
    conf("spark.executor.extraJavaOptions", QUICK_JVM);
  }

  /** Adds an option. Of two with one name, Spark takes the later. */
  public Submission option(String name, Object value) {
    Collections.addAll(options, name, value.toString());
    return this;
  }

  public Submission conf(String key, Object value) {
    return option("--conf", key + "=" + value);
  }

  public Submission hadoop(Map<String, String> settings) {
    settings.forEach((key, value) -> conf("spark.hadoop." + key, value));
    return this;
  }

  /** Installs the {@link WatchedFileSystem} for local files. */
  public Submission watched() {
    return hadoop(
        Map.of(
            "fs.file.impl",
            WatchedFileSystem.class.getName(),
            "fs.file.impl.disable.cache",
            "true",
            WatchedFileSystem.DIRECTORY,
            directory.toString()));
  }

  /** Leaves the driver's JVM at its defaults, as a measurement needs. */
  public Submission untuned() {
    jvmOptions = "-Xshare:auto";
    return this;
  }

  public Path directory() {
    return directory;
  }

  public List<String> options() {
    return List.copyOf(options);
  }

  /** Submits the {@link QueryShell}. Spark's class path holds Spark and the shell, and not skim. */
  public Shell start() throws IOException {
    Path home = install();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    Collections.addAll(
        command, (JavaModuleOptions.defaultModuleOptions() + " " + jvmOptions).split(" +"));
    Collections.addAll(command, "-Xmx1g", "-Duser.home=" + directory);
    Collections.addAll(command, "-cp", home.resolve("jars") + File.separator + "*");
    command.add("org.apache.spark.deploy.SparkSubmit");
    command.addAll(options);
    Collections.addAll(
        command, "--class", QueryShell.class.getName(), Build.APPLICATION.toString());
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().keySet().removeIf(name -> name.matches("(SPARK|HADOOP|YARN)_.*"));
    builder.environment().put("SPARK_HOME", home.toString());
    builder.environment().put("SPARK_SCALA_VERSION", Build.fact("scala"));
    // What --packages cannot find in the local Maven repository it then finds nowhere.
    builder
        .environment()
        .put("DEFAULT_ARTIFACT_REPOSITORY", directory.resolve("nothing").toUri().toString());
    return new Shell(builder, directory);
  }

  /** The jars of the Spark installation. */
  public static List<Path> sparkJars() throws IOException {
    List<Path> jars = new ArrayList<>();
    for (String jar :
        Files.readString(Build.TARGET.resolve("spark-jars")).split(File.pathSeparator)) {
      jars.add(Path.of(jar));
    }
    return jars;
  }

  /** A worker starts its executors from the jars in SPARK_HOME. */
  private Path install() throws IOException {
    Path home = directory.resolve("spark");
    Path jars = Files.createDirectories(home.resolve("jars"));
    Files.createSymbolicLink(jars.resolve("application.jar"), Build.APPLICATION);
    int number = 0;
    for (Path jar : sparkJars()) {
      Files.createSymbolicLink(jars.resolve(number++ + "-" + jar.getFileName()), jar);
    }
    return home;
  }
}
