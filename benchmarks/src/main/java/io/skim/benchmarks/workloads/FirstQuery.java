package io.skim.benchmarks.workloads;

import io.skim.benchmarks.data.Shop;
import io.skim.benchmarks.harness.BenchmarkException;
import io.skim.benchmarks.harness.EmbeddedSpark;
import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.ReaderSession;
import io.skim.benchmarks.harness.Timed;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.spark.sql.Row;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** A JVM that starts Spark, and times {@code load} and one query on the shop's tables. */
final class FirstQuery implements Callable<Integer> {
  @Option(names = "--reader")
  private Reader reader = Reader.SPARK;

  @Option(names = "--sql")
  private String sql = "";

  @Option(names = "--shop")
  private Path shop = Path.of("");

  @Option(names = "--answer")
  private Path answer = Path.of("");

  @Option(names = "--conf")
  private Map<String, String> settings = new HashMap<>();

  @Option(names = "--set")
  private Map<String, String> skimSettings = new HashMap<>();

  private FirstQuery() {}

  /** Starts such a JVM with the options and the class path of this one, and waits for it. */
  static Timed inNewJvm(Reader reader, String sql, Sessions sessions, Map<String, String> settings)
      throws IOException {
    Path answer = Files.createTempFile("skim-benchmarks", ".answer");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(
        List.of(
            "-cp",
            System.getProperty("java.class.path"),
            FirstQuery.class.getName(),
            "--reader=" + reader.name(),
            "--sql=" + sql,
            "--shop=" + sessions.tables().directory(),
            "--answer=" + answer));
    settings.forEach((key, value) -> command.add("--conf=" + key + "=" + value));
    sessions.skimSettings().forEach((key, value) -> command.add("--set=" + key + "=" + value));
    try {
      int status = new ProcessBuilder(command).inheritIO().start().onExit().join().exitValue();
      if (status != 0) {
        throw new BenchmarkException(
            "Cannot run %s with %s: its JVM ended with status %s."
                .formatted(sql, reader.label(), status));
      }
      return read(answer);
    } finally {
      Files.delete(answer);
    }
  }

  public static void main(String[] args) {
    System.exit(new CommandLine(new FirstQuery()).execute(args));
  }

  @Override
  public Integer call() throws IOException {
    Sessions sessions = new Sessions(new Shop(shop), skimSettings);
    List<String> tables = sessions.tables().names().stream().filter(sql::contains).toList();
    try (EmbeddedSpark spark = new EmbeddedSpark(List.of(reader), settings)) {
      ReaderSession session = sessions.empty(spark, reader);
      write(
          Timed.run(
              reader,
              "first",
              () -> {
                sessions.load(session, tables);
                return session.rows(sql);
              }));
    }
    return 0;
  }

  private void write(Timed run) throws IOException {
    try (ObjectOutputStream out = new ObjectOutputStream(Files.newOutputStream(answer))) {
      out.writeObject(run.rows().toArray(Row[]::new));
      out.writeDouble(run.millis());
    }
  }

  private static Timed read(Path answer) throws IOException {
    try (ObjectInputStream in = new ObjectInputStream(Files.newInputStream(answer))) {
      return new Timed(List.of((Row[]) in.readObject()), in.readDouble());
    } catch (ClassNotFoundException e) {
      throw new IOException("Cannot read the answer in " + answer, e);
    }
  }
}
