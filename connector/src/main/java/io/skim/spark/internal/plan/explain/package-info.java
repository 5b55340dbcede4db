/**
 * What a user is told of a scan: what it keeps, why it keeps so much, and what would help.
 *
 * <p>Depends on plan and all that plan depends on.
 */
package io.skim.spark.internal.plan.explain;
