/**
 * What a Parquet footer proves. All doubt about writers, orders and NaN lives here. Internal.
 *
 * <p>Depends on filters and Parquet, and never on Spark.
 */
package io.skim.internal.footer;
