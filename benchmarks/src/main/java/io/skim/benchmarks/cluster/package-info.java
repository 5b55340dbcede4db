/**
 * What a clustered write costs, and what lookups gain by it.
 *
 * <p>Depends on the harness and the data.
 */
package io.skim.benchmarks.cluster;
