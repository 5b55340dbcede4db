package io.skim.spark.internal.plan;

import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.settings.Settings;

/**
 * The settings and read options that planning depends on, as they were when a query was made.
 *
 * @param ignoresBadFiles whether a task may pass over a file, so that a footer which the driver
 *     remembers proves no row to exist
 */
public record ScanOptions(
    Settings settings, ScanColumns.Matching matching, boolean ignoresBadFiles) {
  /** A new numbering of a scan's columns. */
  public ScanColumns columns(ReadSchema schema) {
    return new ScanColumns(schema, matching);
  }
}
