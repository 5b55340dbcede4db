package io.skim.spark.internal.expression;

import static org.assertj.core.api.Assertions.assertThat;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.Predicate;
import io.skim.spark.internal.bridge.Scala;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.And;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Cast;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.DynamicPruningExpression;
import org.apache.spark.sql.catalyst.expressions.EndsWith;
import org.apache.spark.sql.catalyst.expressions.EqualNullSafe;
import org.apache.spark.sql.catalyst.expressions.EqualTo;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.expressions.GreaterThan;
import org.apache.spark.sql.catalyst.expressions.GreaterThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.In;
import org.apache.spark.sql.catalyst.expressions.InSet;
import org.apache.spark.sql.catalyst.expressions.IsNaN;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LessThan;
import org.apache.spark.sql.catalyst.expressions.LessThanOrEqual;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.Not;
import org.apache.spark.sql.catalyst.expressions.Or;
import org.apache.spark.sql.catalyst.expressions.StartsWith;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.junit.jupiter.api.Test;
import scala.Option;

class TranslatorTest {
  private static final StructType SCHEMA =
      StructType.fromDDL("i INT, d DOUBLE, s STRING, b BOOLEAN");
  private static final List<List<Object>> VALUES =
      List.of(
          List.of(Integer.MIN_VALUE, -1, 0, 1, 2, Integer.MAX_VALUE),
          List.of(Double.NEGATIVE_INFINITY, -0.0, 0.0, 1.5, Double.POSITIVE_INFINITY, Double.NaN),
          List.of(text(""), text("a"), text("a\0"), text("ab"), text("b"), text("é")),
          List.of(false, true));
  private static final Expression AS_LONG = new Cast(column(0), DataTypes.LongType, Option.empty());
  private static final Literal BEYOND_INT = new Literal(1L << 31, DataTypes.LongType);
  private static final Expression OTHER = column(3);

  private final Random random = new Random(31);

  @Test
  void neverDecidesARowOtherwiseThanCatalyst() {
    int decided = 0;
    for (int i = 0; i < 3_000; i++) {
      Judge judge = new Judge(SCHEMA, predicate(3));
      for (int each = 0; each < 20; each++) {
        Object[] row = new Object[VALUES.size()];
        Arrays.setAll(row, column -> literal(column).value());
        decided += judge.decides(new GenericInternalRow(row)) ? 1 : 0;
      }
    }
    assertThat(decided).isBetween(45_000, 59_000);
  }

  @Test
  void givesTheRightDomainForAValueThatTheColumnCannotHold() {
    Expression asDouble = new Cast(column(0), DataTypes.DoubleType, Option.empty());

    assertThat(translate(new And(new EqualTo(AS_LONG, BEYOND_INT), OTHER)))
        .isEqualTo(Constant.NEVER);
    assertThat(translate(new And(new LessThan(AS_LONG, BEYOND_INT), OTHER)))
        .isEqualTo(translate(new And(new IsNotNull(column(0)), OTHER)));
    assertThat(translate(new Not(new EqualTo(AS_LONG, BEYOND_INT))))
        .isEqualTo(translate(new IsNotNull(column(0))));
    assertThat(translate(new GreaterThan(asDouble, new Literal(198.5, DataTypes.DoubleType))))
        .isEqualTo(
            translate(new GreaterThanOrEqual(column(0), new Literal(199, DataTypes.IntegerType))));
  }

  @Test
  void coalescesAMillionKeysToFewRangesThatKeepTheWideGaps() {
    Object[] keys =
        LongStream.range(0, 1_000_000)
            .mapToObj(i -> i * 7_919 % 1_000_000 * 3 + (i % 2) * 1_000_000_000)
            .toArray();
    Expression filter =
        new DynamicPruningExpression(
            new InSet(AS_LONG, Scala.<Object>seq(Arrays.asList(keys)).toSet()));

    Predicate predicate = translate(filter);

    var may = ((Predicate.Leaf) predicate).match().may().keys();
    assertThat(may.ranges()).isBetween(2, 100);
    assertThat(Arrays.stream(keys).allMatch(key -> may.contains(Key.of((Long) key)))).isTrue();
    assertThat(may.contains(Key.of(500_000_000))).isFalse();
    assertThat(predicate.toString()).hasSizeLessThan(2_000);
  }

  private static Predicate translate(Expression filter) {
    return new Judge(SCHEMA, filter).predicate();
  }

  private Expression predicate(int depth) {
    return switch (depth == 0 ? 3 : random.nextInt(4)) {
      case 0 -> new And(predicate(depth - 1), predicate(depth - 1));
      case 1 -> new Or(predicate(depth - 1), predicate(depth - 1));
      case 2 -> new Not(predicate(depth - 1));
      default -> atom();
    };
  }

  private Expression atom() {
    int column = random.nextInt(VALUES.size());
    Expression subject =
        random.nextInt(5) > 0
            ? column(column)
            : new Coalesce(Scala.seq(List.of(column(column), literal(column))));
    boolean flipped = random.nextBoolean();
    Expression left = flipped ? literal(column) : subject;
    Expression right = flipped ? subject : literal(column);
    List<Expression> list = new ArrayList<>();
    random.ints(random.nextInt(4)).forEach(each -> list.add(literal(column)));
    List<Object> set = list.stream().map(item -> item.eval(InternalRow.empty())).toList();
    return switch (random.nextInt(16)) {
      case 0 -> new EqualTo(left, right);
      case 1 -> new EqualNullSafe(left, right);
      case 2 -> new LessThan(left, right);
      case 3 -> new LessThanOrEqual(left, right);
      case 4 -> new GreaterThan(left, right);
      case 5 -> new GreaterThanOrEqual(left, right);
      case 6 -> new IsNull(subject);
      case 7 -> new IsNotNull(subject);
      case 8 -> new In(subject, Scala.seq(list));
      case 9 -> new InSet(subject, Scala.<Object>seq(set).toSet());
      case 10 -> new IsNaN(column(1));
      case 11 -> new StartsWith(column(2), literal(2));
      case 12 -> new EndsWith(column(2), literal(2));
      case 13 -> new EqualNullSafe(predicate(1), literal(3));
      case 14 -> literal(3);
      default -> column(3);
    };
  }

  private Literal literal(int column) {
    List<Object> values = VALUES.get(column);
    int at = random.nextInt(values.size() + 1);
    return new Literal(at == values.size() ? null : values.get(at), column(column).dataType());
  }

  private static Expression column(int ordinal) {
    return new BoundReference(ordinal, SCHEMA.fields()[ordinal].dataType(), true);
  }

  private static UTF8String text(String text) {
    return UTF8String.fromString(text);
  }
}
