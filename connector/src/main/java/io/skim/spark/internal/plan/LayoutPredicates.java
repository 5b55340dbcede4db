package io.skim.spark.internal.plan;

import io.skim.internal.filters.Constant;
import io.skim.internal.filters.Domain;
import io.skim.internal.filters.Key;
import io.skim.internal.filters.KeySet;
import io.skim.internal.filters.Predicate.Junction;
import io.skim.internal.filters.Predicate.Leaf;
import io.skim.internal.footer.ColumnRequest;
import io.skim.internal.footer.ScanColumn;
import io.skim.spark.internal.bridge.Scala;
import io.skim.spark.internal.expression.Keys;
import io.skim.spark.internal.expression.ReadSchema;
import io.skim.spark.internal.expression.ScanColumns;
import io.skim.spark.internal.expression.Translator;
import io.skim.spark.internal.settings.Setting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.spark.sql.connector.expressions.Expression;
import org.apache.spark.sql.connector.expressions.FieldReference;
import org.apache.spark.sql.connector.expressions.LiteralValue;
import org.apache.spark.sql.connector.expressions.filter.AlwaysFalse;
import org.apache.spark.sql.connector.expressions.filter.And;
import org.apache.spark.sql.connector.expressions.filter.Or;
import org.apache.spark.sql.connector.expressions.filter.Predicate;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/**
 * Tells a layout what a scan's filters imply, as DataSourceV2 predicates. They are made from
 * domains, so casts are unwrapped and there is no NOT. What cannot be said is left out, which only
 * widens them; here that is a null.
 */
final class LayoutPredicates {
  /** How many values of ranges are still spelled out in a list. */
  private static final int MAX_SPELLED_OUT = 256;

  private final Expression reference;
  private final ScanColumn.Data column;
  private final DataType type;

  private LayoutPredicates(ScanColumn.Data column, DataType type) {
    List<String> path = column.request().path().stream().map(ColumnRequest.Step::name).toList();
    this.reference = new FieldReference(Scala.seq(path));
    this.column = column;
    this.type = type;
  }

  static List<Predicate> of(ScanOptions options, ScanSpec spec) {
    // Partition columns pose as stored ones, in the same positions, so that they too get domains.
    ReadSchema schema = spec.schema();
    StructType stored =
        ReadSchema.struct(
            Stream.of(schema.data(), schema.partitions())
                .flatMap(struct -> Arrays.stream(struct.fields()))
                .toList());
    ScanColumns columns =
        options.columns(new ReadSchema(stored, new StructType(), schema.metadata()));
    var whole =
        new Translator(columns, options.settings().count(Setting.MAX_RANGES))
            .translate(spec.filters());
    var conjuncts = whole instanceof Junction all && all.and() ? all.children() : List.of(whole);
    return conjuncts.stream().map(each -> convert(each, columns)).filter(Objects::nonNull).toList();
  }

  private static @Nullable Predicate convert(
      io.skim.internal.filters.Predicate predicate, ScanColumns columns) {
    if (predicate instanceof Junction junction) {
      List<@Nullable Predicate> children = new ArrayList<>();
      junction.children().forEach(child -> children.add(convert(child, columns)));
      return join(junction.and(), children);
    }
    if (predicate instanceof Leaf leaf
        && columns.get(leaf.column()) instanceof ScanColumn.Data column) {
      return new LayoutPredicates(column, columns.expression(leaf.column()).dataType())
          .within(leaf.match().may());
    }
    return predicate.equals(Constant.NEVER) ? new AlwaysFalse() : null;
  }

  /** Joins one or more tests in a balanced tree, which no recursion can overflow on. */
  private static @Nullable Predicate join(boolean and, List<@Nullable Predicate> tests) {
    if (tests.size() == 1) {
      return tests.get(0);
    }
    Predicate left = join(and, tests.subList(0, tests.size() / 2));
    Predicate right = join(and, tests.subList(tests.size() / 2, tests.size()));
    if (left == null || right == null) {
      return !and ? null : left == null ? right : left;
    }
    return and ? new And(left, right) : new Or(left, right);
  }

  private @Nullable Predicate within(Domain domain) {
    KeySet keys = domain.keys();
    List<@Nullable Predicate> options = new ArrayList<>();
    if (!keys.isEmpty()) {
      Predicate values = Keys.isOrdered(type) ? within(keys) : null;
      options.add(values != null || domain.nulls() ? values : test("IS_NOT_NULL", List.of()));
    }
    if (domain.nulls()) {
      options.add(test("IS_NULL", List.of()));
    }
    return options.isEmpty() ? new AlwaysFalse() : join(false, options);
  }

  private @Nullable Predicate within(KeySet keys) {
    List<Key> members = keys.members(keys.ranges() + MAX_SPELLED_OUT);
    if (members != null && members.stream().allMatch(key -> literal(key) != null)) {
      return test("IN", members);
    }
    List<@Nullable Predicate> ranges = new ArrayList<>();
    for (int range = 0; range < keys.ranges(); range++) {
      Key start = keys.start(range);
      Key end = keys.end(range);
      List<@Nullable Predicate> bounds = new ArrayList<>();
      bounds.add(start.equals(start.kind().least()) ? null : bound(start, ">=", ">"));
      bounds.add(end == null ? null : bound(end, "<", "<="));
      ranges.add(join(true, bounds));
    }
    return join(false, ranges);
  }

  /** Compares with a key, or else with the key before it, whichever is a value of the type. */
  private @Nullable Predicate bound(Key key, String withKey, String withPrevious) {
    Key previous = null;
    if (key instanceof Key.Bytes bytes) {
      int last = bytes.value().length - 1;
      if (last >= 0 && bytes.value()[last] == 0) {
        previous = Key.of(Arrays.copyOf(bytes.value(), last));
      }
    } else if (literal(key) == null) {
      previous = Key.of(((Key.Num) key).value() - 1);
    }
    if (previous != null && literal(previous) != null) {
      return test(withPrevious, List.of(previous));
    }
    return literal(key) == null ? null : test(withKey, List.of(key));
  }

  private Predicate test(String name, List<Key> values) {
    return new Predicate(
        name,
        Stream.concat(Stream.of(reference), values.stream().map(this::literal))
            .toArray(Expression[]::new));
  }

  /** The value that a key stands for, or null if the type has none just there. */
  private @Nullable Expression literal(Key key) {
    Object value;
    try {
      value = Keys.value(type, key);
    } catch (ArithmeticException | IndexOutOfBoundsException | NumberFormatException noDecimal) {
      return null;
    }
    // Bytes that are not text change on their way through a String.
    Object same = value instanceof UTF8String text ? UTF8String.fromString(text.toString()) : value;
    return Keys.key(column.type(), same).equals(key) ? new LiteralValue<>(value, type) : null;
  }
}
