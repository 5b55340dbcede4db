/**
 * The table, and the one resolver that makes it from options, an entry or a relation of Spark's.
 *
 * <p>Depends on scan and all that scan depends on.
 */
package io.skim.spark.internal.table;
