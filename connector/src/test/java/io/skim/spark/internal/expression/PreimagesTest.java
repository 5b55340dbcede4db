package io.skim.spark.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.spark.internal.bridge.Expressions;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.testing.Lake;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.catalyst.util.DateTimeUtils;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import scala.Option;

/** Tests of casts and functions, held against Catalyst's own results near each cut. No job runs. */
class PreimagesTest {
  private static final long MINUTE = 60_000_000L;
  private static final long HOUR = 60 * MINUTE;
  private static final long DAY = 24 * HOUR;

  private static final List<String> OF_DATES =
      List.of(
          "timestamp(c)",
          "cast(c AS TIMESTAMP_NTZ)",
          "year(c)",
          "trunc(c, 'week')",
          "trunc(c, 'month')",
          "trunc(c, 'quarter')",
          "last_day(c)",
          "date_add(c, 3)",
          "date_sub(c, 3)",
          "add_months(c, 1)",
          "c - INTERVAL '13' MONTH",
          "c + INTERVAL '2' DAY",
          "c + INTERVAL '2' HOUR",
          "date_trunc('month', c)");
  private static final List<String> OF_TIMESTAMPS =
      List.of(
          "to_date(c)",
          "timestamp(c)",
          "cast(c AS TIMESTAMP_NTZ)",
          "year(c)",
          "date_trunc('second', c)",
          "date_trunc('minute', c)",
          "date_trunc('hour', c)",
          "date_trunc('day', c)",
          "date_trunc('week', c)",
          "date_trunc('month', c)",
          "date_trunc('year', c)",
          "c + INTERVAL '90' MINUTE",
          "c + INTERVAL '1' DAY",
          "c - INTERVAL '1 02' DAY TO HOUR",
          "c + INTERVAL '10' DAY",
          "c + INTERVAL '1' MONTH",
          "c + make_interval(0, 0, 0, 10, 1000)",
          "c + make_interval(0, 1, 0, 10)",
          "to_date(c + INTERVAL '1' DAY)");

  /** How far before a clock change an argument must lie for one of the functions to land on it. */
  private static final long[] LEADS = {0, DAY, -DAY, 10 * DAY, 28 * DAY, 30 * DAY, 31 * DAY};

  private final Random random = new Random(20_240_310);

  @ParameterizedTest(name = "{0} from {1}")
  @CsvSource({
    "UTC, 2024-01-01",
    "America/Los_Angeles, 2024-01-01",
    "America/Los_Angeles, 1883-01-01",
    "America/St_Johns, 2006-01-01",
    "Australia/Lord_Howe, 2023-01-01",
    "Pacific/Apia, 2011-09-01",
    "America/Havana, 2023-01-01",
    "America/Sao_Paulo, 2017-01-01",
    "America/Juneau, 1867-01-01",
    "Asia/Kathmandu, 1985-01-01",
    "Antarctica/Troll, 2020-01-01"
  })
  void agreesWithCatalystAroundClockChanges(String zone, String from) {
    checkCalendar(zone, from);
  }

  @Test
  @Tag("every-line")
  void agreesWithCatalystWhereMidnightComesTwice() {
    checkCalendar("America/St_Johns", "1988-01-01");
  }

  private void checkCalendar(String zone, String from) {
    List<Long> moments = new ArrayList<>();
    Instant start = Instant.parse(from + "T00:00:00Z");
    ZoneOffsetTransition change = ZoneId.of(zone).getRules().nextTransition(start);
    for (int i = 0; i < 2 && change != null; i++) {
      for (long lead : LEADS) {
        moments.add(DateTimeUtils.instantToMicros(change.getInstant()) - lead);
      }
      change = ZoneId.of(zone).getRules().nextTransition(change.getInstant());
    }
    // The end of January, which a month takes to one day, and an ordinary day.
    moments.add(DateTimeUtils.instantToMicros(start) + 29 * DAY);
    moments.add(DateTimeUtils.instantToMicros(start) + 135 * DAY);
    long offset = ZoneId.of(zone).getRules().getOffset(start).getTotalSeconds() * 1_000_000L;

    SparkSession session = new Lake().set("spark.sql.session.timeZone", zone).skim();
    for (DataType type :
        List.of(DataTypes.DateType, DataTypes.TimestampType, DataTypes.TimestampNTZType)) {
      boolean dates = type.equals(DataTypes.DateType);
      for (Expression function : functions(session, type, dates ? OF_DATES : OF_TIMESTAMPS)) {
        double decided = 0;
        for (long moment : moments) {
          List<Object> values = new ArrayList<>();
          for (long micros :
              near(type.equals(DataTypes.TimestampType) ? moment : moment + offset)) {
            values.add(dates ? (Object) (int) Math.floorDiv(micros, DAY) : (Object) micros);
          }
          List<Object> cuts = new ArrayList<>();
          for (int i = 0; i < 2; i++) {
            cuts.add(function.eval(row(values.get(random.nextInt(values.size() / 2)))));
          }
          decided += check(type, function, cuts, values.stream().distinct().toList());
        }
        assertThat(decided / moments.size()).as("share decided of " + function).isGreaterThan(0.1);
      }
    }
  }

  /** Moments around one, the nearest first. */
  private List<Long> near(long moment) {
    List<Long> moments = new ArrayList<>();
    for (long step : new long[] {MINUTE, 20 * MINUTE, 7 * HOUR, 3 * DAY}) {
      for (int steps = -4; steps <= 4; steps++) {
        moments.add(moment + steps * step - random.nextInt(2));
      }
      moments.add(moment + random.nextLong(-4 * step, 4 * step));
    }
    return moments;
  }

  @Test
  void decidesEveryValueOfAWideningCast() {
    List<DataType> types =
        Stream.of(
                "tinyint",
                "smallint",
                "int",
                "bigint",
                "float",
                "double",
                "decimal(4,0)",
                "decimal(9,2)",
                "decimal(18,4)",
                "decimal(20,0)",
                "decimal(38,10)")
            .map(DataType::fromDDL)
            .toList();
    int casts = 0;
    for (DataType from : types) {
      for (DataType to : types) {
        if (!from.equals(to) && Cast.canUpCast(from, to)) {
          casts++;
          Expression cast = new Cast(new BoundReference(0, from, true), to, Option.empty());
          assertThat(check(from, cast, numbers(to), numbers(from))).as(from + " to " + to).isOne();
        }
      }
    }
    assertThat(casts).isGreaterThan(30);
  }

  @ParameterizedTest(name = "{0} to {1}")
  @CsvSource(
      delimiter = '|',
      value = {
        "bigint | int",
        "double | float",
        "double | bigint",
        "decimal(9,2) | decimal(8,1)",
        "int | decimal(4,0)",
        "int | string",
        "int | boolean"
      })
  void claimsNothingOfACastThatMayFailOrReorder(String from, String to) {
    DataType type = DataType.fromDDL(from);
    Expression cast =
        new Cast(new BoundReference(0, type, true), DataType.fromDDL(to), Option.empty());
    Object one = numbers(type).get(1);
    Expression filter = new EqualTo(cast, new Literal(cast.eval(row(one)), cast.dataType()));

    assertThat(new Judge(new StructType().add("c", type), filter).predicate().canSkip()).isFalse();
  }

  @Test
  void decidesEveryValueOfALeadingSubstring() {
    List<String> letters = List.of("", "\0", "a", "b", "\u007f", "é", "ÿ", "\uffff", "😀");
    List<Object> texts = new ArrayList<>();
    for (int i = 0; i < 150; i++) {
      StringBuilder text = new StringBuilder();
      random.ints(4, 0, letters.size()).limit(i % 5).forEach(at -> text.append(letters.get(at)));
      texts.add(UTF8String.fromString(text.toString()));
    }
    DataType type = DataTypes.StringType;
    List<String> calls = List.of("substring(c, 1, 2)", "substr(c, 0, 1)", "left(c, 3)");
    for (Expression prefix : functions(new Lake().skim(), type, calls)) {
      assertThat(check(type, prefix, texts.subList(0, 40), texts)).isOne();
      for (Object start : texts.subList(0, 40)) {
        Expression filter = new StartsWith(prefix, new Literal(start, type));
        Judge judge = new Judge(new StructType().add("c", type), filter);
        assertThat(texts).allMatch(text -> judge.decides(row(text)));
      }
    }
  }

  /** Values of a numeric type at and beside the limits of all the types. */
  private static List<Object> numbers(DataType type) {
    List<BigDecimal> exact = new ArrayList<>();
    for (String text :
        "0 1 198.5 199 127 9999 32767 16777217 2147483647 9999999.99 9007199254740993 9223372036854775807 1e25"
            .split(" ", -1)) {
      for (int step = 0; step < 2; step++) {
        exact.add(new BigDecimal(text).add(BigDecimal.valueOf(step)));
        exact.add(new BigDecimal(text).add(BigDecimal.valueOf(step)).negate());
      }
    }
    List<Object> values = new ArrayList<>();
    for (BigDecimal number : exact) {
      if (type instanceof DecimalType decimal) {
        BigDecimal rounded = number.setScale(decimal.scale(), RoundingMode.DOWN);
        if (rounded.precision() <= decimal.precision()) {
          values.add(Decimal.apply(rounded, decimal.precision(), decimal.scale()));
        }
      } else {
        values.add(
            switch (type.typeName()) {
              case "byte" -> (Object) number.byteValue();
              case "short" -> (Object) number.shortValue();
              case "integer" -> (Object) number.intValue();
              case "long" -> (Object) number.longValue();
              case "float" -> (Object) number.floatValue();
              default -> (Object) number.doubleValue();
            });
      }
    }
    if (type.equals(DataTypes.FloatType)) {
      values.addAll(List.of(Float.NaN, -0.0f, 0.1f, Float.NEGATIVE_INFINITY));
    } else if (type.equals(DataTypes.DoubleType)) {
      values.addAll(List.of(Double.NaN, -0.0, 0.1, Double.POSITIVE_INFINITY));
    }
    return values.stream().distinct().toList();
  }

  /** Compares a function with each cut in every way, and gives the share of values decided. */
  private static double check(
      DataType type, Expression function, List<Object> cuts, List<Object> values) {
    List<InternalRow> rows = new ArrayList<>(values.stream().map(PreimagesTest::row).toList());
    rows.add(new GenericInternalRow(1));
    long decided = 0;
    long all = 0;
    for (Object value : cuts) {
      Literal cut = new Literal(value, function.dataType());
      for (Expression filter :
          Arrays.<Expression>asList(
              new LessThan(cut, function),
              new Not(new GreaterThan(cut, function)),
              new Not(new EqualNullSafe(function, cut)))) {
        decided +=
            rows.stream()
                .filter(new Judge(new StructType().add("c", type), filter)::decides)
                .count();
        all += rows.size();
      }
    }
    return (double) decided / all;
  }

  /** The expressions that this Spark makes of some SQL on a column {@code c}. */
  private static List<Expression> functions(SparkSession session, DataType type, List<String> sql) {
    LogicalPlan plan =
        session
            .createDataFrame(
                JavaSparkContext.fromSparkContext(session.sparkContext()).<Row>emptyRDD(),
                new StructType().add("c", type))
            .selectExpr(sql.toArray(String[]::new))
            .queryExecution()
            .optimizedPlan();
    List<Attribute> input = Scala.list(plan.children().head().output());
    return Scala.<Expression>list(plan.expressions()).stream()
        .map(item -> Expressions.binder(input).apply(Expressions.inline(item, List.of())))
        .toList();
  }

  private static InternalRow row(Object value) {
    return new GenericInternalRow(new Object[] {value});
  }
}
