package io.skim.spark.internal.table.catalog;

/** Marks a catalog all of whose tables are skim's, whatever provider a statement names. */
public interface SkimOnly {}
