/**
 * Which files make up a table: the layouts, and the listing that one of them gives.
 *
 * <p>Depends on bridge, settings, storage and the public layout interface.
 */
package io.skim.spark.internal.listing;
