package io.skim.spark.differential;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows that {@link JoinDifferentialTest} can fail: with each of these faults planted in a copy of
 * one source file, it must find a wrong row. No part of CI. {@code skim.faults} picks some by name.
 */
class PlantedJoinFaults {
  private static final String FILTERS = "../filters/src/main/java/io/skim/internal/filters/";
  private static final String CONNECTOR = "src/main/java/io/skim/spark/internal/";
  private static final String JOINS = CONNECTOR + "rules/runtime/joins/";

  private record Fault(String name, String file, String right, String wrong) {
    @Override
    public String toString() {
      return name;
    }
  }

  static Stream<Fault> faults() {
    String wanted = System.getProperty("skim.faults", "");
    return Stream.of(
            new Fault(
                "a preserved side is pruned",
                JOINS + "Offer.java",
                "? type.equals(RightOuter$.MODULE$)",
                "? !type.equals(LeftAnti$.MODULE$)"),
            new Fault(
                "a key passes into an optional side",
                JOINS + "KeyPaths.java",
                "return allMatch || preserved ? key : null;",
                "return key;"),
            new Fault(
                "a key passes any window",
                JOINS + "KeyPaths.java",
                "instanceof WindowExec window) {\n      return within(key, Scala.list(window.partitionSpec()));",
                "instanceof WindowExec window) {\n      return key;"),
            new Fault(
                "a shuffle's first partition is not read",
                JOINS + "KeyGathering.java",
                "new CoalescedPartitionSpec(start, end,",
                "new CoalescedPartitionSpec(Math.min(start + 1, end - 1), end,"),
            new Fault(
                "a broadcast's last key is lost",
                JOINS + "KeyGathering.java",
                "if (row != null)",
                "if (row != null && keys.hasNext())"),
            new Fault(
                "a key's range is empty",
                FILTERS + "KeyRanges.java",
                ": key.next());",
                ": pending.size() > 1 && key == pending.get(0) ? key : key.next());"),
            new Fault(
                "bloom filters are not merged",
                FILTERS + "KeyBloom.java",
                "words[word] |= other.words[word];",
                "words[word] |= other.words[word] & ~0xFFL;"))
        .filter(fault -> fault.name().matches(".*(" + wanted + ").*"));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void findsAWrongRow(Fault fault, @TempDir Path copy) throws IOException, InterruptedException {
    Path file = Path.of(fault.file());
    String source = Files.readString(file);
    assertThat(source).containsOnlyOnce(fault.right());
    Path edited = copy.resolve(file.getFileName());
    Files.writeString(edited, source.replace(fault.right(), fault.wrong()));
    String classes = System.getProperty("java.class.path");
    String[] javac = {"-proc:none", "-cp", classes, "-d", copy.toString(), edited.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).isZero();

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    command.addAll(List.of("-cp", copy + File.pathSeparator + classes, getClass().getName()));
    Path log = copy.resolve("log");
    new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start()
        .waitFor();

    assertThat(Files.readString(log).contains(DifferentialTest.WRONG_ROWS))
        .as(fault.name())
        .isTrue();
  }

  /** Runs the differential test, which stops at its first failure. */
  public static void main(String[] arguments) {
    new JoinDifferentialTest().givesTheRowsOfSparksOwnReader();
  }
}
