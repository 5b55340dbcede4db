package io.skim.benchmarks.measure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.skim.benchmarks.harness.Reader;
import io.skim.benchmarks.harness.Timed;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.RowFactory;
import org.junit.jupiter.api.Test;

class TurnsTest {
  private static final List<Reader> READERS = List.of(Reader.SPARK, Reader.SKIM);
  private static final Query QUERY = new Query("q", "Q", 10, r -> "SELECT " + r.nextLong());

  private final Turns turns = new Turns(3, 1, Duration.ZERO);

  @Test
  void rotatesTheReadersAndChangesLiteralsEachRound() throws IOException {
    List<Reader> order = new ArrayList<>();
    List<String> statements = new ArrayList<>();

    turns.measure(
        "test",
        QUERY,
        READERS,
        (reader, sql) -> {
          order.add(reader);
          statements.add(sql);
          return answer(1, 1);
        });

    assertThat(order.subList(2, 8))
        .containsExactly(
            Reader.SKIM, Reader.SPARK, Reader.SPARK, Reader.SKIM, Reader.SKIM, Reader.SPARK);
    assertThat(statements.stream().distinct()).hasSize(4);
  }

  @Test
  void takesTheMedianWithoutTheWarmUp() throws IOException {
    Iterator<Integer> ofSkim = List.of(5000, 10, 900, 20).iterator();

    Speeds speeds =
        turns.measure(
            "test",
            QUERY,
            READERS,
            (reader, sql) -> answer(1, reader == Reader.SKIM ? ofSkim.next() : 300));

    assertThat(speeds.of(Reader.SKIM)).hasValue(15);
  }

  @Test
  void failsOnADifferentAnswer() {
    assertThatThrownBy(
            () ->
                turns.measure(
                    "test", QUERY, READERS, (r, sql) -> answer(r == Reader.SKIM ? 2 : 1, 1)))
        .hasMessageContainingAll("Spark and skim disagree on SELECT", "[1] against [2]");
  }

  @Test
  void allowsForNoiseOnlyWhereTheTargetIsToKeepUp() {
    assertThat(outcome(10, 10)).isEqualTo(Outcome.MET);
    assertThat(outcome(10, 9.9)).isEqualTo(Outcome.MISSED);
    assertThat(outcome(1, 0.97)).isEqualTo(Outcome.LEVEL);
    assertThat(outcome(1, 0.9)).isEqualTo(Outcome.MISSED);
  }

  @Test
  void warmsUpAsOftenAsAsked() throws IOException {
    List<Integer> rounds = new ArrayList<>();
    Turns.Trial trial =
        round -> {
          rounds.add(round);
          return answer(1, 1);
        };
    Turns twice = new Turns(3, 2, Duration.ZERO);

    twice.withoutWarmUp().warmUp(trial);
    twice.warmUp(trial);

    assertThat(rounds).containsExactly(-1, -2);
  }

  private static Outcome outcome(double target, double speed) {
    return new Speeds("Q", target, Map.of(Reader.SPARK, speed, Reader.SKIM, 1.0)).outcome();
  }

  private static Timed answer(int value, double millis) {
    return new Timed(List.of(RowFactory.create(value)), millis);
  }
}
