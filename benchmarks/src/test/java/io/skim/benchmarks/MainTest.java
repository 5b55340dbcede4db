package io.skim.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine.ParseResult;

class MainTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "demo .                       | without a query",
        "demo no-such-table SELECT    | no such file or directory",
        "demo s3a://bucket/t SELECT   | local disk only",
        "demo . SELECT * FROM t       | Unmatched arguments",
        "yardstick --repeats 0        | --repeats starts at 1",
        "yardstick --readers duckdb   | duckdb",
        "everyday --warm-ups -1       | --warm-ups at 0",
        "everyday --queries nothing   | Cannot find a row named 'nothing'",
        "everyday --readers skim,v2   | with the reader v2",
        "cluster --files 0            | start at 1",
        "tpcds --scale 0              | --scale goes from"
      })
  void explainsBadArguments(String arguments, String message) {
    StringWriter errors = new StringWriter();

    int status = Main.commandLine().setErr(new PrintWriter(errors)).execute(arguments.split(" "));

    assertThat(status).isNotZero();
    assertThat(errors.toString()).contains(message).doesNotContain("\tat ");
  }

  @Test
  void passesAQueryThroughAsTyped() {
    String sql = "-- what's in \"t\"?\nSELECT '${x}', 'é' FROM t";

    ParseResult demo = Main.commandLine().parseArgs("demo", "@data", sql).subcommand();

    assertThat(demo.matchedPositionalValue(0, "")).isEqualTo("@data");
    assertThat(demo.matchedPositionalValue(1, "")).isEqualTo(sql);
  }
}
