/**
 * skim beside its peers, warm, cold and at scale, each figure against its target.
 *
 * <p>Depends on the harness, the measuring and the data.
 */
package io.skim.benchmarks.yardstick;
