package io.skim.spark.internal.expression;

import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Match;
import io.skim.internal.filters.Monotone;
import io.skim.internal.footer.ValueType;
import io.skim.internal.footer.ValueType.Family;
import io.skim.spark.internal.bridge.Trees;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.UnaryOperator;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.Substring;
import org.apache.spark.sql.catalyst.expressions.TimeZoneAwareExpression;
import org.apache.spark.sql.catalyst.expressions.TruncTimestamp;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.NumericType;
import org.apache.spark.sql.types.YearMonthIntervalType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Maps a test of a function's result back to a test of its one varying argument. */
final class Preimages {
  // By name, as Spark moves and renames these from line to line.
  private static final Set<String> SAME_KEY =
      Set.of("KnownFloatingPointNormalized", "NormalizeNaNAndZero", "KnownNotNull");
  private static final Set<String> OF_DATES =
      Set.of(
          "Year", "TruncDate", "LastDay", "DateAdd", "DateSub", "AddMonths", "DateAddYMInterval");
  private static final Set<String> ADD_INTERVAL =
      Set.of("TimeAdd", "TimestampAddInterval", "TimestampAddYMInterval");

  // Outside SQL's years nothing is claimed, for there these functions may overflow.
  private static final long FIRST_DAY = LocalDate.of(1, 1, 1).toEpochDay();
  private static final long END_DAY = LocalDate.of(10_000, 1, 1).toEpochDay();

  private final Expression function;
  private final DataType argumentType;
  private final ValueType from;
  private final ValueType to;

  private Preimages(Expression function, DataType argumentType) {
    this.function = function;
    this.argumentType = argumentType;
    this.from = Objects.requireNonNull(Keys.typeOf(argumentType));
    this.to = Objects.requireNonNull(Keys.typeOf(function.dataType()));
  }

  /** The argument through which a function is understood, or null if it is not. */
  static @Nullable Expression argument(Expression function) {
    List<Expression> children = Trees.children(function);
    if (children.isEmpty()) {
      return null;
    }
    Expression argument = children.get(function instanceof TruncTimestamp ? 1 : 0);
    if (!Keys.isOrdered(argument.dataType()) || !Keys.isOrdered(function.dataType())) {
      return null;
    }
    String name = function.getClass().getSimpleName();
    boolean understood =
        function instanceof Cast
            ? keepsOrder(argument.dataType(), function.dataType())
            : function instanceof TruncTimestamp
                || function instanceof Substring
                || (function instanceof Coalesce && children.size() == 2)
                || SAME_KEY.contains(name)
                || OF_DATES.contains(name)
                || ADD_INTERVAL.contains(name);
    return understood ? argument : null;
  }

  /** Whether a cast never fails and never reverses two values. It may still merge them. */
  private static boolean keepsOrder(DataType from, DataType to) {
    if (from instanceof NumericType && to instanceof NumericType) {
      return Cast.canUpCast(from, to);
    }
    return isCalendar(from) && isCalendar(to);
  }

  private static boolean isCalendar(DataType type) {
    Family family = Objects.requireNonNull(Keys.typeOf(type)).family();
    return family == Family.DATE || family == Family.TIMESTAMP || family == Family.LOCAL_TIMESTAMP;
  }

  /**
   * The match on a function's argument, or null if none can be given.
   *
   * @param function one that {@link #argument} accepts, with its argument as input 0 and literals
   *     for the rest
   */
  static @Nullable Match of(Expression function, Match result) {
    Expression argument = Objects.requireNonNull(argument(function));
    if (!(argument instanceof BoundReference)) {
      throw new IllegalArgumentException("The argument of " + function + " is not bound");
    }
    try {
      return new Preimages(function, argument.dataType()).preimage(result);
    } catch (RuntimeException failsOnSomeValue) {
      return null;
    }
  }

  private @Nullable Match preimage(Match result) {
    if (SAME_KEY.contains(function.getClass().getSimpleName()) || (from.isFloating() && isCast())) {
      return result;
    }
    if (function instanceof Coalesce) {
      Object fallback = Trees.children(function).get(1).eval(InternalRow.empty());
      return fallback == null ? result : each(result, domain -> withNull(domain, fallback));
    }
    if (function instanceof Substring substring) {
      int position = (Integer) substring.pos().eval(InternalRow.empty());
      boolean leading = position == 0 || position == 1;
      return leading && (Integer) substring.len().eval(InternalRow.empty()) > 0
          ? each(result, this::ofPrefix)
          : null;
    }
    if (from.family() == Family.INTEGER && to.family() == Family.INTEGER) {
      return each(result, this::narrowed);
    }
    Monotone monotone = monotone();
    Key lowest = monotone.function().apply(monotone.first());
    boolean wraps = lowest.compareTo(monotone.function().apply(monotone.last())) > 0;
    return wraps ? null : monotone.preimage(result);
  }

  private boolean isCast() {
    return function instanceof Cast;
  }

  private static Match each(Match match, UnaryOperator<Domain> mapping) {
    return match.isExact()
        ? Match.exactly(mapping.apply(match.may()))
        : new Match(mapping.apply(match.may()), mapping.apply(match.must()));
  }

  private Domain withNull(Domain domain, Object fallback) {
    return new Domain(domain.keys(), domain.keys().contains(Keys.key(to, fallback)));
  }

  /** Drops the keys that a narrower integer cannot be, and opens a range that reaches its end. */
  private Domain narrowed(Domain domain) {
    Key first = Key.of(-1L << (from.precision() - 1));
    Key last = Key.of(~(-1L << (from.precision() - 1)));
    KeySet keys = domain.keys().intersect(KeySet.between(first, last));
    if (keys.contains(first)) {
      keys = keys.union(KeySet.atLeast(first).complement());
    }
    return new Domain(
        keys.contains(last) ? keys.union(KeySet.atLeast(last)) : keys, domain.nulls());
  }

  private Domain ofPrefix(Domain domain) {
    KeySet.Builder keys = new KeySet.Builder(Key.Kind.BYTES);
    for (int range = 0; range < domain.keys().ranges(); range++) {
      Key start = leastWithPrefixFrom(domain.keys().start(range));
      Key end = domain.keys().end(range);
      if (start != null) {
        keys.add(start, end == null ? null : leastWithPrefixFrom(end));
      }
    }
    return new Domain(keys.build(), domain.nulls());
  }

  /** A cut that is longer than the prefix is reached only past all that starts as it does. */
  private @Nullable Key leastWithPrefixFrom(Key cut) {
    byte[] prefix = ((Key.Bytes) apply(cut)).value();
    // Of a cut that ends inside a character, Spark 3.5 takes more bytes than there are.
    return prefix.length >= ((Key.Bytes) cut).value().length
        ? cut
        : KeySet.startingWith(prefix).end(0);
  }

  private Monotone monotone() {
    BigInteger end =
        switch (from.family()) {
          case INTEGER -> BigInteger.ONE.shiftLeft(from.precision() - 1);
          case DECIMAL -> BigInteger.TEN.pow(from.precision());
          case DATE -> BigInteger.valueOf(END_DAY);
          case TIMESTAMP, LOCAL_TIMESTAMP -> BigInteger.valueOf(TimeUnit.DAYS.toMicros(END_DAY));
          default -> throw new IllegalArgumentException("Cannot search values of " + argumentType);
        };
    BigInteger first =
        switch (from.family()) {
          case INTEGER -> end.negate();
          case DECIMAL -> end.negate().add(BigInteger.ONE);
          case DATE -> BigInteger.valueOf(FIRST_DAY);
          default -> BigInteger.valueOf(TimeUnit.DAYS.toMicros(FIRST_DAY));
        };
    return new Monotone(
        from.kind(),
        first,
        end.subtract(BigInteger.ONE),
        argumentType instanceof NumericType,
        value ->
            apply(
                from.kind() == Key.Kind.NUMBER
                    ? Key.of(value.longValue())
                    : Key.of(Key.encode(value))),
        doubt());
  }

  private Monotone.Doubt doubt() {
    if (from.family() != Family.TIMESTAMP && from.family() != Family.LOCAL_TIMESTAMP) {
      return Monotone.Doubt.NONE;
    }
    boolean zoned = from.family() == Family.TIMESTAMP || to.family() == Family.TIMESTAMP;
    ZoneId zone = zoned ? ((TimeZoneAwareExpression) function).zoneId() : ZoneOffset.UTC;
    if (from.family() == Family.TIMESTAMP && (isCast() || truncatesToDays())) {
      return ZoneDoubts.ofLocalTime(zone);
    }
    if (to.family() == Family.DATE) {
      return Monotone.Doubt.NONE;
    }
    CalendarInterval added = added();
    // Months and days are added to local time, one after the other, and the rest to the instant.
    return ZoneDoubts.ofArithmetic(
        zone,
        added.months,
        micros -> ((Key.Num) apply(Key.of(micros))).value() - added.microseconds);
  }

  private boolean truncatesToDays() {
    return function instanceof TruncTimestamp trunc
        && DateTimeUtils.parseTruncLevel((UTF8String) trunc.format().eval(InternalRow.empty()))
            >= DateTimeUtils.parseTruncLevel(UTF8String.fromString("DAY"));
  }

  /** The months, and any long span of hours, that the function adds to a timestamp. */
  private CalendarInterval added() {
    if (ADD_INTERVAL.contains(function.getClass().getSimpleName())) {
      Expression interval = Trees.children(function).get(1);
      Object value = interval.eval(InternalRow.empty());
      if (interval.dataType() instanceof YearMonthIntervalType) {
        return new CalendarInterval((Integer) value, 0, 0);
      } else if (value instanceof CalendarInterval mixed) {
        return mixed;
      }
    }
    return new CalendarInterval(0, 0, 0);
  }

  private Key apply(Key argument) {
    InternalRow input = new GenericInternalRow(new Object[] {Keys.value(argumentType, argument)});
    return Keys.key(to, Objects.requireNonNull(function.eval(input)));
  }
}
