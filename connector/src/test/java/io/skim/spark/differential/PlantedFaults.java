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
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Shows how strong {@link DifferentialTest} is. Each fault is an edit to a temporary copy of one
 * source file, and the test must find a wrong row in a JVM that loads the edited class. This class
 * runs only when it is named, as in {@code -Dtest=PlantedFaults}. The property {@code skim.faults}
 * picks faults by a regular expression that is looked for in their names.
 */
class PlantedFaults {
  private static final List<String> MODULES =
      List.of("filters", "footer-metadata", "pages", "connector");
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  private record Fault(String name, String file, String right, String wrong) {
    String plant() throws IOException {
      String source = Files.readString(source(file));
      assertThat(source).as("the place for '%s' in %s", name, file).containsOnlyOnce(right);
      return source.replace(right, wrong);
    }

    @Override
    public String toString() {
      return name;
    }
  }

  private static final List<Fault> FAULTS =
      List.of(
          new Fault(
              "a filter's bound is off by one",
              "Translator.java",
              "return KeySet.atLeast(key);",
              "return KeySet.greaterThan(key);"),
          new Fault(
              "a container's max is off by one",
              "ColumnEvidence.java",
              "out.setMax(container, max, exactMax);",
              "out.setMax(container, max > min ? max - 1 : max, exactMax);"),
          new Fault(
              "ALL is judged by the min alone",
              "Summaries.java",
              "out |= low != high || low % 2 == 0;",
              "out |= low % 2 == 0;"),
          new Fault(
              "ALL overlooks NULLs",
              "Summaries.java",
              "boolean out = nulls[container] != 0 && !domain.nulls();",
              "boolean out = false;"),
          new Fault(
              "ALL of one test makes an AND ALL",
              "Verdicts.java",
              "Math.min(ordinals[container], other.ordinals[container])",
              "Math.min(ordinals[container] * other.ordinals[container], 2)"),
          new Fault(
              "a container's only NULL is dropped",
              "Summaries.java",
              "boolean in = nulls[container] != 0 &&",
              "boolean in = nulls[container] != 0 && nulls[container] != 1 &&"),
          new Fault(
              "a lookup drops NULLs",
              "Pruner.java",
              " && (!passing.nulls() || column.nulls(at) == 0)",
              ""),
          new Fault(
              "a page's rows end one short",
              "PageStatistics.java",
              "offsets.getLastRowIndex(page, rows) + 1",
              "offsets.getLastRowIndex(page, rows)"),
          new Fault(
              "a struct with all its fields is taken for NULL",
              "FlatReader.java",
              "    cursor.read(out, at, count, gaps);",
              "cursor.read(out, at, count, gaps); java.util.Arrays.fill(out.levels, 0);"),
          new Fault(
              "a NULL among packed levels is a row late",
              "Runs.java",
              "gaps.addNull(first + i + Long.numberOfTrailingZeros(word));",
              "int at = Long.numberOfTrailingZeros(word);"
                  + " boolean isFree = (word >>> at & 2) == 0 && at + 1 < Math.min(count - i, Input.BITS_PER_LOAD);"
                  + " gaps.addNull(first + i + at + (isFree ? 1 : 0));"),
          new Fault(
              "an entry's mark outlives its dictionary",
              "NumberTest.java",
              "      entryMarks = null;",
              "entryMarks = entryMarks == null ? null : Arrays.copyOf(entryMarks, entries.size);"),
          new Fault(
              "a row filter's range ends one short",
              "NumberTest.java",
              "end.value() - 1 : Long.MAX_VALUE",
              "end.value() - 2 : Long.MAX_VALUE"),
          new Fault(
              "an entry's verdict outlives its dictionary",
              "EntryNotes.java",
              "notes = new int[entries.size];",
              "notes = Arrays.copyOf(notes, entries.size);"),
          new Fault(
              "a dictionary is searched without its NULL",
              "RowFilter.java",
              "Math.min(atOnce, dictionary.size - first)",
              "Math.min(atOnce, dictionary.size - first - 1)"),
          new Fault(
              "a function's entries are a row late",
              "CallKernel.java",
              "computeEntry(index[i], i);",
              "computeEntry(index[i], Math.max(i - 1, 0));"),
          new Fault(
              "arithmetic overlooks its type's range",
              "Arithmetic.java",
              "if (outside < 0)",
              "if (outside == Long.MIN_VALUE)"),
          new Fault(
              "a page partial counts NULLs",
              "Accumulator.java",
              "own[groups[i]] -= mask(nulls[i]);",
              "own[groups[i]]++;"),
          new Fault(
              "the top-N threshold comes a row early",
              "Threshold.java",
              "best.get(sorted - 1)",
              "best.get(Math.max(sorted - 2, 0))"),
          new Fault(
              "a dictionary's last entry is missed",
              "ChunkLookups.java",
              "for (byte[] plain : entries)",
              "for (byte[] plain : entries.subList(0, Math.max(entries.size() - 1, 0)))"),
          new Fault(
              "a bloom filter is asked for one key only",
              "ChunkLookups.java",
              "for (Key key : members)",
              "for (Key key : members.stream().limit(1).toList())"),
          new Fault(
              "the index is asked for one key only",
              "FileBloom.java",
              "for (Key key : keys)",
              "for (Key key : keys.stream().limit(1).toList())"),
          new Fault(
              "a footer's count includes NULLs",
              "FooterAggregator.java",
              "return rows - column.nulls(group);",
              "return rows;"),
          new Fault(
              "a truncated bound answers MIN or MAX",
              "ColumnEvidence.java",
              "(checkedWriter && whole)",
              "checkedWriter"),
          new Fault(
              "the top-N cut-off comes a row early",
              "TopRows.java",
              "if (rows < limit)",
              "if (rows + 1 < limit)"),
          new Fault(
              "the top-N cut-off drops NULLs",
              "Threshold.java",
              "KeySet.atLeast(key), nullsFirst)",
              "KeySet.atLeast(key), false)"),
          new Fault(
              "LIMIT plans a row too few",
              "FirstRows.java",
              "if (rows < limit.rows() &&",
              "if (rows + 1 < limit.rows() &&"),
          new Fault(
              "a join's first key is lost",
              "Translator.java",
              "Arrays.asList(values);",
              "Arrays.asList(values).subList(values.length > 1 ? 1 : 0, values.length);"),
          new Fault(
              "merging join keys into ranges loses some",
              "KeySet.java",
              "builder.add(start(first), end(gaps.length))",
              "builder.add(start(first), end(first))"));

  /** Those that {@link JoinDifferentialTest} must find. */
  private static final List<Fault> JOIN_FAULTS =
      List.of(
          new Fault(
              "a preserved side is pruned",
              "Offer.java",
              "? type.equals(RightOuter$.MODULE$)",
              "? !type.equals(LeftAnti$.MODULE$)"),
          new Fault(
              "a key passes into an optional side",
              "KeyPaths.java",
              "return allMatch || preserved ? key : null;",
              "return key;"),
          new Fault(
              "a key passes any window",
              "KeyPaths.java",
              "instanceof WindowExec window) {\n      return within(key, Scala.list(window.partitionSpec()));",
              "instanceof WindowExec window) {\n      return key;"),
          new Fault(
              "a shuffle's first partition is not read",
              "KeyGathering.java",
              "new CoalescedPartitionSpec(start, end,",
              "new CoalescedPartitionSpec(Math.min(start + 1, end - 1), end,"),
          new Fault(
              "a broadcast's last key is lost",
              "KeyGathering.java",
              "if (row != null)",
              "if (row != null && keys.hasNext())"),
          new Fault(
              "a key's range is empty",
              "KeyRanges.java",
              ": key.next());",
              ": pending.size() > 1 && key == pending.get(0) ? key : key.next());"),
          new Fault(
              "bloom filters are not merged",
              "KeyBloom.java",
              "words[word] |= other.words[word];",
              "words[word] |= other.words[word] & ~0xFFL;"));

  static Stream<Fault> faults() {
    String wanted = System.getProperty("skim.faults", "");
    return all().filter(fault -> fault.name().matches(".*(" + wanted + ").*"));
  }

  private static Stream<Fault> all() {
    return Stream.concat(FAULTS.stream(), JOIN_FAULTS.stream());
  }

  @BeforeAll
  static void everyEditAppliesAndTheTestPassesWithoutThem() throws IOException {
    for (Fault fault : all().toList()) {
      fault.plant();
    }
    faults()
        .map(JOIN_FAULTS::contains)
        .distinct()
        .forEach(ofJoins -> main(new String[] {ofJoins.toString()}));
  }

  @ParameterizedTest
  @MethodSource("faults")
  void findsAWrongRow(Fault fault, @TempDir Path copy) throws IOException, InterruptedException {
    Path edited = Files.writeString(copy.resolve(fault.file()), fault.plant());
    String[] javac = {"-proc:none", "-cp", CLASS_PATH, "-d", copy.toString(), edited.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).isZero();

    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(ManagementFactory.getRuntimeMXBean().getInputArguments());
    System.getProperties().stringPropertyNames().stream()
        .filter(name -> name.startsWith("skim.differential."))
        .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
    command.addAll(List.of("-cp", copy + File.pathSeparator + CLASS_PATH, getClass().getName()));
    command.add(Boolean.toString(JOIN_FAULTS.contains(fault)));
    Path log = copy.resolve("log");
    new ProcessBuilder(command)
        .redirectErrorStream(true)
        .redirectOutput(log.toFile())
        .start()
        .waitFor();

    // A crash does not count: the fault must show as a difference in rows.
    String output = Files.readString(log);
    assertThat(output).as(fault.name()).contains(Comparison.WRONG_ROWS);
    System.out.println("Found that " + fault);
  }

  /** Runs the differential test, or for "true" that of joins. Each stops at its first failure. */
  public static void main(String[] arguments) {
    if (Boolean.parseBoolean(arguments[0])) {
      new JoinDifferentialTest().givesTheRowsOfSparksOwnReader();
    } else {
      new DifferentialTest().givesTheRowsOfSparksOwnReader();
    }
  }

  /** The one main source file with a name. Tests run in the connector's directory. */
  private static Path source(String name) throws IOException {
    List<Path> found = new ArrayList<>();
    for (String module : MODULES) {
      try (Stream<Path> files = Files.walk(Path.of("..", module, "src", "main", "java"))) {
        files.filter(file -> file.endsWith(name)).forEach(found::add);
      }
    }
    assertThat(found).as("source files named %s", name).hasSize(1);
    return found.get(0);
  }
}
