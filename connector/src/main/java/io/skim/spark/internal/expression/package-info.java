/**
 * Translates Spark's expressions into predicates over the columns of a scan.
 *
 * <p>Depends on bridge, listing, filters and footer-metadata.
 */
package io.skim.spark.internal.expression;
