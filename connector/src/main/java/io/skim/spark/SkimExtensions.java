package io.skim.spark;

import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.SparkFit;
import io.skim.spark.internal.rules.analysis.IndexCommands;
import io.skim.spark.internal.rules.analysis.MakeRefreshable;
import io.skim.spark.internal.rules.analysis.RefuseOverwrites;
import io.skim.spark.internal.rules.analysis.RefuseWrites;
import io.skim.spark.internal.rules.analysis.ResolveSkimTables;
import io.skim.spark.internal.rules.optimizer.TakeOverScans;
import io.skim.spark.internal.rules.runtime.KeepUnreadFiles;
import io.skim.spark.internal.rules.runtime.PlanningRules;
import org.apache.spark.sql.SparkSessionExtensions;
import org.apache.spark.sql.SparkSessionExtensionsProvider;
import org.slf4j.LoggerFactory;
import scala.runtime.BoxedUnit;

/**
 * skim's session rules. Spark loads them from the jar by itself, except in PySpark 3.5, where
 * {@code spark.sql.extensions} must name this class. Installing them twice does no harm.
 */
public final class SkimExtensions implements SparkSessionExtensionsProvider {
  @Override
  public BoxedUnit apply(SparkSessionExtensions extensions) {
    if (SparkFit.mismatch() != null) {
      // The session must still start. Using the format raises the same message.
      LoggerFactory.getLogger(SkimExtensions.class).error(SparkFit.mismatch());
      return BoxedUnit.UNIT;
    }
    Spark40.injectBeforeResolution(extensions, IndexCommands::new);
    extensions.injectResolutionRule(ResolveSkimTables::new);
    extensions.injectCheckRule(session -> new RefuseWrites());
    extensions.injectCheckRule(RefuseOverwrites::new);
    extensions.injectPostHocResolutionRule(session -> new MakeRefreshable());
    extensions.injectPostHocResolutionRule(IndexCommands::new);
    extensions.injectPreCBORule(session -> new TakeOverScans());
    extensions.injectColumnar(session -> new KeepUnreadFiles.Hook());
    PlanningRules.inject(extensions);
    return BoxedUnit.UNIT;
  }
}
