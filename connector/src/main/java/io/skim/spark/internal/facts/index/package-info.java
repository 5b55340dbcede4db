/**
 * The optional index: how ANALYZE builds it, how it is stored, and what a query takes from it.
 *
 * <p>Depends on facts.cache, listing, storage and settings.
 */
package io.skim.spark.internal.facts.index;
