/** Filters the rows of a scan, on dictionary ids where there are any. Depends on compute. */
package io.skim.spark.internal.compute.filter;
