package io.skim.suites;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.spark.sql.SparkSession;
import org.jspecify.annotations.Nullable;
import org.scalatest.Args;
import org.scalatest.DynaTags;
import org.scalatest.Filter$;
import org.scalatest.Reporter;
import org.scalatest.Suite;
import org.scalatest.events.Event;
import org.scalatest.events.TestCanceled;
import org.scalatest.events.TestFailed;
import org.scalatest.events.TestIgnored;
import org.scalatest.events.TestStarting;
import org.scalatest.events.TestSucceeded;
import scala.Option;
import scala.collection.immutable.HashMap;
import scala.collection.immutable.Map;
import scala.collection.immutable.Set.Set1;
import scala.jdk.javaapi.CollectionConverters;

/** Runs the chosen tests of one suite with ScalaTest, and hands on the outcome of each. */
final class SuiteRun implements Reporter {
  private final Listed listed;
  private final Consumer<Outcome> outcomes;
  private final Set<String> pending = new LinkedHashSet<>();
  private @Nullable ScanWatch watch;

  SuiteRun(Listed listed, Consumer<Outcome> outcomes) {
    this.listed = listed;
    this.outcomes = outcomes;
  }

  void run(Predicate<String> wanted) throws ReflectiveOperationException {
    Suite suite =
        Class.forName(listed.suite()).asSubclass(Suite.class).getConstructor().newInstance();
    Set<String> tests = CollectionConverters.asJava(suite.testNames());
    List<String> gone = listed.namedTests().stream().filter(t -> !tests.contains(t)).toList();
    if (!gone.isEmpty()) {
      // A test that names a host may now have another name, so none is started.
      gone.forEach(test -> outcomes.accept(Outcome.fault(test, "The suite has no such test.")));
      return;
    }
    for (String test : tests.stream().filter(wanted).toList()) {
      if (listed.leavesOut(test)) {
        outcomes.accept(Outcome.leftOut(test));
      } else {
        pending.add(test);
      }
    }
    if (pending.isEmpty()) {
      return;
    }
    try {
      suite.run(Option.empty(), only(suite, pending)).waitUntilCompleted();
    } catch (Exception | AssertionError e) {
      // Such as the check after each test that no file is left open.
      outcomes.accept(Outcome.of("The suite's set-up or clean-up", false, e, null));
    }
    pending.forEach(test -> outcomes.accept(Outcome.fault(test, "The suite ended before it.")));
  }

  private void report(Outcome outcome) {
    pending.remove(outcome.test());
    outcomes.accept(outcome);
  }

  @Override
  public void apply(Event event) {
    if (event instanceof TestStarting test) {
      watch = new ScanWatch();
      listed
          .switchedOff(test.testName())
          .ifPresent(key -> SparkSession.active().conf().set(key, false));
    } else if (event instanceof TestSucceeded test) {
      ended(test.testName(), null);
    } else if (event instanceof TestFailed test) {
      ended(test.testName(), test.throwable().get());
    } else if (event instanceof TestCanceled test) {
      Objects.requireNonNull(watch).end();
      report(Outcome.leftOut(test.testName()));
    } else if (event instanceof TestIgnored test) {
      report(Outcome.leftOut(test.testName()));
    }
  }

  private void ended(String test, @Nullable Throwable failure) {
    listed.switchedOff(test).ifPresent(key -> SparkSession.active().conf().unset(key));
    boolean scanned = Objects.requireNonNull(watch).end();
    report(Outcome.of(test, scanned, failure, listed.excuse(test).orElse(null)));
  }

  /** ScalaTest chooses tests by tag, so these get one. */
  private Args only(Suite suite, Set<String> tests) {
    scala.collection.immutable.Set<String> tag = new Set1<>("chosen");
    var tagged =
        Map.from(
            CollectionConverters.asScala(
                tests.stream().collect(Collectors.toMap(test -> test, test -> tag))));
    DynaTags tags = new DynaTags(new HashMap<>(), new Map.Map1<>(suite.suiteId(), tagged));
    return new Args(
        this,
        Args.apply$default$2(),
        Filter$.MODULE$.apply(Option.apply(tag), Filter$.MODULE$.apply$default$2(), false, tags),
        Args.apply$default$4(),
        Option.empty(),
        Args.apply$default$6(),
        Args.apply$default$7(),
        false,
        Option.empty(),
        Option.empty());
  }
}
