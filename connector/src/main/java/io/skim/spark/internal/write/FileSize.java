package io.skim.spark.internal.write;

import java.io.Serializable;

/**
 * How large the files of a clustered write should be.
 *
 * @param files how many the query asks for, or 0 to go by {@code bytes}
 * @param maxRecords at which Spark's writer starts another file, or 0 or less if it never does
 * @param bytes what a file's rows may take in memory
 */
public record FileSize(int files, long maxRecords, long bytes) implements Serializable {
  /** The standard deviations of room that are left for a sample's error. */
  private static final int MARGIN = 3;

  /** The most rows that a file should be meant to have. */
  double rows(Sample sample) {
    double total = sample.rows();
    double rows = files > 0 ? total / files : total * bytes / sample.bytes();
    if (maxRecords <= 0) {
      return rows;
    }
    // A task with one row too many would write a second file for that row.
    double unseenPerDrawn = Math.max(0, total / sample.drawn().size() - 1);
    return Math.min(rows, maxRecords / (1 + MARGIN * Math.sqrt(unseenPerDrawn / maxRecords)));
  }
}
