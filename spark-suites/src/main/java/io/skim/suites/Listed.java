package io.skim.suites;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.dataformat.yaml.YAMLMapper;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** One suite of suites.yaml, with those of its tests that are not simply run and passed. */
record Listed(
    String suite,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<LeftOut> leftOut,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Excuse> excused,
    @JsonSetter(nulls = Nulls.AS_EMPTY) List<Switch> switchedOff) {

  /** Tests that are never started. */
  record LeftOut(String reason, List<String> tests) {}

  /** Tests that must fail, with this text in the failure, so that no other fault hides in them. */
  record Excuse(String reason, String failure, List<String> tests) {}

  /** Tests that must pass, with one of skim's switches off. */
  record Switch(String reason, String setting, List<String> tests) {}

  static List<Listed> all() throws IOException {
    try (InputStream in = Listed.class.getResourceAsStream("/suites.yaml")) {
      return List.of(new YAMLMapper().readValue(in, Listed[].class));
    }
  }

  String name() {
    return suite.substring(suite.lastIndexOf('.') + 1);
  }

  boolean leavesOut(String test) {
    return leftOut.stream().anyMatch(group -> group.tests().contains(test));
  }

  Optional<Excuse> excuse(String test) {
    return excused.stream().filter(group -> group.tests().contains(test)).findFirst();
  }

  Optional<String> switchedOff(String test) {
    return switchedOff.stream()
        .filter(group -> group.tests().contains(test))
        .map(Switch::setting)
        .findFirst();
  }

  List<String> namedTests() {
    return Stream.of(
            leftOut.stream().map(LeftOut::tests),
            excused.stream().map(Excuse::tests),
            switchedOff.stream().map(Switch::tests))
        .flatMap(groups -> groups)
        .flatMap(List::stream)
        .toList();
  }
}
