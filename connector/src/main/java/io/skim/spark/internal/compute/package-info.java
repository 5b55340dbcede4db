/**
 * Decoded values as Spark's vectors, and expressions evaluated on them: once for each dictionary
 * entry where there is one. Depends on expression and pages.
 */
package io.skim.spark.internal.compute;
