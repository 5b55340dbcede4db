package io.skim.internal.filters;

import java.util.BitSet;

/**
 * Knows something of the columns in a run of containers: the files of a table, the row groups of
 * some files, or the pages of a column chunk. Containers and columns are named by their numbers.
 *
 * <p>A source gives summaries, which cost little and come for all containers at once, or it looks
 * keys up, which may cost a read for each container, or both. It says only what it can prove.
 */
public interface StatisticsSource {
  /** Adds what it knows of a column to what earlier sources have said. */
  default void summarize(int column, Summaries out) {}

  /** Whether {@link #lacking} is worth asking about a column. */
  default boolean canLookUp(int column) {
    return false;
  }

  /** Those of some containers in which no value of a column is one of the keys. */
  default BitSet lacking(int column, KeySet keys, BitSet containers) {
    return new BitSet();
  }
}
