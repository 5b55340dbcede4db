/**
 * The settings and read options, and their validation.
 *
 * <p>Depends on bridge.
 */
package io.skim.spark.internal.settings;
