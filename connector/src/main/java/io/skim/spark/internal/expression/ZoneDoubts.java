package io.skim.spark.internal.expression;

import io.skim.internal.filters.Monotone;
import java.time.Instant;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;

/**
 * Where functions of timestamps are not quite monotone, which is around the moments when a time
 * zone's clocks change. All figures are microseconds.
 */
final class ZoneDoubts {
  private static final long HOUR = TimeUnit.HOURS.toMicros(1);

  /** Adding months takes up to four days to one, with their times of day in any order. */
  private static final long MONTH_END = TimeUnit.DAYS.toMicros(5);

  private static final int SHORTEST_MONTH = 28;

  /** More than any offset, and any change of offset, put together. */
  private static final int DAYS_AROUND = 3;

  private ZoneDoubts() {}

  /**
   * For a function that rises with local time. That is out of order only while clocks repeat
   * themselves, so a boundary anywhere else is exact.
   */
  static Monotone.Doubt ofLocalTime(ZoneId zone) {
    return boundary -> {
      long doubt = 0;
      for (ZoneOffsetTransition change : changesAround(zone, boundary)) {
        long distance = Math.abs(DateTimeUtils.instantToMicros(change.getInstant()) - boundary);
        if (change.isOverlap() && distance <= jump(change)) {
          doubt += 2 * jump(change);
        }
      }
      return doubt;
    };
  }

  /**
   * For a function that goes through local time and back to an instant. Two arguments are then out
   * of order only if they are closer than the clock changes near them, or near their results.
   *
   * @param months how many months it adds first
   * @param landing about where its last step in local time takes an argument
   */
  static Monotone.Doubt ofArithmetic(ZoneId zone, int months, LongUnaryOperator landing) {
    return boundary -> {
      Set<ZoneOffsetTransition> changes = new HashSet<>(changesAround(zone, boundary));
      changes.addAll(changesAround(zone, DateTimeUtils.timestampAddMonths(boundary, months, zone)));
      changes.addAll(changesAround(zone, landing.applyAsLong(boundary)));
      long doubt = changes.stream().mapToLong(change -> 2 * jump(change) + HOUR).sum();
      int day = DateTimeUtils.microsToInstant(boundary).atZone(zone).getDayOfMonth();
      boolean nearMonthEnd = day > SHORTEST_MONTH - DAYS_AROUND || day < DAYS_AROUND;
      return months != 0 && nearMonthEnd ? doubt + MONTH_END : doubt;
    };
  }

  private static List<ZoneOffsetTransition> changesAround(ZoneId zone, long micros) {
    Instant moment = DateTimeUtils.microsToInstant(micros);
    Instant end = moment.plus(DAYS_AROUND, ChronoUnit.DAYS);
    List<ZoneOffsetTransition> changes = new ArrayList<>();
    ZoneOffsetTransition change =
        zone.getRules().nextTransition(moment.minus(DAYS_AROUND, ChronoUnit.DAYS));
    while (change != null && change.getInstant().isBefore(end)) {
      changes.add(change);
      change = zone.getRules().nextTransition(change.getInstant());
    }
    return changes;
  }

  private static long jump(ZoneOffsetTransition change) {
    return TimeUnit.SECONDS.toMicros(change.getDuration().abs().toSeconds());
  }
}
