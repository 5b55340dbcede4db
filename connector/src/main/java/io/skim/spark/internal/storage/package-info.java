/**
 * Reaches files through Hadoop: configuration, opening, read errors, and work on many files.
 *
 * <p>Depends on bridge, settings and footer-metadata.
 */
package io.skim.spark.internal.storage;
