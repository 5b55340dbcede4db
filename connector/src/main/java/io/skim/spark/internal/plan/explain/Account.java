package io.skim.spark.internal.plan.explain;

import io.skim.spark.internal.read.Metric;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What is said of a scan's work.
 *
 * @param counts those of its plan and its tasks. None if it has not run.
 * @param index what became of the index, or null if the scan has no use for one
 * @param notes why more was not saved, the weightiest first
 */
public record Account(
    String location,
    Map<Metric, Long> counts,
    @Nullable String index,
    List<String> notes,
    @Nullable Advice advice) {}
