/** Page partials: aggregates a scan's rows on primitive arrays. Depends on compute. */
package io.skim.spark.internal.compute.aggregate;
