package io.skim.suites;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;
import java.util.TreeSet;

/** The tests that failed when they last ran, kept in a file from one run to the next. */
final class Failures {
  private final Path file;
  private final Set<String> tests = new TreeSet<>();

  Failures(Path file) throws IOException {
    this.file = file;
    if (Files.exists(file)) {
      tests.addAll(Files.readAllLines(file));
    }
  }

  boolean has(String suite, String test) {
    return tests.contains(line(suite, test));
  }

  void record(String suite, Outcome outcome) {
    String line = line(suite, outcome.test());
    if (outcome.kind() == Outcome.Kind.FAILED ? tests.add(line) : tests.remove(line)) {
      try {
        Files.write(file, tests);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  private static String line(String suite, String test) {
    return suite + ": " + test.replace('\n', ' ');
  }
}
