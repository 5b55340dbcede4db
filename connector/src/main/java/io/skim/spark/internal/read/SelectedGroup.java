package io.skim.spark.internal.read;

import io.skim.internal.filters.Predicate;
import io.skim.internal.filters.RowSelection;
import io.skim.internal.pages.ParquetFile;
import io.skim.internal.pages.RowGroup;
import java.util.function.IntPredicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a row group that statistics, dictionaries and bloom filters have left.
 *
 * @param group null if the scan reads no stored column
 * @param believesDictionary whether the dictionary of the column with a number holds all its values
 * @param undecided takes out of a predicate what the row group's statistics settle
 */
record SelectedGroup(
    ParquetFile.Group place,
    @Nullable RowGroup group,
    RowSelection rows,
    UnaryOperator<Predicate> undecided,
    IntPredicate believesDictionary) {}
