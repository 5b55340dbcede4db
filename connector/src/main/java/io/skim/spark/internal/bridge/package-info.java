/**
 * Scala's types, Spark's changing internals, all reflection, and the tricks that Spark forces.
 *
 * <p>Depends on Spark and its libraries only.
 */
package io.skim.spark.internal.bridge;
