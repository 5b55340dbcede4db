package io.skim.spark.internal.rules.optimizer;

import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.plan.Buckets;
import io.skim.spark.internal.settings.Setting;
import io.skim.spark.internal.settings.Settings;
import io.skim.spark.internal.storage.Storage;
import io.skim.spark.internal.table.ParquetRelations;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetInputFormat;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.PruneFileSourcePartitions$;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;
import org.apache.spark.util.Utils;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides which of Spark's own Parquet relations skim reads under {@code
 * spark.skim.replaceParquet}. This happens only in the optimizer, so writes, their checks and the
 * cache see what they always did.
 */
final class ParquetReplacement {
  private static final Logger LOG = LoggerFactory.getLogger(ParquetReplacement.class);
  private static final int MAX_REMEMBERED = 1_000;

  private final Set<String> said = ConcurrentHashMap.newKeySet();

  /** Whether skim is to read the relation. If it was asked to and does not, it logs why, once. */
  boolean accepts(LogicalRelation relation, boolean streaming) {
    if (!ParquetRelations.isWanted(relation)) {
      return false;
    }
    HadoopFsRelation files = (HadoopFsRelation) relation.relation();
    CaseInsensitiveStringMap options = Settings.options(files);
    String reason =
        Settings.isOn(Setting.RULES, SQLConf.get(), options)
            ? loss(relation, files, streaming)
            : Setting.RULES.key() + " is false";
    if (reason != null) {
      List<Path> roots = Scala.list(files.location().rootPaths());
      String table = streaming ? "a stream's files" : Storage.describe(roots);
      if (said.size() > MAX_REMEMBERED) {
        said.clear();
      }
      if (said.add(table + reason)) {
        LOG.warn(
            "skim leaves {} to Spark's reader: {}",
            Utils.redact(SQLConf.get().stringRedactionPattern(), table),
            reason);
      }
    }
    return reason == null;
  }

  /** What the query would lose, or null. */
  private static @Nullable String loss(
      LogicalRelation relation, HadoopFsRelation files, boolean streaming) {
    SQLConf conf = SQLConf.get();
    if (streaming) {
      return "the query is a stream";
    }
    String foreign = ParquetRelations.foreignPart(files);
    if (foreign != null) {
      return foreign;
    }
    if (files.bucketSpec().isDefined() && conf.bucketingEnabled()) {
      if (Buckets.of(files, conf) == null) {
        return "it is bucketed by a nested column";
      } else if (conf.coalesceBucketsInJoinEnabled()) {
        return "it is bucketed, and "
            + SQLConf.COALESCE_BUCKETS_IN_JOIN_ENABLED().key()
            + " is true";
      } else if ((Boolean) conf.getConf(SQLConf.LEGACY_BUCKETED_TABLE_SCAN_OUTPUT_ORDERING())) {
        return "it is bucketed, and "
            + SQLConf.LEGACY_BUCKETED_TABLE_SCAN_OUTPUT_ORDERING().key()
            + " is true";
      }
    }
    if (conf.cboEnabled() && relation.computeStats().attributeStats().nonEmpty()) {
      return "it has column statistics for the cost-based optimizer";
    }
    if (files
        .schema()
        .getFieldIndex(ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME())
        .isDefined()) {
      return "it has a column that Spark's reader fills with row numbers";
    }
    // A job turns these off for files whose statistics are false.
    if (!conf.parquetFilterPushDown()) {
      return SQLConf.PARQUET_FILTER_PUSHDOWN_ENABLED().key() + " is false";
    }
    Configuration hadoop =
        files.sparkSession().sessionState().newHadoopConfWithOptions(files.options());
    return Stream.of(
            ParquetInputFormat.STATS_FILTERING_ENABLED,
            ParquetInputFormat.DICTIONARY_FILTERING_ENABLED,
            ParquetInputFormat.COLUMN_INDEX_FILTERING_ENABLED,
            ParquetInputFormat.BLOOM_FILTERING_ENABLED)
        .filter(key -> !hadoop.getBoolean(key, true))
        .map(key -> key + " is false")
        .findFirst()
        .orElse(null);
  }

  /** Asks the metastore for only the partitions that the filters can match, as Spark would. */
  static LogicalPlan prunePartitions(LogicalPlan plan) {
    return PruneFileSourcePartitions$.MODULE$.apply(plan);
  }
}
