/**
 * The everyday and TPC-H queries, on tables that nobody laid out for skipping.
 *
 * <p>Depends on the harness, the measuring and the data.
 */
package io.skim.benchmarks.workloads;
