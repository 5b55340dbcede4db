/**
 * Decodes the pages of flat columns and of lists of plain values, for chosen rows only. Depends on
 * Parquet's schema classes alone.
 */
package io.skim.internal.pages.decode;
