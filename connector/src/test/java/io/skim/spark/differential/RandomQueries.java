package io.skim.spark.differential;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Random queries over the view {@code t}, each with just one right answer. Each aims at one row,
 * often the first or last of a page: most of its constants are that row's values or their
 * neighbours, so that its filter passes some rows and turns on a container's bounds.
 */
final class RandomQueries {
  private static final List<String> RANGES = List.of("<", "<=", ">", ">=");
  private static final List<String> COMPARISONS = List.of("=", "<", "<=", ">", ">=", "<>", "<=>");
  private static final List<String> OTHER_NUMBERS =
      List.of("198.5", "198.5D", "0.1F", "2147483648L", "-129", "16777216F", "1.275", "1E19", "2L");

  /** An expression of one column, and a source of constants to compare it with. */
  private record Term(String sql, Supplier<String> constants) {}

  private final Random random;
  private final RandomTable table;
  private final List<ColumnKind> columns;
  // The shapes take turns, so that even a short run has its share of each.
  private final List<Supplier<String>> shapes =
      List.of(
          () -> select(filter(2)),
          this::count,
          this::top,
          () -> select(lookup()),
          this::aggregate,
          this::join,
          () -> select(filter(1)),
          this::count,
          this::limit,
          () -> select(lookup()),
          this::aggregate,
          this::top,
          this::join,
          this::groups,
          () -> select(rowFilter()),
          this::functions,
          this::groups,
          () -> select(rowFilter()));
  private int made;
  private RandomTable.Row aim;

  RandomQueries(Random random, RandomTable table) {
    this.random = random;
    this.table = table;
    this.columns = table.columns();
  }

  String next() {
    aim = table.randomRow();
    return shapes.get(made++ % shapes.size()).get();
  }

  /** Queries that turn on one bound being exact, which chance brings too seldom for a short run. */
  List<String> onBounds() {
    List<String> queries = new ArrayList<>();
    queries.add("SELECT rid FROM t ORDER BY rid LIMIT " + (table.rowsOfFirstGroup() + 1));
    queries.add(
        "SELECT /*+ BROADCAST(k) */ rid FROM t JOIN (SELECT explode(array(%dL, %dL)) x) k ON rid = x"
            .formatted(table.randomRow().id(), table.randomRow().id()));
    for (ColumnKind column : columns) {
      if (column.name().endsWith("text")) {
        queries.add(
            "SELECT p, q, min(%1$s), max(%1$s) FROM t GROUP BY p, q".formatted(column.name()));
      }
    }
    return queries;
  }

  private String select(String filter) {
    String projection = pick(List.of("*", "rid", "rid, xs, m, " + pick(columns).name()));
    return "SELECT %s FROM t WHERE %s".formatted(projection, filter);
  }

  /** Tests for single values, which dictionaries and bloom filters answer. */
  private String lookup() {
    Supplier<String> test =
        () -> {
          Term term = plainTerm();
          String in = "%s IN (%s)".formatted(term.sql(), many(4, term.constants(), ", "));
          return random.nextInt(4) == 0 ? "(%s OR %s IS NULL)".formatted(in, term.sql()) : in;
        };
    return many(2, test, pick(List.of(" AND ", " OR ")));
  }

  /** A bare count is answered from every row group that is judged ALL, and so shows a false one. */
  private String count() {
    return "SELECT p, count(*) FROM t WHERE %s GROUP BY p"
        .formatted(random.nextBoolean() ? wide() : filter(1));
  }

  /** Few measures, since a row group is scanned unless its footer proves them all. */
  private String aggregate() {
    String measures = many(3, this::measure, ", ");
    String group = pick(List.of("", "p", "p, q", "p, q"));
    if (group.isEmpty()) {
      return "SELECT %s FROM t%s".formatted(measures, where());
    }
    return random.nextInt(8) == 0
        ? "SELECT DISTINCT %s FROM t%s".formatted(group, where())
        : "SELECT %s, %s FROM t%s GROUP BY %s".formatted(group, measures, where(), group);
  }

  private String measure() {
    ColumnKind column = pick(columns);
    String function = pick(List.of("min", "max"));
    // Which zero is the least of -0.0 and 0.0 depends on the order of rows. Adding 0 merges them.
    String extreme =
        "%s(%s)%s".formatted(function, column.name(), column.isFloating() ? " + 0" : "");
    String count = "count(" + column.name() + ")";
    return pick(List.of("count(*)", count, count, extreme, extreme, function + "(rid)"));
  }

  /** An aggregate that only pages can give. */
  private String groups() {
    Supplier<String> key = () -> random.nextInt(3) == 0 ? term().sql() : pick(columns).name();
    String keys = random.nextInt(5) == 0 ? "" : many(3, key, ", ");
    String measures = many(4, () -> random.nextBoolean() ? measure() : sum(), ", ");
    return keys.isEmpty()
        ? "SELECT %s FROM t%s".formatted(measures + ", " + sum(), where())
        : "SELECT %1$s, %2$s FROM t%3$s GROUP BY %1$s".formatted(keys, measures, where());
  }

  /** A sum of doubles is rounded by the order of its rows, unless they are small whole numbers. */
  private String sum() {
    return pick(
        List.of(
            "sum(" + arithmetic() + ")",
            "sum(" + arithmetic() + ")",
            "max(" + arithmetic() + ")",
            "avg(n * 1000000007 - p)",
            "avg(CAST(rid AS DECIMAL(15, 2)) * n)",
            "sum(double(n) * 3 + double(rid))"));
  }

  private String arithmetic() {
    List<String> numbers =
        columns.stream()
            .map(ColumnKind::name)
            .filter(name -> name.matches("(st\\.)?([id]\\d+|n)|p"))
            .toList();
    return "(%s %s %s)"
        .formatted(
            pick(numbers),
            pick(List.of("+", "-", "*")),
            random.nextBoolean() ? pick(numbers) : pick(List.of("rid", "3", "1.25")));
  }

  /** Tests that statistics cannot decide, some of them guarding others. */
  private String rowFilter() {
    Supplier<String> test =
        () -> {
          Term text = term(pick(columns), "reverse(string(%s))");
          return pick(
              List.of(
                  "%s <= %s".formatted(text.sql(), text.constants().get()),
                  "coalesce(%s, 'x') RLIKE '^[x0-4a]'".formatted(text.sql()),
                  "array_contains(xs, '%d')".formatted(aim.id()),
                  "%s %s n".formatted(arithmetic(), pick(COMPARISONS)),
                  "(n <> 0 AND rid DIV n > 3000)",
                  "(" + test() + ")"));
        };
    return many(3, test, pick(List.of(" AND ", " AND ", " OR ")));
  }

  private String functions() {
    Supplier<String> function =
        () -> {
          ColumnKind column = pick(columns);
          return pick(List.of("concat('<', string(%s))", pick(column.functions())))
              .formatted(column.name());
        };
    return "SELECT rid, %s FROM t%s".formatted(many(3, function, ", "), where());
  }

  /** The row's id breaks ties, which Spark would break by the order of its splits. */
  private String top() {
    return "SELECT rid FROM t%s ORDER BY %s %s NULLS %s, rid LIMIT %d"
        .formatted(
            where(),
            random.nextInt(3) == 0 ? "rid" : pick(columns).name(),
            pick(List.of("ASC", "DESC")),
            pick(List.of("FIRST", "LAST")),
            random.nextInt(3) == 0 ? random.nextInt(1, 3) : nearWholeGroups(pick(List.of(3, 12))));
  }

  /** Only the rows are counted, since any of them may be the ones that Spark returns. */
  private String limit() {
    return "SELECT count(*) FROM (SELECT rid FROM t%s LIMIT %d)"
        .formatted(where(), nearWholeGroups(pick(List.of(5, 40))));
  }

  private int nearWholeGroups(int most) {
    return random.nextInt(1, most + 1) * RandomTable.GROUP_ROWS + pick(List.of(0, 1, 1, 2));
  }

  private String join() {
    Term key = random.nextBoolean() ? plainTerm() : term();
    // Without the rules, Spark prunes by a join's keys only if their side has a selective filter.
    String keys =
        random.nextInt(4) == 0
            ? "SELECT %s x FROM t WHERE rid IN (%s)".formatted(key.sql(), many(4, this::id, ", "))
            : "SELECT explode(array(%s)) x".formatted(many(5, key.constants(), ", "));
    return "SELECT /*+ BROADCAST(k) */ rid FROM t %s JOIN (%s) k ON %s %s x%s"
        .formatted(
            pick(List.of("", "", "", "LEFT SEMI", "LEFT SEMI", "LEFT ANTI", "LEFT")),
            keys,
            key.sql(),
            pick(List.of("=", "=", "<=>")),
            where());
  }

  private String where() {
    return switch (random.nextInt(4)) {
      case 0, 1 -> "";
      case 2 -> " WHERE " + wide();
      default -> " WHERE " + filter(1);
    };
  }

  /** A filter that all the rows of many row groups pass. */
  private String wide() {
    Supplier<String> range =
        () -> {
          Term term = random.nextBoolean() ? plainTerm() : term();
          return "%s %s %s".formatted(term.sql(), pick(RANGES), term.constants().get());
        };
    return "(" + many(2, range, pick(List.of(" AND ", " OR "))) + ")";
  }

  private String filter(int depth) {
    return switch (depth == 0 ? 9 : random.nextInt(6)) {
      case 0, 1 -> "(%s AND %s)".formatted(filter(depth - 1), filter(depth - 1));
      case 2 -> "(%s OR %s)".formatted(filter(depth - 1), filter(depth - 1));
      case 3 -> "(NOT %s)".formatted(filter(depth - 1));
      default -> "(" + test() + ")";
    };
  }

  private String test() {
    Term term = term();
    Supplier<String> constant =
        () -> random.nextInt(15) == 0 ? subquery(term) : term.constants().get();
    return switch (random.nextInt(12)) {
      case 0, 1 -> term.sql() + pick(List.of(" IS NULL", " IS NULL", " IS NOT NULL"));
      case 2, 3 ->
          "%s IN (%s)".formatted(term.sql(), many(pick(List.of(3, 14)), term.constants(), ", "));
      case 4 -> "%s BETWEEN %s AND %s".formatted(term.sql(), constant.get(), constant.get());
      case 5 -> "%s %s %s".formatted(constant.get(), pick(COMPARISONS), term.sql());
      case 6 ->
          pick(
              List.of(
                  "rid % 10000 IN (3, 140, 399)", "st IS NULL", "st IS NOT NULL", "rid % 3 = 0"));
      default -> "%s %s %s".formatted(term.sql(), pick(COMPARISONS), constant.get());
    };
  }

  private String subquery(Term term) {
    return random.nextBoolean()
        ? "(SELECT %s(%s) FROM t WHERE rid <= %s)"
            .formatted(pick(List.of("min", "max")), term.sql(), id())
        : "(SELECT max(%s) FROM range(1))".formatted(term.constants().get());
  }

  private Term term() {
    ColumnKind column = pick(columns);
    return switch (random.nextInt(4)) {
      case 0 -> term(column, "CAST(%s AS " + pick(column.wider()) + ")");
      case 1 -> term(column, pick(column.functions()));
      default -> plainTerm();
    };
  }

  private Term plainTerm() {
    return random.nextInt(6) == 0
        ? new Term(pick(List.of("rid", "st.k")), this::id)
        : term(pick(columns), "%s");
  }

  private Term term(ColumnKind column, String shape) {
    return new Term(shape.formatted(column.name()), () -> constant(column, shape));
  }

  private String id() {
    RandomTable.Row row = random.nextBoolean() ? aim : table.randomRow();
    return row.id() + pick(List.of(-1, 0, 0, 0, 1)) + "L";
  }

  /** Mostly a value of the column, and sometimes a number of another type, which makes a cast. */
  private String constant(ColumnKind column, String shape) {
    boolean numeric = shape.equals("%s") && column.name().matches(".*\\d|p");
    if (numeric && random.nextInt(8) == 0) {
      return pick(OTHER_NUMBERS);
    }
    int count = column.values().size();
    int own = aim.values().getOrDefault(column.name(), RandomValues.NULL);
    int place =
        own == RandomValues.NULL || random.nextInt(3) == 0
            ? random.nextInt(count)
            : Math.floorMod(own + pick(List.of(-1, 0, 0, 0, 1)), count);
    return shape.formatted(
        random.nextInt(20) == 0
            ? "CAST(NULL AS " + column.type() + ")"
            : column.values().get(place));
  }

  private String many(int most, Supplier<String> item, String separator) {
    return Stream.generate(item)
        .limit(1 + random.nextInt(most))
        .collect(Collectors.joining(separator));
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
