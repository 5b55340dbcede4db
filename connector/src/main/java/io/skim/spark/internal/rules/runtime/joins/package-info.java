/**
 * Brings the keys of a join's smaller side to the scans on its larger, under adaptive execution.
 *
 * <p>Depends on table and all that it depends on.
 */
package io.skim.spark.internal.rules.runtime.joins;
