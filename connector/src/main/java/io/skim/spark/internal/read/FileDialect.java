package io.skim.spark.internal.read;

import java.time.ZoneId;
import java.util.Map;
import java.util.Objects;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.schema.MessageType;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.catalyst.util.RebaseDateTime.RebaseSpec;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.jspecify.annotations.Nullable;

/**
 * All that decoding depends on in a file. Files of one dialect can share a decoder.
 *
 * @param int96Zone the zone that INT96 timestamps are converted from, if any
 */
record FileDialect(
    MessageType schema,
    String createdBy,
    RebaseSpec datetimeRebase,
    RebaseSpec int96Rebase,
    @Nullable ZoneId int96Zone) {

  static FileDialect of(FileMetaData file, ReadPlan.Decoding decoding, Configuration conf) {
    Map<String, String> properties = file.getKeyValueMetaData();
    String createdBy = Objects.requireNonNullElse(file.getCreatedBy(), "");
    boolean converts = decoding.convertsImpalaTimestamps() && !createdBy.startsWith("parquet-mr");
    return new FileDialect(
        file.getSchema(),
        createdBy,
        DataSourceUtils.datetimeRebaseSpec(properties::get, decoding.datetimeRebase()),
        DataSourceUtils.int96RebaseSpec(properties::get, decoding.int96Rebase()),
        converts ? DateTimeUtils.getZoneId(conf.get("spark.sql.session.timeZone")) : null);
  }
}
