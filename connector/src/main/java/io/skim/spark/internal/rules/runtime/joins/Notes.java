package io.skim.spark.internal.rules.runtime.joins;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.scan.SkimScanExec;

/** What EXPLAIN and the Spark UI say on a scan about each join above it. */
final class Notes {
  private static final String OPEN = " may give keys";

  private Notes() {}

  static void open(SkimScanExec scan, String join) {
    scan.remark(join + OPEN);
  }

  static void given(SkimScanExec scan, String join, KeySource source) {
    settle(scan, join, " gave the keys of a " + (source.isBroadcast() ? "broadcast" : "shuffle"));
  }

  static void refused(SkimScanExec scan, String join, String reason) {
    settle(scan, join, " gives no keys: " + reason);
  }

  private static void settle(SkimScanExec scan, String join, String outcome) {
    String held = Scala.orNull(scan.getTagValue(SkimScanExec.REMARK));
    if (held != null) {
      scan.setTagValue(SkimScanExec.REMARK, held.replace(join + OPEN, join + outcome));
    }
    scan.remark(join + outcome);
  }
}
