/**
 * Times queries by turns, judges them against targets, and reports them section by section.
 *
 * <p>Depends on the harness.
 */
package io.skim.benchmarks.measure;
