package io.skim.spark.internal.plan;

import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.listing.FileSource;
import org.jspecify.annotations.Nullable;

/**
 * What a scan is asked for, apart from its filters.
 *
 * @param aggregation if given, the scan's rows are wanted only for this
 * @param limit if given, only so many of the rows that pass its filters are wanted
 * @param hasOtherFilters whether rows must also pass filters that the scan is not told
 */
public record ScanRequest(
    FileSource source,
    ReadSchema schema,
    @Nullable Aggregation aggregation,
    @Nullable RowLimit limit,
    boolean hasOtherFilters) {}
