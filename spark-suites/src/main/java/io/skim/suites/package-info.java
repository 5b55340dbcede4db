/**
 * Runs Spark's own test suites with skim as the Parquet reader. It uses none of skim's classes,
 * only its settings and the name of its plan node.
 */
package io.skim.suites;
