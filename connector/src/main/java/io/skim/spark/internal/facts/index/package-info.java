/**
 * The optional index: where it is kept, how ANALYZE builds it, and how a query loads it.
 *
 * <p>Depends on facts.cache, listing, storage and settings.
 */
package io.skim.spark.internal.facts.index;
