package io.skim.suites;

import java.util.concurrent.TimeoutException;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.scheduler.SparkListener;
import org.apache.spark.scheduler.SparkListenerEvent;
import org.apache.spark.scheduler.SparkListenerStageSubmitted;
import org.apache.spark.sql.execution.SparkPlanInfo;
import org.apache.spark.sql.execution.ui.SparkListenerSQLExecutionStart;

/** Notices whether Spark executes skim's scan, from its creation until {@link #end}. */
final class ScanWatch extends SparkListener {
  static final String NODE = "SkimScan";

  private final SparkContext context = SparkContext$.MODULE$.getActive().get();
  private volatile boolean seen;

  ScanWatch() {
    drain();
    context.addSparkListener(this);
  }

  /** Stops watching, and tells whether the scan ran. */
  boolean end() {
    drain();
    context.removeSparkListener(this);
    return seen;
  }

  /** A scan that skips every file, or answers from footers, starts no stage. */
  @Override
  public void onOtherEvent(SparkListenerEvent event) {
    if (event instanceof SparkListenerSQLExecutionStart start && hasScan(start.sparkPlanInfo())) {
      seen = true;
    }
  }

  /** A test that takes a plan's RDD starts no SQL execution. */
  @Override
  public void onStageSubmitted(SparkListenerStageSubmitted stage) {
    if (stage
        .stageInfo()
        .rddInfos()
        .exists(rdd -> rdd.scope().exists(s -> s.name().equals(NODE)))) {
      seen = true;
    }
  }

  private static boolean hasScan(SparkPlanInfo plan) {
    return plan.nodeName().equals(NODE) || plan.children().exists(ScanWatch::hasScan);
  }

  private void drain() {
    try {
      context.listenerBus().waitUntilEmpty(60_000);
    } catch (TimeoutException e) {
      throw new IllegalStateException("Cannot tell whether skim's scan ran", e);
    }
  }
}
