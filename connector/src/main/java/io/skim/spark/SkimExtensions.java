package io.skim.spark;

import io.skim.spark.internal.bridge.Spark40;
import io.skim.spark.internal.bridge.SparkFit;
import io.skim.spark.internal.rules.analysis.CompleteWrites;
import io.skim.spark.internal.rules.analysis.CreateDefaultNamespace;
import io.skim.spark.internal.rules.analysis.CreateSessionTables;
import io.skim.spark.internal.rules.analysis.IndexCommands;
import io.skim.spark.internal.rules.analysis.MakeRefreshable;
import io.skim.spark.internal.rules.analysis.PrepareWrites;
import io.skim.spark.internal.rules.analysis.RefuseOverwrites;
import io.skim.spark.internal.rules.analysis.RefuseWrites;
import io.skim.spark.internal.rules.analysis.ResolveSkimTables;
import io.skim.spark.internal.rules.analysis.ResolveWrites;
import io.skim.spark.internal.rules.analysis.SessionRelations;
import io.skim.spark.internal.rules.analysis.TableCommands;
import io.skim.spark.internal.rules.optimizer.TakeOverScans;
import io.skim.spark.internal.rules.runtime.KeepUnreadFiles;
import io.skim.spark.internal.rules.runtime.PlanningRules;
import io.skim.spark.internal.write.ClusterWrites;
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
    Spark40.injectBeforeResolution(extensions, PrepareWrites::new);
    extensions.injectResolutionRule(ResolveSkimTables::new);
    extensions.injectResolutionRule(ResolveWrites::new);
    extensions.injectResolutionRule(CreateSessionTables::new);
    extensions.injectPostHocResolutionRule(SessionRelations.AsFiles::new);
    extensions.injectPostHocResolutionRule(session -> new MakeRefreshable());
    extensions.injectPostHocResolutionRule(IndexCommands::new);
    extensions.injectPostHocResolutionRule(TableCommands::new);
    extensions.injectPostHocResolutionRule(session -> new CreateDefaultNamespace());
    extensions.injectPostHocResolutionRule(CompleteWrites::new);
    extensions.injectCheckRule(RefuseWrites::new);
    extensions.injectCheckRule(RefuseOverwrites::new);
    extensions.injectPreCBORule(session -> new SessionRelations.AsTables());
    extensions.injectPreCBORule(session -> new TakeOverScans());
    extensions.injectPlannerStrategy(session -> new ClusterWrites());
    extensions.injectColumnar(session -> new KeepUnreadFiles.Hook());
    PlanningRules.inject(extensions);
    return BoxedUnit.UNIT;
  }
}
