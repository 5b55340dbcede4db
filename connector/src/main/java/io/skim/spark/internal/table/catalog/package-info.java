/**
 * Tables in catalogs: the warehouse of {@code SkimCatalog}, and the way in from Spark's own.
 *
 * <p>Depends on table and all that table depends on.
 */
package io.skim.spark.internal.table.catalog;
