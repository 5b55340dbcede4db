package io.skim.spark.internal.compute;

import io.skim.internal.pages.decode.Rows;
import io.skim.internal.pages.decode.Values;
import java.time.ZoneOffset;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Arrays;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DateType;
import org.apache.spark.sql.types.TimestampNTZType;
import org.apache.spark.sql.types.TimestampType;
import org.jspecify.annotations.Nullable;

/**
 * Evaluates {@code date_trunc}, or a cast to a date, on timestamps, which are seldom in a
 * dictionary. Between two changes of a zone's clocks such a function never falls, so each of its
 * values belongs to one range of timestamps: a step. A search with Spark's own function finds the
 * ends of each step, and the steps are the entries of the result's dictionary.
 */
final class StepKernel implements Kernel {
  private static final long LONGEST_STEP = TimeUnit.DAYS.toMicros(400);

  /** Beyond this the search might overflow. It is 9,000 years from 1970. */
  private static final long FURTHEST = 1L << 58;

  /**
   * Finding a step costs about a hundred calls, so past the first few each must serve more rows.
   */
  private static final int ROWS_PER_STEP = 256;

  private static final int FREE_STEPS = 256;
  private static final int MAX_STEPS = 1 << 14;
  private static final int HINTS = 1 << 16;

  /** A step spans about 2 to the power of this many hints. */
  private static final int HINT_BITS_PER_STEP = 5;

  private static final int NULL = 0;

  private final Kernel input;
  private final Kernel otherwise;
  private final Expression function;
  private final ZoneRules zone;
  private final ValuesVector result;
  private final Values steps = new Values().reserve(1);
  private final NavigableMap<Long, Integer> byFirst = new TreeMap<>();

  // The first and last timestamp of each step. The entry for NULL has none.
  private long[] firsts = {1};
  private long[] lasts = {0};

  /** The step that the latest timestamp was in, by some middle bits of that timestamp. */
  private int[] hints = new int[1];

  private int shift;
  private int[] ids = {};
  private long rowsSeen;
  private boolean givenUp;

  /**
   * Prepares for a function that is bound to its one input.
   *
   * @param otherwise evaluates it where steps do not pay
   */
  StepKernel(Kernel input, Expression function, Kernel otherwise) {
    this.input = input;
    this.function = function;
    this.otherwise = otherwise;
    TimeZoneAwareExpression zoned = (TimeZoneAwareExpression) function;
    this.zone = (zoned.timeZoneId().isDefined() ? zoned.zoneId() : ZoneOffset.UTC).getRules();
    this.result = new ValuesVector(function.dataType());
    steps.putNull(NULL);
    steps.size = 1;
  }

  /** The timestamp that an expression is such a function of, or null if it is none. */
  static @Nullable Expression argument(Expression function) {
    if (function instanceof TruncTimestamp trunc && trunc.format() instanceof Literal) {
      return trunc.timestamp();
    }
    return function instanceof Cast cast
            && cast.dataType() instanceof DateType
            && (cast.child().dataType() instanceof TimestampType
                || cast.child().dataType() instanceof TimestampNTZType)
        ? cast.child()
        : null;
  }

  @Override
  public ValuesVector evaluate(Window window, Rows rows) {
    ValuesVector times = input.evaluate(window, rows);
    rowsSeen += rows.count;
    if (givenUp || !findSteps(times)) {
      return otherwise.evaluate(window, rows);
    }
    return result.showEntries(steps, ids, rows.count, times.nulls() != null);
  }

  private boolean findSteps(ValuesVector times) {
    long[] micros = times.numbers();
    boolean[] nulls = times.nulls();
    ids = ids.length < times.count() ? new int[times.index().length] : ids;
    for (int i = 0; i < times.count(); i++) {
      long time = micros[i];
      int id = hints[(int) (time >> shift) & (hints.length - 1)];
      if (nulls != null && nulls[i]) {
        id = NULL;
      } else if (time < firsts[id] || time > lasts[id]) {
        id = stepOf(time);
        if (givenUp) {
          return false;
        }
        hints[(int) (time >> shift) & (hints.length - 1)] = id;
      }
      ids[i] = id;
    }
    return true;
  }

  private int stepOf(long time) {
    Map.Entry<Long, Integer> before = byFirst.floorEntry(time);
    if (before != null && time <= lasts[before.getValue()]) {
      return before.getValue();
    }
    int id = steps.size;
    Object value = time > -FURTHEST && time < FURTHEST ? apply(time) : null;
    if (value == null || id > Math.min(MAX_STEPS, FREE_STEPS + rowsSeen / ROWS_PER_STEP)) {
      givenUp = true;
      return NULL;
    }
    if (id == firsts.length) {
      firsts = Arrays.copyOf(firsts, 2 * id);
      lasts = Arrays.copyOf(lasts, 2 * id);
    }
    ZoneOffsetTransition since = zone.previousTransition(DateTimeUtils.microsToInstant(time + 1));
    ZoneOffsetTransition until = zone.nextTransition(DateTimeUtils.microsToInstant(time));
    long earliest = since == null ? Long.MIN_VALUE : micros(since);
    long latest = until == null ? Long.MAX_VALUE : micros(until) - 1;
    firsts[id] = furthestWith(value, time, Math.max(earliest, time - LONGEST_STEP));
    lasts[id] = furthestWith(value, time, Math.min(latest, time + LONGEST_STEP));
    steps.reserve(++steps.size).putNumber(id, ((Number) value).longValue());
    byFirst.put(firsts[id], id);
    if (id == 1) {
      hints = new int[HINTS];
      int bits = Long.SIZE - Long.numberOfLeadingZeros(lasts[id] - firsts[id]);
      shift = Math.max(0, bits - HINT_BITS_PER_STEP);
    }
    return id;
  }

  private static long micros(ZoneOffsetTransition change) {
    return DateTimeUtils.instantToMicros(change.getInstant());
  }

  /** The timestamp nearest to a limit that has the same value as one that has it. */
  private long furthestWith(Object value, long has, long limit) {
    long lacks = limit < has ? limit - 1 : limit + 1;
    while (Math.abs(lacks - has) > 1) {
      long middle = has + (lacks - has) / 2;
      if (value.equals(apply(middle))) {
        has = middle;
      } else {
        lacks = middle;
      }
    }
    return has;
  }

  private @Nullable Object apply(long time) {
    return function.eval(new GenericInternalRow(new Object[] {time}));
  }
}
