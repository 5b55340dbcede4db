/**
 * The JVM's one cache of footers and parts of indexes, and the fetching of footers into it.
 *
 * <p>Depends on listing, storage and settings.
 */
package io.skim.spark.internal.facts.cache;
