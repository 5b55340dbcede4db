/**
 * What is known of files without reading their rows: footers, fetched and cached.
 *
 * <p>Depends on listing and all that listing depends on.
 */
package io.skim.spark.internal.facts;
