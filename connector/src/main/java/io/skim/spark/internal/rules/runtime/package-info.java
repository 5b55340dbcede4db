/**
 * The rules that make and amend physical plans.
 *
 * <p>Depends on rules.optimizer and all that it depends on.
 */
package io.skim.spark.internal.rules.runtime;
