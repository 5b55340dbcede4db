/**
 * What is known of files without reading their rows: footers and the index.
 *
 * <p>Depends on listing and all that listing depends on.
 */
package io.skim.spark.internal.facts;
