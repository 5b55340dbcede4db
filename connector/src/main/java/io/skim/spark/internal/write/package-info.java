/**
 * Writing: Spark's own Parquet writer under skim's name, and the clustering of its rows.
 *
 * <p>Depends on bridge.
 */
package io.skim.spark.internal.write;
