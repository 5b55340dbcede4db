/**
 * The analyzer's rules: names of skim tables, commands on them, and guards against losing data.
 *
 * <p>Depends on table and all that table depends on.
 */
package io.skim.spark.internal.rules.analysis;
