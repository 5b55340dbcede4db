/**
 * Fetches and checks the pages of a Parquet file, and its page index, dictionaries and bloom
 * filters. Internal.
 *
 * <p>Depends on filters, footer-metadata and Parquet.
 */
package io.skim.internal.pages;
