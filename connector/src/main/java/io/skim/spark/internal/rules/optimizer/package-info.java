/**
 * The rules on optimized plans, which bring to a scan what DataSourceV2 withholds.
 *
 * <p>Depends on table and all that table depends on.
 */
package io.skim.spark.internal.rules.optimizer;
