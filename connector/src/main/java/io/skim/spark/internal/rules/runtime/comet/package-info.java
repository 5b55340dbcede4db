/**
 * Lets Comet run the operators above skim's scans, and read the files that skim saves nothing in.
 *
 * <p>Depends on rules.runtime.joins and all that it depends on.
 */
package io.skim.spark.internal.rules.runtime.comet;
