/**
 * Tables in SQL: the warehouse of {@code SkimCatalog}, the session catalog's way in, and metadata
 * tables.
 *
 * <p>Depends on table and all below it.
 */
package io.skim.spark.internal.table.catalog;
