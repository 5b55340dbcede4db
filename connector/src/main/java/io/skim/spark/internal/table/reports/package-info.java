/**
 * The metadata tables, which report on a table's files, row groups and columns.
 *
 * <p>Depends on table and all that table depends on.
 */
package io.skim.spark.internal.table.reports;
