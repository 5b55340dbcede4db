/**
 * Generates the tables that the benchmarks read, once.
 *
 * <p>Depends on the harness, Spark, Parquet and the TPC-DS and TPC-H generators.
 */
package io.skim.benchmarks.data;
